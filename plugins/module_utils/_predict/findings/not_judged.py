"""A workload could be judged only in part, since objects could not be read or a dry run was not allowed."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Finding
from ..._findings.not_judged import NOT_JUDGED
from ..._wording import sentences
from ..admission.dry_run import RULES_CHANGE, describe_unseen
from ..disruptions import BUDGET
from ..kinds import HORIZONTAL_AUTOSCALER
from ..prediction import Prediction
from ..resizing import keeps_its_sizes
from .move import Move


def not_judged(move: Move) -> Iterator[Finding]:
    """Yield a finding if the workload's verdict needs objects that cannot be read, or a dry run that cannot be made."""
    prediction = move.prediction
    kinds = [*unread_kinds_of(prediction), *([BUDGET] if prediction in move.disruptions.unread else [])]
    if not kinds and not prediction.why_not_tried:
        return
    fix = "grant those rights" if prediction.cluster.reader.is_live else "save those kinds in the snapshot"
    if prediction.why_not_tried == RULES_CHANGE and not kinds:
        fix = "apply the Namespace, LimitRange or ResourceQuota by itself first"
    unseen = describe_unseen([prediction.why_not_tried]) if prediction.why_not_tried else ""
    yield NOT_JUDGED.finding(sentences(prediction.cluster.describe_unread(kinds), unseen, f"To fix: {fix}"))


def unread_kinds_of(prediction: Prediction) -> list[str]:
    """Return the kinds that could not be read and that could change what is said of this workload."""
    kinds = [unknown.unread_kind for unknown in prediction.deciding_unknowns if unknown.unread_kind]
    # Without the pods, neither the room on the nodes nor the course of the update is known.
    if "Pod" in prediction.cluster.unread_kinds:
        kinds.append("Pod")
    if prediction.quotas.are_unread:
        kinds.append("ResourceQuota")
    if prediction.may_have_unseen_autoscaler and _is_up_to_autoscaler(prediction):
        kinds.append(HORIZONTAL_AUTOSCALER)
    return list(dict.fromkeys(kinds))


def _is_up_to_autoscaler(prediction: Prediction) -> bool:
    """Return whether the manifest leaves its replicas open, or changes the requests of a stored workload."""
    is_resized = prediction.stored_workload is not None and not keeps_its_sizes(prediction)
    return is_resized or "replicas" not in prediction.workload.spec
