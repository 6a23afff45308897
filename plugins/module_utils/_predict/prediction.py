"""The verdict on one workload, judged by itself against the cluster as it stands."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from .._findings.placement import Maximum, Verdict
from .._objects.reference import Manifest
from .._wording import abridged, counted, sentences
from .admission.dry_run import Admitted
from .admission.quotas import QuotaAmounts, Quotas
from .advice import Adviser
from .autoscalers import Autoscaler, Autoscalers, wanted_replicas
from .cluster import Cluster
from .model import NewPod, Node, Pod, RefusedError, Replicas, UnboundClaim, Unknown
from .new_pods import further_pod, new_pods, pod_before_admission, spec_with_default_requests
from .pools.growth import Pools
from .pools.pool import Pool
from .preemption import may_preempt
from .rules.volume_binding import volume_terms
from .rules.volume_limits import attach_limit_unknowns
from .scheduler import Diagnosis, Scheduler, filter_by_node, nodes_not_hosting
from .workload import Workload

PREEMPTION = "preemption of lower-priority pods"


class Prediction:
    """Where a workload's new pods could be once its old pods are gone.

    It is filled in by `schedule` and then `apply_quotas`, or by `refuse` if either raises RefusedError. How the pods
    get from the old state to the new is simulated in `updates/`.
    """

    def __init__(self, workload: Workload, cluster: Cluster, pools: Pools, quotas: Quotas) -> None:
        self.workload = workload
        self.cluster = cluster
        self.pools = pools
        self.quotas = quotas
        # `follow_autoscaler` fills these in. Pods that exist already are judged without it.
        self.autoscalers = Autoscalers(cluster)
        self.autoscaler: Autoscaler | None = None
        self.may_have_unseen_autoscaler = False
        self.maximum: Maximum | None = None

        # There is one group for every different new pod. There is none if no pod would be created.
        self.replica_groups: list[Replicas] = []
        # This is a new pod as a dry run has shown it, if there was one.
        self.admitted_pod: Manifest | None = None
        self.why_not_tried = ""
        # This is what one new pod takes of the quotas.
        self.charge: QuotaAmounts = {}
        # These are the workload's pods that are on a node today.
        self.own_pods: set[Pod] = set()
        # A DaemonSet wants one replica for each of the nodes that its controller selects.
        self.daemon_nodes: list[Node] = []
        self.replicas = 0 if workload.is_daemon else workload.replicas

        # These are the names of the nodes that could take a new pod.
        self.nodes: set[str] = set()
        self.placed: list[Pod] = []
        self.growing_pools: dict[str, Pool] = {}
        self.replicas_awaiting_nodes = 0
        self.replicas_within_quotas = workload.replicas
        self.unknowns: list[Unknown] = []
        # For each of the scheduler's reasons, this holds the number of nodes that it refuses.
        self.reasons: Mapping[str, int] = {}
        # `refusal` says why no pod would be created, and `shortfall` why the first replica without a place has none.
        self.refusal = ""
        self.shortfall = ""

    def follow_autoscaler(self, autoscalers: Autoscalers) -> None:
        """Take the number of replicas from the live workload and its autoscaler. This comes before `schedule`."""
        workload = self.workload
        self.autoscalers, self.autoscaler = autoscalers, autoscalers.of(workload)
        self.may_have_unseen_autoscaler = not self.autoscaler and autoscalers.may_be_unseen(workload)
        if not workload.is_daemon:
            workload.replicas = wanted_replicas(workload, self.autoscaler, self.cluster)
            self.replicas = self.replicas_within_quotas = workload.replicas

    def refuse(self, refusal: RefusedError) -> None:
        """Record that no pod can start, and forget the places that were found."""
        self.reasons = {refusal.reason: len(self.cluster.nodes)}
        self.refusal = sentences(f"No pod can start: {refusal.reason}", f"To fix: {refusal.fix}" if refusal.fix else "")
        self.nodes = set()
        self.placed = []
        self.growing_pools = {}
        self.replicas_awaiting_nodes = 0
        self.maximum = None
        self.unknowns = []
        if self.workload.is_daemon and self.cluster.nodes and self.cluster.read_pods():
            self.own_pods = self.workload.bound_pods(self.cluster)

    def schedule(self, admitted: Admitted) -> None:
        """Find places for the new pods, and leave the cluster as it was. Raise RefusedError if none can start."""
        cluster, workload = self.cluster, self.workload
        self.admitted_pod, self.why_not_tried = admitted.seen_pod, admitted.why_not_tried
        self.replica_groups = new_pods(workload, admitted, cluster)
        if cluster.are_nodes_unread:
            self.unknowns.append(cluster.unknown_about("Node", may_help=True))
            return
        if workload.is_daemon:
            self._select_daemon_nodes()
        if not cluster.read_pods():
            self.unknowns.append(cluster.unknown_about("Pod"))
        self.own_pods = workload.bound_pods(cluster)
        with cluster.without(self.own_pods):
            for pod, wanted in self.pinned_groups_first:
                self._place(self.scheduler_for(pod), wanted)
            if self.autoscaler and self.nodes:
                self.maximum = self._room_for_maximum(self.autoscaler.maximum, admitted)
            for replica in self.placed:
                cluster.remove(replica)
        for group in self.replica_groups:
            self.unknowns += group.pod.unknowns

    def apply_quotas(self, admitted: Admitted) -> None:
        """Work out how many replicas the quotas allow. Raise RefusedError if they allow none."""
        spec = self.first_pod.spec
        self.charge = {
            **self.quotas.charge_of(spec, admitted.exceeded),
            **self.quotas.charge_of_claims(self.new_claims),
        }
        if not self.workload.is_outline and (refusal := self.quotas.describe_missing_resources(spec)):
            self.replica_groups = []
            raise RefusedError(refusal, "set it, or give the namespace a LimitRange with a default")
        if not self.charge:
            return
        if self.maximum:
            room, _shortage = self._room_in_quotas(self.maximum.replicas_fit)
            self.maximum = self.maximum._replace(replicas_fit=room)
        room, shortage = self._room_in_quotas(max(self.replicas, 1))
        if not shortage:
            return
        if self.cluster.objects("Pod", self.workload.namespace) is None:
            self.unknowns.append(Unknown(f"what its own pods use of the quotas: today {shortage}"))
        else:
            self.limit_by_quota(room, shortage)

    def limit_by_quota(self, room: int, shortage: str) -> None:
        """Record that a quota has room for only so many pods. Raise RefusedError if it has room for none."""
        fix = "raise the quota, or ask for less"
        self.replicas_within_quotas = room
        if not room:
            raise RefusedError(shortage, fix)
        does_quota_run_out_first = room <= len(self.placed) + self.replicas_awaiting_nodes
        if does_quota_run_out_first or not self.shortfall:
            self.shortfall = sentences(shortage, f"To fix: {fix}")

    def pods_charged_to_quotas(self) -> list[Pod]:
        """Return the workload's stored pods. Where no quota has been read, return none and list nothing."""
        return self.workload.listed_pods(self.cluster) if self.quotas.has_limits else []

    def scheduler_for(self, pod: NewPod) -> Scheduler:
        """Return a scheduler for one of the new pods. A DaemonSet's pod is tried only on the selected nodes."""
        return Scheduler(pod, self.cluster, only=self.daemon_nodes or None)

    def pools_for(self, scheduler: Scheduler) -> list[Pool]:
        """Return the pools that may add a node for a pod that fits none. No node is added for a DaemonSet's pod."""
        if self.daemon_nodes:
            return []
        pools = self.pools.matching(scheduler.pod)
        return [] if pools and scheduler.rules_out_new_nodes() else pools

    @cached_property
    def stored_workload(self) -> Workload | None:
        """The workload as the cluster has it now, or None if it is not there or cannot be read."""
        stored = self.workload.stored(self.cluster)
        return Workload(stored) if stored else None

    @property
    def new_claims(self) -> list[UnboundClaim]:
        """The claims that are made for each replica of a workload that has no pod and no such claim yet."""
        are_all_new = len(self.replica_groups) == 1 and not self.own_pods
        return [claim for claim in self.first_pod.unbound_claims if claim.is_per_pod] if are_all_new else []

    @property
    def first_pod(self) -> NewPod:
        """The new pod that stands for all of them, where their differences do not matter."""
        return self.replica_groups[0].pod

    @property
    def pinned_groups_first(self) -> list[Replicas]:
        """The groups whose volumes tie them to certain nodes, and then the others.

        In this order, a replica that may go anywhere does not take the one node that can reach another's disk.
        """
        return sorted(self.replica_groups, key=lambda group: not any(map(volume_terms, group.pod.volumes)))

    @property
    def verdict(self) -> Verdict:
        """Whether a new pod has a node. That is unknown if an unknown decides it, or if a node must be added."""
        if self.deciding_unknowns or (self.growing_pools and not self.nodes):
            return Verdict.UNKNOWN
        return Verdict.FITS if self.nodes else Verdict.UNSCHEDULABLE

    @property
    def deciding_unknowns(self) -> list[Unknown]:
        """The unknowns that could change the verdict. If the pod has no place, only those that may help could."""
        has_place = bool(self.nodes or self.growing_pools)
        return [unknown for unknown in dict.fromkeys(self.unknowns) if has_place or unknown.may_help]

    @property
    def may_find_more_room(self) -> bool:
        """Whether something that is not modelled may give a new pod a node that the rules refuse."""
        return any(unknown.may_help for group in self.replica_groups for unknown in group.pod.unknowns)

    @property
    def replicas_fit(self) -> int:
        """The number of replicas that have a place on today's nodes and within the quotas."""
        return min(len(self.placed), self.replicas, self.replicas_within_quotas)

    @property
    def node_changes(self) -> dict[str, list[str]]:
        """The names of the nodes that a DaemonSet `gains` and `loses`."""
        before = {pod.node_name for pod in self.own_pods}
        after = {pod.node_name for pod in self.placed}
        return {"gains": sorted(after - before), "loses": sorted(before - after)}

    @property
    def message(self) -> str:
        """The prediction in a few sentences, with a fix where there is one."""
        doubt = self._describe_doubt()
        parts = [doubt, self.refusal]
        if self.nodes:
            parts.append(f"Apart from that, {self._describe_fit()}" if doubt else self._describe_fit())
        if self.shortfall and not self.refusal:
            parts.append(f"For the next, {self.shortfall}" if self.nodes else self.shortfall)
        elif self.nodes and self.replicas_awaiting_nodes:
            parts.append(f"The others wait for {abridged(self.growing_pools, 5)} to add nodes")
        if self.maximum:
            parts.append(str(self.maximum).capitalize())
        if self.workload.is_daemon and self.own_pods:
            parts += [f"It {verb} {abridged(names, 5)}" for verb, names in self.node_changes.items() if names]
        return sentences(*parts)

    def explain(self, scheduler: Scheduler, diagnosis: Diagnosis) -> str:
        """Say why no node takes the pod, in the scheduler's words, and give up to three fixes."""
        summary = "no nodes available to schedule pods"
        refused = [node for nodes in diagnosis.refused.values() for node in nodes]
        if refused:
            reasons = ", ".join(sorted(f"{count} {reason}" for reason, count in diagnosis.reasons.items()))
            summary = f"0/{len(refused)} nodes are available: {reasons}"
        hosts = [self.cluster.nodes[pod.node_name] for pod in self.own_pods]
        pools = None if self.daemon_nodes else self.pools
        adviser = Adviser(self.cluster, pools, spec_with_default_requests(self.workload), hosts)
        fixes = adviser.fixes(scheduler, refused if self.daemon_nodes else None)
        return sentences(summary, *(f"{lead}: {fix}" for lead, fix in zip(("To fix", "Or", "Or"), fixes)))

    def _describe_doubt(self) -> str:
        doubts = [unknown.text for unknown in self.deciding_unknowns]
        if self.growing_pools and not self.nodes:
            doubts.insert(0, f"whether a node is added by {abridged(self.growing_pools, 5)}")
        return f"The outcome depends on {abridged(doubts, 3)}" if doubts else ""

    def _describe_fit(self) -> str:
        replicas = f"{self.replicas_fit} of {self.replicas} replicas fit" if self.replicas else "0 replicas are wanted"
        return f"{replicas}, and {counted(len(self.nodes), 'node')} can take a pod"

    def _select_daemon_nodes(self) -> None:
        # The controller selects nodes by the template, before admission adds anything to it.
        template_pod = pod_before_admission(self.workload)
        self.daemon_nodes = filter_by_node(template_pod, self.cluster).feasible
        self.replicas = self.replicas_within_quotas = len(self.daemon_nodes)
        # If the template selects no node, it is the template that needs explaining.
        self.replica_groups = [Replicas(self.first_pod if self.daemon_nodes else template_pod, self.replicas)]

    def _room_in_quotas(self, wanted: int) -> tuple[int, str]:
        """Return how many new pods the quotas allow once the old pods are gone, and why not all, if not all."""
        with self.quotas.restored():
            for pod in self.pods_charged_to_quotas():
                self.quotas.give_back_pod(pod.name)
            room = self.quotas.room_for(self.charge, wanted)
            self.quotas.take(self.charge, room)
            return room, self.quotas.describe_shortage(self.charge) if room < wanted else ""

    def _place(self, scheduler: Scheduler, wanted: int) -> None:
        """Add the replicas of one group to the cluster, and record what becomes of those that fit no node."""
        diagnosis = scheduler.diagnose()
        # The reasons that are reported are those of the first group that fits, or else those of the first pod.
        if not self.nodes and (diagnosis.feasible or scheduler.pod is self.first_pod):
            self.reasons = dict(diagnosis.reasons)
        self.nodes.update(node.name for node in diagnosis.feasible)
        self.unknowns += attach_limit_unknowns(scheduler.pod, diagnosis.feasible, self.cluster)
        placed = scheduler.place(wanted) if diagnosis.feasible else []
        self.placed += placed
        if placed and len(placed) == wanted:
            return
        if pools := self.pools_for(scheduler):
            self.growing_pools.update((pool.name, pool) for pool in pools)
            self.replicas_awaiting_nodes += wanted - len(placed)
            # A pool whose labels are not known matches a typo too, so the typo is still pointed out.
            may_be_typo = not scheduler.candidates and not all(pool.is_described for pool in pools)
            if may_be_typo and not self.shortfall:
                self.shortfall = self.explain(scheduler, diagnosis)
        elif not self.shortfall:
            self._record_shortfall(scheduler, diagnosis, placed)

    def _room_for_maximum(self, maximum: int, admitted: Admitted) -> Maximum:
        """Try further replicas beside those that are placed, and take them away again."""
        further: list[Pod] = []
        if maximum > len(self.placed) >= self.replicas:
            with suppress(RefusedError):
                scheduler = self.scheduler_for(further_pod(self.workload, admitted, self.cluster))
                further = scheduler.place(maximum - len(self.placed))
        for replica in further:
            self.cluster.remove(replica)
        return Maximum(maximum, min(maximum, len(self.placed) + len(further)))

    def _record_shortfall(self, scheduler: Scheduler, diagnosis: Diagnosis, placed: list[Pod]) -> None:
        """Record why the next replica has no place, and whether preemption may give it one."""
        candidates = scheduler.candidates
        if self.daemon_nodes:
            candidates = nodes_not_hosting(candidates, placed)
            diagnosis = scheduler.diagnose(nodes_not_hosting(self.daemon_nodes, placed))
        elif placed:
            diagnosis = scheduler.diagnose()
        self.shortfall = self.explain(scheduler, diagnosis)
        if not may_preempt(scheduler, candidates):
            return
        if self.nodes:
            self.shortfall += f" More may fit through {PREEMPTION}."
        else:
            self.unknowns.append(Unknown(PREEMPTION, may_help=True))
