"""A workload's controller cannot create a pod, because of a quota, Pod Security or a policy."""

from __future__ import annotations

from ...._cluster.reader import ClusterReader
from ...._findings.finding import Code, Finding, FindingKind, Stops
from ...._objects.kinds import dig
from ...._objects.reference import Manifest
from ...._objects.status import find_condition
from ...._predict.prediction import Prediction
from ...._redact import redacted_message, secrets_in
from ...._rollouts.events import events_of
from ...._wording import sentences

NOT_CREATED = FindingKind(Code.NOT_CREATED, Stops.UNDER_STRICT)


def not_created(
    workload: Manifest, prediction: Prediction, has_pending_pod: bool, reader: ClusterReader
) -> Finding | None:
    """Return the finding for a workload that lacks pods, or None if nothing refuses them.

    A workload may also lack pods because it has only just been made, or because it waits for its Pending pod.
    """
    cause = _predicted_cause(prediction) or _reported_cause(workload, has_pending_pod, reader)
    if not cause:
        return None
    return NOT_CREATED.finding(sentences("Not all of its pods have been created", cause[0].upper() + cause[1:]))


def _predicted_cause(prediction: Prediction) -> str:
    is_limited_by_quota = prediction.replicas_within_quotas < prediction.replicas
    return prediction.refusal or (prediction.shortfall if is_limited_by_quota else "")


def _reported_cause(workload: Manifest, has_pending_pod: bool, reader: ClusterReader) -> str:
    """Return what the controller says in a condition, or else in its last event about creating a pod."""
    complaint = dig(find_condition(workload, "ReplicaFailure", "True"), "message")
    if not complaint and not has_pending_pod:
        events = events_of(reader, workload, "FailedCreate", "SuccessfulCreate")
        if events and events[-1]["reason"] == "FailedCreate":
            complaint = events[-1].get("message")
    if not complaint:
        return ""
    fix = "To fix: raise the quota, or ask for less" if "exceeded quota" in complaint else ""
    return sentences(f"Its controller says: {redacted_message(complaint, secrets_in(workload))}", fix)
