"""What every controller does in an update: it stops old pods, and creates new ones that may or may not start."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from random import Random
from typing import NamedTuple

from ..._wording import abridged, sentences
from ..model import NewPod, Node, Pod
from ..prediction import Prediction
from ..preemption import may_preempt
from ..scheduler import Scheduler, emptiest_first, emptiness

# The scheduler's other scores may outweigh a node's emptiness, which runs from 0 to 2, by up to this much.
_SCORE_NOISE = 1.0


class Cause(Enum):
    """The kind of thing that keeps the next pod of an update from starting."""

    NO_NODE = auto()
    POD_QUOTA = auto()
    REPLICA_SET_QUOTA = auto()
    DISK_ATTACHED_ELSEWHERE = auto()


class Obstacle(NamedTuple):
    """Why the next pod of an update does not start."""

    cause: Cause | None
    explanation: str


NO_OBSTACLE = Obstacle(None, "")


class Outcome(NamedTuple):
    """The state in which an update comes to rest."""

    started: int = 0
    # Kept pods are old pods that still run. Lost pods have been stopped, and no new pod has taken their place.
    kept: Sequence[Pod] = ()
    lost: Sequence[Pod] = ()
    obstacle: Obstacle = NO_OBSTACLE
    # The update gets this far only if these pools grow and, with `preempts`, if other pods are evicted.
    pools: Sequence[str] = ()
    preempts: bool = False
    # An outcome is not certain if it comes about only in some orders of events.
    is_certain: bool = True


class _AttachingPod(NamedTuple):
    """A new pod that has a node, and starts once its disks can be attached there."""

    pod: NewPod
    node_name: str
    # The replica is None if the node is one that a pool has yet to add.
    replica: Pod | None


class Update:
    """One workload's update, simulated on the cluster's state. A subclass acts as one kind of controller."""

    def __init__(
        self, prediction: Prediction, old_pods: list[Pod], random: Random | None, unstarted_pods: set[Pod]
    ) -> None:
        """Begin with the pods that run today.

        With `random`, the choices that Kubernetes makes by chance or by scores vary. All the updates of a simulation
        share `unstarted_pods`, which are the new pods that have a node but do not hold their disks yet.
        """
        self.prediction = prediction
        self.old_pods = list(old_pods)
        self.stopped_pods: list[Pod] = []
        self.started = 0
        # If room never ran out, another order of events is unlikely to end worse.
        self.ran_out_of_room = False
        self._random = random
        self._cluster = prediction.cluster
        self._unstarted_pods = unstarted_pods
        self._removed_from_cluster: list[Pod] = []
        self._added_to_cluster: list[Pod] = []
        self._pending_counts: dict[NewPod, int] = {}
        self._attaching_pods: list[_AttachingPod] = []
        self._growing_pools: list[str] = []
        self._preempts = False

    def stop_pods(self) -> bool:
        """Stop the old pods that the controller may stop now, and return whether there were any."""
        raise NotImplementedError

    def create_pods(self) -> bool:
        """Create the new pods that the controller may create now, and return whether there were any."""
        raise NotImplementedError

    def lost_pods(self) -> list[Pod]:
        """Return the stopped pods whose place no new pod has taken."""
        raise NotImplementedError

    @property
    def has_pending_pods(self) -> bool:
        """Whether a new pod has been created and has no node."""
        return bool(self._pending_counts)

    def start_pods(self) -> bool:
        """Create, schedule and start what new pods can be, and return whether anything happened."""
        has_created = self.create_pods()
        has_scheduled = self._schedule_pending_pods()
        has_attached = self._attach_disks()
        return has_created or has_scheduled or has_attached

    def outcome(self) -> Outcome:
        """Return how far the update has come."""
        obstacle = self._obstacle() if self.started < self.prediction.replicas else NO_OBSTACLE
        pools = list(self._growing_pools)
        return Outcome(self.started, self.old_pods, self.lost_pods(), obstacle, pools, self._preempts)

    def undo(self) -> None:
        """Put the cluster's pods back as they were. The caller restores the quotas."""
        for pod in self._added_to_cluster:
            self._cluster.remove(pod)
        for pod in self._removed_from_cluster:
            self._cluster.add(pod)

    @property
    def _pod_count_before(self) -> int:
        return len(self.old_pods) + len(self.stopped_pods)

    def _stop(self, pod: Pod) -> None:
        self.old_pods.remove(pod)
        self.stopped_pods.append(pod)
        # If only the namespace's pods could be listed, the pod was never put on a node of the cluster.
        if pod in self.prediction.own_pods:
            self._cluster.remove(pod)
            self._removed_from_cluster.append(pod)
        self.prediction.quotas.give_back_pod(pod.name)

    def _create(self, pod: NewPod, wanted: int) -> int:
        """Create as many of the wanted replicas as the quotas allow, and return that number."""
        quotas, charge = self.prediction.quotas, self.prediction.charge
        count = quotas.room_for(charge, wanted)
        if count < wanted:
            self.ran_out_of_room = True
        if count:
            quotas.take(charge, count)
            self._pending_counts[pod] = self._pending_counts.get(pod, 0) + count
        return count

    def _schedule_pending_pods(self) -> bool:
        still_pending = {}
        has_scheduled = False
        for pod, count in self._pending_counts.items():
            scheduled = self._schedule(pod, count)
            if scheduled:
                has_scheduled = True
            if scheduled < count:
                still_pending[pod] = count - scheduled
        self._pending_counts = still_pending
        return has_scheduled

    def _schedule(self, pod: NewPod, count: int) -> int:
        """Find places for `count` replicas of a pod, and return how many got one."""
        if self._cluster.are_nodes_unread:
            self.started += count
            return count
        scheduler = self._scheduler_for(pod)
        nodes = self._in_order_of_preference(pod, scheduler.candidates)
        bound = scheduler.place(count, nodes)
        self._added_to_cluster += bound
        unbound_count = count - len(bound)
        if unbound_count or not (pod.is_daemon or any(map(scheduler.passes, nodes))):
            self.ran_out_of_room = True
        placed_elsewhere = unbound_count if unbound_count and self._finds_room_elsewhere(scheduler) else 0
        if pod.attached_claims:
            self._wait_for_disks(pod, bound, placed_elsewhere)
        else:
            self.started += len(bound) + placed_elsewhere
        return len(bound) + placed_elsewhere

    def _finds_room_elsewhere(self, scheduler: Scheduler) -> bool:
        """Return whether a new node or preemption may make room for the pod, and note which."""
        if pools := self.prediction.pools_for(scheduler):
            self._growing_pools += [pool.name for pool in pools if pool.name not in self._growing_pools]
            return True
        if may_preempt(scheduler, scheduler.candidates):
            self._preempts = True
            return True
        return False

    def _in_order_of_preference(self, pod: NewPod, nodes: list[Node]) -> list[Node]:
        """Return the nodes from the emptiest to the fullest.

        The scheduler does not know where a disk is attached, so the worst is assumed, and that node comes last.
        """
        attached_to = {holder.node_name for holder in self._disk_holders(pod)}
        if not self._random and not attached_to:
            return emptiest_first(nodes)
        noise = {node: self._random.random() * _SCORE_NOISE if self._random else 0 for node in nodes}
        return sorted(nodes, key=lambda node: (node.name in attached_to, -emptiness(node) - noise[node]))

    def _wait_for_disks(self, pod: NewPod, bound: list[Pod], placed_elsewhere: int) -> None:
        self._unstarted_pods.update(bound)
        self._attaching_pods += [_AttachingPod(pod, replica.node_name, replica) for replica in bound]
        # The cap keeps a huge number of replicas from making a huge list.
        on_new_nodes = min(placed_elsewhere, self._pod_count_before + 1)
        self._attaching_pods += [_AttachingPod(pod, "a new node", None)] * on_new_nodes

    def _attach_disks(self) -> bool:
        """Start the pods whose disks are free or are attached to their own node. Return whether there were any."""
        has_attached = False
        for attaching in list(self._attaching_pods):
            attached_to = {holder.node_name for holder in self._disk_holders(attaching.pod)}
            if not attached_to or attaching.node_name in attached_to:
                self._attaching_pods.remove(attaching)
                self._unstarted_pods.discard(attaching.replica)
                self.started += 1
                has_attached = True
        return has_attached

    def _disk_holders(self, pod: NewPod) -> list[Pod]:
        """Return the pods that keep one of this pod's disks attached to their node."""
        if not pod.attached_claims:
            return []
        running = self._cluster.pods_in(pod.namespace).union(self.old_pods) - self._unstarted_pods
        return [other for other in running if not other.terminating and pod.attached_claims.intersection(other.claims)]

    def _obstacle(self) -> Obstacle:
        if self._attaching_pods:
            return Obstacle(Cause.DISK_ATTACHED_ELSEWHERE, self._explain_wait_for_disk(self._attaching_pods[0]))
        if self._pending_counts:
            scheduler = self._scheduler_for(next(iter(self._pending_counts)))
            diagnosis = scheduler.diagnose(self._nodes_awaiting_pods())
            return Obstacle(Cause.NO_NODE, self.prediction.explain(scheduler, diagnosis))
        quotas, charge = self.prediction.quotas, self.prediction.charge
        if not quotas.room_for(charge, 1):
            explanation = sentences(f"The {quotas.describe_shortage(charge)}", "To fix: raise the quota")
            return Obstacle(Cause.POD_QUOTA, explanation)
        return NO_OBSTACLE

    def _explain_wait_for_disk(self, attaching: _AttachingPod) -> str:
        holder = min(self._disk_holders(attaching.pod), key=lambda pod: pod.name)
        claims = abridged(sorted(attaching.pod.attached_claims.intersection(holder.claims)), 3)
        hope = "; the scheduler may well choose that node" if holder.node_name in self.prediction.nodes else ""
        return (
            f"Claim {claims} is ReadWriteOnce and attached to {holder.node_name}, so a new pod on "
            f"{attaching.node_name} waits for it (Multi-Attach){hope}."
        )

    def _scheduler_for(self, pod: NewPod) -> Scheduler:
        return self.prediction.scheduler_for(pod)

    def _nodes_awaiting_pods(self) -> list[Node] | None:
        """Return the only nodes that the pending pods may go to, or None if the pods are not tied to nodes."""
        return None
