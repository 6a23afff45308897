"""What every controller does in an update: it stops old pods, and creates new ones that may or may not start."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from ..._wording import abridged, sentences
from ..model import NewPod, Node, Pod
from ..prediction import Prediction
from ..preemption import may_preempt
from ..scheduler import Scheduler, free_share

# How far the scheduler's other scores may outweigh a node's emptiness, which runs from 0 to 2.
_SCORE_NOISE = 1.0


class Outcome(NamedTuple):
    """Where an update comes to rest."""

    started: int = 0
    # The old pods that are still there, and those that were stopped and have no successor.
    kept: Sequence[Pod] = ()
    lost: Sequence[Pod] = ()
    # Why the next pod does not start, and whether that is `room`, `quota` or `attachment`. Empty if all have started.
    why: str = ""
    cause: str = ""
    # The pools that must grow for it to get this far, and whether other pods must be evicted.
    pools: Sequence[str] = ()
    preempts: bool = False
    # False if it ends so only in some orders of events.
    is_certain: bool = True


class Rollout:
    """One update, played through on the cluster's state. `undo` takes it back, apart from the quotas."""

    def __init__(self, prediction: Prediction, old: list[Pod], random: Random | None, unstarted: set[Pod]) -> None:
        """With `random`, the choices that Kubernetes makes by chance or by scores vary. All share `unstarted`."""
        self.prediction = prediction
        self.old = list(old)
        self.stopped: list[Pod] = []
        self.started = 0
        # Whether a pod ever found no room. Where none did, another order of events is unlikely to end worse.
        self.was_tight = False
        self._random = random
        self._cluster = prediction.cluster
        self._unstarted = unstarted
        self._removed: list[Pod] = []
        self._bound: list[Pod] = []
        # Pods that exist and have no node, and pods that have a node and wait for a disk.
        self._pending: dict[NewPod, int] = {}
        self._attaching: list[tuple[NewPod, str, Pod | None]] = []
        self._pools: dict[str, None] = {}
        self._preempts = False

    def stop_pods(self) -> bool:
        """Stops the old pods that the controller may stop now. True if there were any."""
        raise NotImplementedError

    def create_pods(self) -> bool:
        """Creates the new pods that the controller may create now. True if there were any."""
        raise NotImplementedError

    def lost(self) -> list[Pod]:
        raise NotImplementedError

    @property
    def has_pending_pods(self) -> bool:
        return bool(self._pending)

    def start_pods(self) -> bool:
        """True if a pod was created, bound or started."""
        progress = self.create_pods()
        for pod, count in list(self._pending.items()):
            if bound := self._bind(pod, count):
                self._pending[pod] -= bound
                progress = True
        self._pending = {pod: count for pod, count in self._pending.items() if count}
        for entry in list(self._attaching):
            pod, node_name, replica = entry
            holders = self._holders(pod)
            if not holders or node_name in {holder.node_name for holder in holders}:
                self._attaching.remove(entry)
                self._unstarted.discard(replica)
                self.started += 1
                progress = True
        return progress

    def outcome(self) -> Outcome:
        cause, why = self._obstacle() if self.started < self.prediction.replicas else ("", "")
        return Outcome(self.started, self.old, self.lost(), why, cause, list(self._pools), self._preempts)

    def undo(self) -> None:
        for pod in self._bound:
            self._cluster.remove(pod)
        for pod in self._removed:
            self._cluster.add(pod)

    def _stop(self, pod: Pod) -> None:
        self.old.remove(pod)
        self.stopped.append(pod)
        if pod in self.prediction.own_pods:
            self._cluster.remove(pod)
            self._removed.append(pod)
        quotas = self.prediction.quotas
        quotas.take(quotas.charge_of_stored(pod.name), -1)

    def _create(self, pod: NewPod, wanted: int) -> int:
        quotas, charge = self.prediction.quotas, self.prediction.charge
        count = quotas.room_for(charge, wanted)
        self.was_tight |= count < wanted
        if count:
            quotas.take(charge, count)
            self._pending[pod] = self._pending.get(pod, 0) + count
        return count

    def _scheduler(self, pod: NewPod) -> Scheduler:
        return self.prediction.scheduler_for(pod)

    def _bind(self, pod: NewPod, count: int) -> int:
        if not self._cluster.nodes and "Node" in self._cluster.unread:
            self.started += count
            return count
        scheduler = self._scheduler(pod)
        nodes = self._in_order(pod, scheduler.candidates)
        bound = scheduler.place(count, nodes)
        self._bound += bound
        self.was_tight |= len(bound) < count or not (pod.is_daemon or any(map(scheduler.passes, nodes)))
        elsewhere = count - len(bound) if len(bound) < count and self._finds_room_elsewhere(scheduler) else 0
        if pod.attached_claims:
            self._unstarted.update(bound)
            self._attaching += [(pod, replica.node_name, replica) for replica in bound]
            self._attaching += min(elsewhere, len(self.old) + len(self.stopped) + 1) * [(pod, "a new node", None)]
        else:
            self.started += len(bound) + elsewhere
        return len(bound) + elsewhere

    def _finds_room_elsewhere(self, scheduler: Scheduler) -> bool:
        if pools := self.prediction.pools_for(scheduler):
            self._pools.update(dict.fromkeys(pool.name for pool in pools))
            return True
        preempts = may_preempt(scheduler, scheduler.candidates)
        self._preempts |= preempts
        return preempts

    def _in_order(self, pod: NewPod, nodes: list[Node]) -> list[Node]:
        """The emptiest first. The scheduler does not know where a disk is attached, so that node is taken as last."""
        random, holders = self._random, {holder.node_name for holder in self._holders(pod)}
        if random or holders:
            noise = {node: random.random() * _SCORE_NOISE if random else 0 for node in nodes}
            return sorted(nodes, key=lambda node: (node.name in holders, -free_share(node) - noise[node]))
        return sorted(nodes, key=free_share, reverse=True)

    def _holders(self, pod: NewPod) -> list[Pod]:
        """The pods that keep one of this pod's disks attached to their node."""
        if not pod.attached_claims:
            return []
        neighbours = self._cluster.select({}, [pod.namespace]).union(self.old) - self._unstarted
        return [each for each in neighbours if not (each.terminating or pod.attached_claims.isdisjoint(each.claims))]

    def _obstacle(self) -> tuple[str, str]:
        quotas, charge = self.prediction.quotas, self.prediction.charge
        for pod, node_name, _replica in self._attaching:
            holder = min(self._holders(pod), key=lambda each: each.name)
            claims = abridged(sorted(pod.attached_claims.intersection(holder.claims)), 3)
            can_join = holder.node_name in self.prediction.nodes
            return "attachment", (
                f"Claim {claims} is ReadWriteOnce and attached to {holder.node_name}, so a new pod on {node_name} "
                f"waits for it (Multi-Attach){'; the scheduler may well choose that node' if can_join else ''}."
            )
        for pod in self._pending:
            scheduler = self._scheduler(pod)
            return "room", self.prediction.explain(scheduler, scheduler.diagnose(self._awaited_nodes()))
        if not quotas.room_for(charge, 1):
            return "quota", sentences(f"The {quotas.describe_shortage(charge)}", "To fix: raise the quota")
        return "", ""

    def _awaited_nodes(self) -> list[Node] | None:
        """The only nodes that the pending pods may go to, if they are tied to any."""
        return None
