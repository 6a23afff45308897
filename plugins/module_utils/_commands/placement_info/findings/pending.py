"""A pod is Pending with no certain obstacle in the rules, so the finding quotes the scheduler or the kubelet."""

from __future__ import annotations

from ...._cluster.reader import ClusterReader
from ...._findings.finding import Code, Finding, FindingKind, Stops
from ...._findings.placement import Placement, Verdict
from ...._objects.reference import Manifest
from ...._objects.status import find_condition
from ...._redact import redacted_message, secrets_in
from ...._rollouts.events import events_of
from ...._rollouts.troubles import trouble_of
from ...._wording import sentences

PENDING = FindingKind(Code.PENDING, Stops.NEVER)

_FIXES_BY_CAUSE = {
    "cannot be pulled": "check the image's name and tag, and the pod's imagePullSecrets",
    "CreateContainerConfigError": "create the ConfigMap, Secret or key that its env names",
    "unbound immediate PersistentVolumeClaims": "see why the claim has no volume, with kubectl describe pvc",
    "scheduling gates": "have whatever set the gate remove it",
}
_KUBELET_FAILURES = ("FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox")


def pending_without_node(pod: Manifest, placement: Placement) -> Finding:
    """Return the finding for a pod that has no node, although its placement does not rule one out."""
    condition = find_condition(pod, "PodScheduled", "False") or {}
    cause = condition.get("message") or condition.get("reason")
    if not cause:
        scheduler = pod["spec"].get("schedulerName") or "default-scheduler"
        return PENDING.finding(f"No scheduler has tried it yet. To fix: if that lasts, check that {scheduler} runs.")
    fits_now = placement.verdict is Verdict.FITS and not placement.findings
    outlook = "It would fit now, so wait for the next try" if fits_now else ""
    return PENDING.finding(sentences(f"The scheduler says: {cause}", outlook, _fix_for(cause)))


def pending_on_node(pod: Manifest, reader: ClusterReader) -> Finding:
    """Return the finding for a pod that has a node, and waits for that node's kubelet."""
    trouble = trouble_of(pod).text
    # A pod in a hand-written snapshot may have no UID, by which its events would be found.
    events = events_of(reader, pod, *_KUBELET_FAILURES) if "uid" in pod["metadata"] else []
    last_failure = redacted_message(events[-1].get("message") or "", secrets_in(pod)) if events else ""
    fix = _fix_for(trouble) or "To fix: if that lasts, see kubectl describe pod, and check the node's kubelet"
    state = f"It has the node {pod['spec']['nodeName']}, but has not started: {trouble}"
    return PENDING.finding(sentences(state, last_failure, fix))


def _fix_for(cause: str) -> str:
    for known_cause, fix in _FIXES_BY_CAUSE.items():
        if known_cause in cause:
            return f"To fix: {fix}"
    return ""
