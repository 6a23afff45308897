"""Simulates the updates of one or more workloads, to see where they come to rest."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from random import Random
from typing import NamedTuple

from ..._objects.kinds import pod_template
from ..._objects.status import has_outdated_pods
from ..model import NewPod, Pod
from ..prediction import Prediction
from ..together import least_choice_first
from .daemon_set import DaemonSetUpdate
from .deployment import DeploymentUpdate
from .rivals import Rivals, rivals_of
from .scale_up import ScaleUp
from .stateful_set import StatefulSetUpdate
from .update import Outcome, Update

_UPDATES_BY_KIND: dict[str, type[Update]] = {
    "DaemonSet": DaemonSetUpdate,
    "Deployment": DeploymentUpdate,
    "DeploymentConfig": DeploymentUpdate,
    "StatefulSet": StatefulSetUpdate,
}
# Where room runs out, the outcome depends on the order of events, so up to this many other orders are tried.
_MOST_OTHER_ORDERS = 32
# A large move gets fewer orders, so that all of them together look at about this many pods and nodes.
_EFFORT_FOR_OTHER_ORDERS = 2000


class _OrderOfEvents(NamedTuple):
    """One way in which the updates may unfold."""

    predictions: list[Prediction]
    rivals: list[NewPod]
    random: Random | None = None
    # If this is true, an update runs as far as it can before the next begins. Otherwise all begin at once.
    is_one_by_one: bool = False


def running_pods(prediction: Prediction) -> list[Pod]:
    """Return the workload's pods that are on a node and are not terminating, by name.

    If the cluster's nodes or pods cannot be read, the pods come from a list of the workload's namespace.
    """
    cluster = prediction.cluster
    is_cluster_unread = "Node" in cluster.unread_kinds or "Pod" in cluster.unread_kinds
    pods = prediction.workload.listed_pods(cluster) if is_cluster_unread else prediction.own_pods
    return sorted((pod for pod in pods if pod.node_name and not pod.terminating), key=lambda pod: pod.name)


def outdates_pods(prediction: Prediction) -> bool:
    """Return whether, after the write, the workload has pods of an old template. In doubt, return True."""
    workload = prediction.workload
    if not running_pods(prediction):
        return False
    stored = workload.stored(prediction.cluster)
    if not stored or pod_template(stored) != workload.whole_template:
        return True
    # An earlier change may be waiting, behind a pause or a partition.
    return has_outdated_pods(stored)


def replaces_pods(prediction: Prediction) -> bool:
    """Return whether the workload's controller would begin to replace its pods after the write."""
    workload = prediction.workload
    is_held = workload.spec.get("paused") or workload.strategy == "OnDelete"
    return workload.kind in _UPDATES_BY_KIND and not is_held and outdates_pods(prediction)


def simulate(predictions: list[Prediction]) -> dict[Prediction, Outcome]:
    """Return the outcome of every update when they all run together.

    Of the orders of events that are tried, the worst counts. A workload gets no outcome if nothing can go wrong on
    its way, or if its way cannot be foreseen.
    """
    # Something that is not modelled, such as another scheduler, may find room where these rules find none.
    foreseeable = [
        prediction
        for prediction in least_choice_first(predictions)
        if prediction.replica_groups and not prediction.may_find_more_room
    ]
    update_classes = {prediction: _update_class(prediction) for prediction in foreseeable}
    is_any_replaced = any(update_class is not ScaleUp for update_class in update_classes.values())
    if not is_any_replaced and not any(prediction.first_pod.attached_claims for prediction in foreseeable):
        return {}
    first_order = _OrderOfEvents(foreseeable, rivals_of(foreseeable))
    outcomes, ran_out_of_room = _simulate_order(first_order, update_classes)
    if ran_out_of_room and is_any_replaced:
        for order in _other_orders(first_order):
            other_outcomes, _ran_out_of_room = _simulate_order(order, update_classes)
            for prediction, other_outcome in other_outcomes.items():
                outcomes[prediction] = _worse_of(outcomes[prediction], other_outcome)
    return outcomes


