"""A StatefulSet waits for ever for an unready pod of an outdated revision."""

from __future__ import annotations

from collections.abc import Iterator

from ...._cluster.ownership import Ownership
from ...._findings.finding import Code, Finding, FindingKind, Stops
from ...._objects.reference import Manifest
from ...._rollouts.stuck import RETURNS_OUTDATED, stuck_pods
from ...._wording import sentences

STUCK_REVISION = FindingKind(Code.STUCK_REVISION, Stops.UNDER_STRICT)


def stuck_revision(stateful_set: Manifest, ownership: Ownership) -> Iterator[Finding]:
    """Yield a finding for each pod that holds the StatefulSet up until someone deletes the pod."""
    for pod in stuck_pods(stateful_set, ownership):
        message = (
            f"Pod {pod.name} is not ready and has an outdated revision, and Kubernetes never replaces such a pod. "
            f"To fix: kubectl delete pod -n {pod.namespace} {pod.name}"
        )
        yield STUCK_REVISION.finding(sentences(message, RETURNS_OUTDATED) if pod.returns_outdated else message)
