"""The preflight, for planners."""

from __future__ import annotations

from collections.abc import Sequence

from .._errors import abridged
from .._objects.kinds import is_workload
from .._objects.reference import Manifest, ObjectRef
from .._placement.result import Placement
from .edits import Edit
from .plan import Run

_WORST_LAST = ("fits", "unknown", "unschedulable")


def placements_of(
    run: Run, manifests: list[Manifest], mode: str, variable: str, dry_runs: bool = True
) -> list[Placement]:
    """One for each workload among the manifests, or none at all. `variable` is the name that sets the mode."""
    if mode == "skip" or not any(map(is_workload, manifests)):
        return []
    from .._placement.preflight import preflight  # Most runs change nothing, and need not load the predictor.

    return preflight(run.api, manifests, mode, run.warn, variable, dry_runs=dry_runs)


def placements_by_part(
    run: Run, edits: Sequence[Edit], mode: str, variable: str
) -> dict[ObjectRef, dict[str, Placement]]:
    """Judges all that the edits bring about, together. A part with several workloads has the verdict of the worst."""
    if mode == "skip":
        return {}
    made = [
        (edit.row.ref, part, manifest)
        for edit in edits
        for part, manifest in edit.source.outcome(edit.result, edit.row.action == "created", run.warn)
    ]
    placements = placements_of(run, [manifest for _ref, _part, manifest in made], mode, variable)
    judged = list(zip((each for each in made if is_workload(each[2])), placements))
    refused: dict[tuple[ObjectRef, str], list[str]] = {}
    for (ref, part, workload), placement in judged:
        refused.setdefault((ref, placement.refusal), []).append(f"{part} ({ObjectRef.of(workload)})")
    found: dict[ObjectRef, dict[str, Placement]] = {}
    for (ref, part, _workload), placement in judged:
        if part and placement.refusal:
            placement = placement._replace(refusal=f"{abridged(refused[ref, placement.refusal])}: {placement.refusal}")
        parts = found.setdefault(ref, {})
        parts[part] = max(parts.get(part, placement), placement, key=lambda each: _WORST_LAST.index(each.verdict))
    return found
