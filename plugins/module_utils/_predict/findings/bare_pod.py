"""An evicted pod has no controller, so nothing would make it again."""

from __future__ import annotations

from collections.abc import Iterator

from ..._cluster.ownership import has_controller
from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.reference import Manifest

BARE_POD = FindingKind(Code.BARE_POD, Stops.UNDER_STRICT, stops_every_drain=True)


def bare_pod(pod: Manifest) -> Iterator[Finding]:
    """Yield the finding for a pod that has no controller. As for kubectl drain, a mere owner is not enough."""
    if not has_controller(pod):
        yield BARE_POD.finding(
            "No controller owns it, so nothing would make it again. "
            "To fix: run it from a Deployment or a Job, or delete it."
        )