def _update_class(prediction: Prediction) -> type[Update]:
    return _UPDATES_BY_KIND[prediction.workload.kind] if replaces_pods(prediction) else ScaleUp


def _other_orders(first_order: _OrderOfEvents) -> Iterator[_OrderOfEvents]:
    """Yield seeded variations. Any four in a row cover with and without rivals, both at once and one by one."""
    predictions = first_order.predictions
    effort_for_one = 1 + sum(prediction.replicas + len(prediction.nodes) for prediction in predictions)
    order_count = min(_MOST_OTHER_ORDERS, max(1, _EFFORT_FOR_OTHER_ORDERS // effort_for_one))
    for seed in range(order_count):
        random = Random(seed)
        reordered = predictions[::-1] if seed == 0 else random.sample(predictions, len(predictions))
        rivals = first_order.rivals if seed % 4 < 2 else []
        yield _OrderOfEvents(reordered, rivals, random, is_one_by_one=seed % 2 == 1)


def _worse_of(outcome: Outcome, other: Outcome) -> Outcome:
    """Return the worse of two outcomes of one update. If they differ in severity, it is marked as not certain."""
    if _severity(other) == _severity(outcome):
        return outcome
    return max(outcome, other, key=_severity)._replace(is_certain=False)


def _severity(outcome: Outcome) -> int:
    if outcome.lost:
        return 2
    return 1 if outcome.obstacle.cause else 0


def _simulate_order(
    order: _OrderOfEvents, update_classes: dict[Prediction, type[Update]]
) -> tuple[dict[Prediction, Outcome], bool]:
    """Return the outcomes and whether room ever ran out. The cluster and the quotas are left as they were."""
    unstarted_pods: set[Pod] = set()
    updates = [
        update_classes[prediction](prediction, running_pods(prediction), order.random, unstarted_pods)
        for prediction in order.predictions
    ]
    with ExitStack() as stack:
        for quotas in {prediction.quotas for prediction in order.predictions}:
            stack.enter_context(quotas.restored())
        for update in updates:
            stack.callback(update.undo)
            _drop_leftover_pods(update.prediction, stack)
        rivals = stack.enter_context(Rivals(order.rivals, order.predictions[0].cluster))
        if order.is_one_by_one:
            _run_one_by_one(updates, rivals)
        _run_until_rest(updates, rivals)
        outcomes = {update.prediction: rivals.named_in(update.outcome()) for update in updates}
        return outcomes, any(update.ran_out_of_room for update in updates)


def _drop_leftover_pods(prediction: Prediction, stack: ExitStack) -> None:
    """Free what the workload's terminating and Pending pods hold, since they will be gone before it matters."""
    stack.enter_context(prediction.cluster.without([pod for pod in prediction.own_pods if pod.terminating]))
    for pod in prediction.pods_charged_to_quotas():
        if pod.terminating or not pod.node_name:
            prediction.quotas.give_back_pod(pod.name)


def _run_one_by_one(updates: list[Update], rivals: Rivals) -> None:
    """Run the updates in turn. Earlier updates that still have Pending pods compete with the one whose turn it is."""
    active: list[Update] = []
    for update in updates:
        active = [earlier for earlier in active if earlier.has_pending_pods]
        active.append(update)
        _run_until_rest(active, rivals)


def _run_until_rest(updates: list[Update], rivals: Rivals) -> None:
    while True:
        # These are lists and not generators, because every update must get its turn before `any` looks at them.
        have_stopped = [update.stop_pods() for update in updates]
        if any(have_stopped):
            rivals.take_room()
        # A pod that is Pending already gets freed room before a pod that is yet to be created.
        pending_first = sorted(updates, key=lambda update: not update.has_pending_pods)
        have_started = [update.start_pods() for update in pending_first]
        if not any(have_stopped) and not any(have_started):
            return
