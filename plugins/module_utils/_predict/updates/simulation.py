"""Plays the updates of one or more workloads through, to see where they come to rest."""

from __future__ import annotations

from contextlib import ExitStack
from random import Random

from ..._objects.kinds import pod_template
from ..._objects.status import has_outdated_pods
from ..model import NewPod, Pod
from ..prediction import Prediction
from ..together import by_choice
from .daemon_set import DaemonSetRollout
from .deployment import DeploymentRollout
from .rivals import Rivals, rivals_of
from .stateful_set import StatefulSetRollout
from .update import Outcome, Rollout

_ROLLOUTS = {
    "DaemonSet": DaemonSetRollout,
    "Deployment": DeploymentRollout,
    "DeploymentConfig": DeploymentRollout,
    "StatefulSet": StatefulSetRollout,
}
# Where room is tight, the outcome hangs on the order of events, and this many more orders are tried.
_MORE_ORDERS = 32
# Large moves get fewer, so that all of them together cost about this many pods and nodes looked at.
_EFFORT = 2000


class _ScaleUp(Rollout):
    """A workload that replaces no pod, and only adds those that it lacks."""

    _is_done = False

    def stop_pods(self) -> bool:
        return False

    def create_pods(self) -> bool:
        lacking = self.prediction.replicas - len(self.old)
        if self._is_done or lacking <= 0 or self.prediction.workload.kind == "CronJob":
            return False
        self._is_done = True
        return bool(self._create(self.prediction.pods[-1].pod, lacking))

    def lost(self) -> list[Pod]:
        return []

    def outcome(self) -> Outcome:
        return super().outcome()._replace(started=self.started + len(self.old), kept=())


def running_pods(prediction: Prediction) -> list[Pod]:
    """The workload's pods that are on a node. An account with rights in one namespace can list those too."""
    cluster = prediction.cluster
    is_unread = "Node" in cluster.unread or "Pod" in cluster.unread
    pods = prediction.workload.listed_pods(cluster) if is_unread else prediction.own_pods
    return sorted((pod for pod in pods if pod.node_name and not pod.terminating), key=lambda pod: pod.name)


def outdates_pods(prediction: Prediction) -> bool:
    """Whether the workload has pods that the write leaves with an old template. If in doubt, it has."""
    workload = prediction.workload
    if not running_pods(prediction):
        return False
    stored = workload.stored(prediction.cluster)
    if not stored or pod_template(stored) != workload.whole_template:
        return True
    # An earlier change may be waiting, behind a pause or a partition.
    return has_outdated_pods(stored)


def replaces_pods(prediction: Prediction) -> bool:
    workload = prediction.workload
    is_held = workload.spec.get("paused") or workload.strategy == "OnDelete"
    return workload.kind in _ROLLOUTS and not is_held and outdates_pods(prediction)


def simulate(predictions: list[Prediction]) -> dict[Prediction, Outcome]:
    """The outcome of each update when all run at once. Of the orders of events that are tried, the worst counts."""
    # Another scheduler, say, may find room where these rules find none.
    order = [each for each in by_choice(predictions) if each.pods and not each.may_find_more_room]
    kinds = {each: _ROLLOUTS[each.workload.kind] if replaces_pods(each) else _ScaleUp for each in order}
    if all(kind is _ScaleUp and not each.pods[0].pod.attached_claims for each, kind in kinds.items()):
        return {}
    rivals = rivals_of(order)
    outcomes, was_tight = _play(kinds, order, rivals, None)
    if was_tight and any(kind is not _ScaleUp for kind in kinds.values()):
        size = sum(each.replicas + len(each.nodes) for each in order)
        for seed in range(min(_MORE_ORDERS, max(1, _EFFORT // (size + 1)))):
            random = Random(seed)
            shuffled = random.sample(order, len(order)) if seed else order[::-1]
            for each, outcome in _play(
                kinds, shuffled, rivals if seed % 4 < 2 else [], random, one_by_one=bool(seed % 2)
            )[0].items():
                if _gravity(outcome) != _gravity(outcomes[each]):
                    outcomes[each] = max(outcome, outcomes[each], key=_gravity)._replace(is_certain=False)
    return outcomes


def _gravity(outcome: Outcome) -> tuple[bool, bool]:
    return bool(outcome.lost), bool(outcome.why and not outcome.lost)


def _play(
    kinds: dict[Prediction, type[Rollout]],
    order: list[Prediction],
    rivals: list[NewPod],
    random: Random | None,
    one_by_one: bool = False,
) -> tuple[dict[Prediction, Outcome], bool]:
    unstarted: set[Pod] = set()
    rollouts = [kinds[each](each, running_pods(each), random, unstarted) for each in order]
    with ExitStack() as stack:
        for quotas in {each.quotas for each in order}:
            stack.enter_context(quotas.restored())
        for rollout in rollouts:
            stack.callback(rollout.undo)
            _drop_leftovers(rollout, stack)
        waiting = stack.enter_context(Rivals(rivals, order[0].cluster))
        begun: list[Rollout] = []
        for rollout in rollouts if one_by_one else ():
            begun = [*(each for each in begun if each.has_pending_pods), rollout]
            _run(begun, waiting)
        _run(rollouts, waiting)
        outcomes = {each.prediction: waiting.blamed(each.outcome()) for each in rollouts}
        return outcomes, any(each.was_tight for each in rollouts)


def _drop_leftovers(rollout: Rollout, stack: ExitStack) -> None:
    """A workload's pods that are ending or have no node will be gone before they matter."""
    prediction = rollout.prediction
    stack.enter_context(prediction.cluster.without([pod for pod in prediction.own_pods if pod.terminating]))
    for pod in prediction.workload.listed_pods(prediction.cluster) if prediction.quotas.hard else ():
        if pod.terminating or not pod.node_name:
            prediction.quotas.take(prediction.quotas.charge_of_stored(pod.name), -1)


def _run(rollouts: list[Rollout], rivals: Rivals) -> None:
    while True:
        stopped = [rollout.stop_pods() for rollout in rollouts]
        if any(stopped):
            rivals.take_room()
        # A pod that is waiting already gets freed room before one that is yet to be created.
        started = [each.start_pods() for each in sorted(rollouts, key=lambda each: not each.has_pending_pods)]
        if not any(stopped + started):
            return
