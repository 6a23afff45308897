"""The preflight, for planners."""

from __future__ import annotations

from .._objects.kinds import is_workload
from .._objects.reference import Manifest
from .._placement.result import Placement
from .plan import Run


def placements_of(
    run: Run, manifests: list[Manifest], mode: str, variable: str, dry_runs: bool = True
) -> list[Placement]:
    """One for each workload among the manifests, or none at all. `variable` is the name that sets the mode."""
    if mode == "skip" or not any(map(is_workload, manifests)):
        return []
    from .._placement.preflight import preflight  # Most runs change nothing, and need not load the predictor.

    return preflight(run.api, manifests, mode, run.warn, variable, dry_runs=dry_runs)
