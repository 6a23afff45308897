"""A pod has an annotation by which it asks not to be evicted."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.reference import Manifest

ASKS_TO_STAY = FindingKind(Code.ASKS_TO_STAY, Stops.UNDER_STRICT, stops_every_drain=True)

# Karpenter takes "true" or a duration. The second key is what it read before its version 0.32.
_KARPENTER_KEYS = ("karpenter.sh/do-not-disrupt", "karpenter.sh/do-not-evict")
_SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"


def asks_to_stay(pod: Manifest) -> Iterator[Finding]:
    """Yield the finding for a pod that an autoscaler would not evict."""
    annotations = pod["metadata"].get("annotations") or {}
    marks = [key for key in _KARPENTER_KEYS if annotations.get(key) not in (None, "", "false")]
    if annotations.get(_SAFE_TO_EVICT) == "false":
        marks.append(f'{_SAFE_TO_EVICT}: "false"')
    if marks:
        yield ASKS_TO_STAY.finding(
            f"Its pod asks not to be evicted, with {marks[0]}. "
            "To fix: wait until the pod has done its work, or remove the annotation."
        )
