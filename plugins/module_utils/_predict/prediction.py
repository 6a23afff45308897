"""The verdict on one workload, judged by itself against the cluster as it stands."""

from __future__ import annotations

from collections.abc import Mapping

from .._findings.placement import Verdict
from .._wording import abridged, counted, sentences
from .admission.dry_run import Admitted
from .admission.quotas import Charge, Quotas
from .cluster import Cluster
from .model import NewPod, Node, Pod, RefusedError, Replicas, Unknown
from .new_pods import new_pods, pod_before_admission
from .pools.growth import Pools
from .pools.pool import Pool
from .preemption import may_preempt
from .rules.volume_binding import affinity_terms
from .rules.volume_limits import attach_limit_unknowns
from .scheduler import Diagnosis, Scheduler, filter_by_node, without_hosts
from .workload import Workload

PREEMPTION = "preemption of lower-priority pods"


class Prediction:
    """Where the workload's new pods could be once its old ones are gone. How they get there is the rollout's part."""

    def __init__(self, workload: Workload, cluster: Cluster, pools: Pools, quotas: Quotas) -> None:
        self.workload = workload
        self.cluster = cluster
        self.pools = pools
        self.quotas = quotas
        self.pods: list[Replicas] = []
        # What one new pod takes of the quotas.
        self.charge: Charge = {}
        self.own_pods: set[Pod] = set()
        self.replicas = 0 if workload.is_daemon else workload.replicas
        # The nodes that a DaemonSet's controller picks.
        self.selected: list[Node] = []
        self.nodes: set[str] = set()
        self.placed: list[Pod] = []
        # The pools that may add nodes for the replicas that fit none, and the number of those replicas.
        self.growing_pools: dict[str, Pool] = {}
        self.awaiting_nodes = 0
        self.replicas_within_quotas = workload.replicas
        self.unknowns: list[Unknown] = []
        self.reasons: Mapping[str, int] = {}
        # Why no pod would be created. Else why the first replica that does not fit is refused. Each with the fix.
        self.refusal = ""
        self.shortfall = ""

    def refuse(self, refusal: RefusedError) -> None:
        self.reasons = {refusal.reason: len(self.cluster.nodes)}
        self.refusal = sentences(f"No pod can start: {refusal.reason}", refusal.fix and f"To fix: {refusal.fix}")
        self.nodes, self.placed, self.growing_pools, self.awaiting_nodes, self.unknowns = set(), [], {}, 0, []
        if self.workload.is_daemon and self.cluster.nodes and self.cluster.read_pods():
            self.own_pods = self.workload.own_pods(self.cluster)

    def schedule(self, admitted: Admitted) -> None:
        """May raise RefusedError."""
        cluster, workload = self.cluster, self.workload
        self.pods = new_pods(workload, admitted, cluster)
        first = self.pods[0].pod
        if not cluster.nodes and "Node" in cluster.unread:
            self.unknowns.append(cluster.unknown_kind("Node", may_help=True))
            return
        if workload.is_daemon:
            # Its controller goes by the template, before admission adds anything.
            self.selected = filter_by_node(pod_before_admission(workload), cluster).feasible
            self.replicas = self.replicas_within_quotas = len(self.selected)
            self.pods = [Replicas(first if self.selected else pod_before_admission(workload), self.replicas)]
        if workload.is_daemon or filter_by_node(first, cluster).feasible or self.pools.matching(first):
            if not cluster.read_pods():
                self.unknowns.append(cluster.unknown_kind("Pod"))
            self.own_pods = workload.own_pods(cluster)
        with cluster.without(self.own_pods):
            for pod, count in self.pinned_first:
                self._place(self.scheduler_for(pod), count)
            for pod_on_node in self.placed:
                cluster.remove(pod_on_node)
        self.unknowns += [unknown for pod, _count in self.pods for unknown in pod.unknowns]

    def apply_quotas(self, admitted: Admitted) -> None:
        """May raise RefusedError."""
        quotas, spec = self.quotas, self.pods[0].pod.spec
        self.charge = quotas.charge_of(spec, admitted.exceeded)
        if not self.workload.is_outline and (fault := quotas.describe_missing_resources(spec)):
            self.pods = []
            raise RefusedError(fault, "set it, or give the namespace a LimitRange with a default")
        if not self.charge:
            return
        freed = [quotas.charge_of_stored(pod.name) for pod in self.workload.listed_pods(self.cluster)]
        wanted = max(self.replicas, 1)
        with quotas.restored():
            for charge in freed:
                quotas.take(charge, -1)
            room = quotas.room_for(self.charge, wanted)
            quotas.take(self.charge, room)
            shortage = quotas.describe_shortage(self.charge) if room < wanted else ""
        if shortage and self.cluster.objects("Pod", self.workload.namespace) is None:
            self.unknowns.append(Unknown(f"what its own pods use of the quotas: today {shortage}"))
        elif shortage:
            self.limit_by_quota(room, shortage)

    def limit_by_quota(self, room: int, shortage: str) -> None:
        """A quota has room for only so many pods. Raises RefusedError if for none."""
        self.replicas_within_quotas, fix = room, "raise the quota, or ask for less"
        if not room:
            raise RefusedError(shortage, fix)
        if room <= len(self.placed) + self.awaiting_nodes or not self.shortfall:
            self.shortfall = sentences(shortage, f"To fix: {fix}")

    def scheduler_for(self, pod: NewPod) -> Scheduler:
        return Scheduler(pod, self.cluster, self.selected or None)

    def pools_for(self, scheduler: Scheduler) -> list[Pool]:
        """Those that may add a node for a pod that fits none. No node is ever added for a DaemonSet's pod."""
        pools = [] if self.selected else self.pools.matching(scheduler.pod)
        return [] if pools and scheduler.rules_out_new_nodes() else pools

    @property
    def pinned_first(self) -> list[Replicas]:
        """So that a replica which may go anywhere does not take the one node that another's disk can reach."""
        return sorted(self.pods, key=lambda each: not any(map(affinity_terms, each.pod.volumes)))

    @property
    def verdict(self) -> Verdict:
        if self.deciding_unknowns or (self.growing_pools and not self.nodes):
            return Verdict.UNKNOWN
        return Verdict.FITS if self.nodes else Verdict.UNSCHEDULABLE

    @property
    def deciding_unknowns(self) -> list[Unknown]:
        return [each for each in dict.fromkeys(self.unknowns) if self.nodes or self.growing_pools or each.may_help]

    @property
    def may_find_more_room(self) -> bool:
        return any(unknown.may_help for pod, _count in self.pods for unknown in pod.unknowns)

    @property
    def replicas_fit(self) -> int:
        return min(len(self.placed), self.replicas, self.replicas_within_quotas)

    @property
    def moves(self) -> dict[str, list[str]]:
        """The nodes that a DaemonSet gains and loses."""
        before, after = ({pod.node_name for pod in group} for group in (self.own_pods, self.placed))
        return {"gains": sorted(after - before), "loses": sorted(before - after)}

    @property
    def message(self) -> str:
        causes = [unknown.text for unknown in self.deciding_unknowns]
        if self.growing_pools and not self.nodes:
            causes.insert(0, f"whether a node is added by {abridged(self.growing_pools, 5)}")
        parts = [f"The outcome depends on {abridged(causes, 3)}" if causes else "", self.refusal]
        if self.nodes:
            hedge = "Apart from that, " if causes else ""
            count = f"{self.replicas_fit} of {self.replicas} replicas fit" if self.replicas else "0 replicas are wanted"
            parts.append(f"{hedge}{count}, and {counted(len(self.nodes), 'node')} can take a pod")
        if self.shortfall and not self.refusal:
            parts.append(f"For the next, {self.shortfall}" if self.nodes else self.shortfall)
        elif self.nodes and self.awaiting_nodes:
            parts.append(f"The others wait for {abridged(self.growing_pools, 5)} to add nodes")
        if self.workload.is_daemon and self.own_pods:
            parts += [f"It {verb} {abridged(names, 5)}" for verb, names in self.moves.items() if names]
        return sentences(*parts)

    def explain(self, scheduler: Scheduler, diagnosis: Diagnosis) -> str:
        """Why no node takes the pod, in the scheduler's words, and what would help."""
        fixes = [] if self.selected else self.pools.fixes(scheduler.pod)
        summary = "no nodes available to schedule pods"
        if diagnosis.refused:
            reasons = ", ".join(sorted(f"{count} {reason}" for reason, count in diagnosis.reasons.items()))
            summary = f"0/{sum(map(len, diagnosis.refused.values()))} nodes are available: {reasons}"
            for_nodes = scheduler.fixes(diagnosis)
            # Where no node is what the pod asks for, it was probably meant for a pool.
            fixes = [*for_nodes, *fixes] if scheduler.candidates else [*fixes, *for_nodes]
        return sentences(summary, *(f"{lead}: {fix}" for lead, fix in zip(("To fix", "Or", "Or"), fixes)))

    def _place(self, scheduler: Scheduler, count: int) -> None:
        diagnosis = scheduler.diagnose()
        if not self.nodes and (diagnosis.feasible or scheduler.pod is self.pods[0].pod):
            self.reasons = dict(diagnosis.reasons)
        self.nodes.update(node.name for node in diagnosis.feasible)
        self.unknowns += attach_limit_unknowns(scheduler.pod, diagnosis.feasible, self.cluster)
        placed = scheduler.place(count) if diagnosis.feasible else []
        self.placed += placed
        if placed and len(placed) == count:
            return
        if pools := self.pools_for(scheduler):
            self.growing_pools.update((pool.name, pool) for pool in pools)
            self.awaiting_nodes += count - len(placed)
            if not all(pool.is_described for pool in pools) and not (scheduler.candidates or self.shortfall):
                # Nothing is known of such a pool's labels, so a typo looks the same.
                self.shortfall = self.explain(scheduler, diagnosis)
            return
        if self.shortfall:
            return
        rest = without_hosts(scheduler.candidates, placed) if self.selected else scheduler.candidates
        if self.selected:
            diagnosis = scheduler.diagnose(without_hosts(self.selected, placed))
        elif placed:
            diagnosis = scheduler.diagnose()
        self.shortfall = self.explain(scheduler, diagnosis)
        if may_preempt(scheduler, rest):
            if self.nodes:
                self.shortfall += f" More may fit through {PREEMPTION}."
            else:
                self.unknowns.append(Unknown(PREEMPTION, may_help=True))
