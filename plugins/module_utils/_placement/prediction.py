"""The verdict on one workload, judged by itself against the cluster as it stands."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._errors import abridged
from .cluster import Cluster
from .model import NewPod, Pod, RefusedError, Unknown
from .preemption import may_preempt
from .rules.rule import node_count
from .rules.volume_limits import attach_limit_unknowns
from .scheduler import Diagnosis, Scheduler, filter_by_node, without_hosts
from .workload import Workload

_PREEMPTION = "preemption of lower-priority pods"


class Prediction:
    def __init__(self, workload: Workload, cluster: Cluster) -> None:
        self.workload = workload
        self.pods: list[tuple[NewPod, int]] = []
        self.own_pods: set[Pod] = set()
        self.replicas = 0 if workload.is_daemon else workload.replicas
        self.placed: list[Pod] = []
        self.unknowns: list[Unknown] = []
        # Why the first replica that does not fit is refused, and the fix.
        self.shortfall = ""
        self.rollout = ""
        self._cluster = cluster
        self.nodes: set[str] = set()
        self._reasons: Mapping[str, int] | None = None
        try:
            self.pods = workload.new_pods(cluster)
        except RefusedError as refusal:
            self._reasons = {refusal.reason: len(cluster.nodes)}
            self.shortfall = _sentences(f"No pod can start: {refusal.reason}", f"To fix: {refusal.fix}")
            if workload.is_daemon and cluster.nodes and cluster.read_pods():
                self.own_pods = workload.own_pods(cluster)
            return
        if cluster.nodes:
            self._try_pods()
        elif "Node" in cluster.unread:
            self.unknowns.append(cluster.unknown_kind("Node", may_help=True))
        else:
            self.shortfall = "no nodes available to schedule pods."

    @property
    def verdict(self) -> str:
        if self.deciding_unknowns:
            return "unknown"
        return "fits" if self.nodes else "unschedulable"

    @property
    def deciding_unknowns(self) -> list[Unknown]:
        return [unknown for unknown in dict.fromkeys(self.unknowns) if self.nodes or unknown.may_help]

    @property
    def replicas_fit(self) -> int:
        return min(len(self.placed), self.replicas)

    def result(self) -> dict[str, Any]:
        workload = self.workload
        moves = self._moves() if workload.is_daemon else {}
        return {
            "kind": workload.kind,
            "namespace": workload.namespace,
            "name": workload.name,
            "verdict": self.verdict,
            "nodes": sorted(self.nodes),
            "replicas": self.replicas,
            "replicas_fit": self.replicas_fit,
            "reasons": dict(self._reasons or {}),
            "rollout_blocked": bool(self.rollout),
            "message": self.message,
            **moves,
        }

    @property
    def message(self) -> str:
        parts = []
        if unknowns := self.deciding_unknowns:
            parts.append(f"The outcome depends on {abridged((unknown.text for unknown in unknowns), 3)}")
        if self.nodes:
            hedge = "Apart from that, " if unknowns else ""
            count = f"{self.replicas_fit} of {self.replicas} replicas fit" if self.replicas else "0 replicas are wanted"
            parts.append(f"{hedge}{count}, and {node_count(len(self.nodes))} can take a pod")
        parts += [f"For the next, {self.shortfall}" if self.nodes and self.shortfall else self.shortfall, self.rollout]
        if self.workload.is_daemon and self.own_pods:
            parts += [f"It {verb} {abridged(names, 5)}" for verb, names in self._moves().items() if names]
        return _sentences(*parts)

    def _moves(self) -> dict[str, list[str]]:
        before, after = ({other.node_name for other in group} for group in (self.own_pods, self.placed))
        return {"gains": sorted(after - before), "loses": sorted(before - after)}

    def _try_pods(self) -> None:
        cluster, first = self._cluster, self.pods[0][0]
        candidates = filter_by_node(first, cluster).feasible
        if first.is_daemon:
            self.replicas = len(candidates)
            self.pods = [(first, len(candidates))]
        if candidates or first.is_daemon:
            if not cluster.read_pods():
                self.unknowns.append(cluster.unknown_kind("Pod"))
            self.own_pods = self.workload.own_pods(cluster)
        with cluster.without(self.own_pods):
            for pod, count in self.pods:
                self._try(Scheduler(pod, cluster), count)
            for other in self.placed:
                cluster.remove(other)
        # Where a DaemonSet's controller picks no node, neither admission nor any scheduler sees a pod.
        if candidates or not first.is_daemon:
            self.unknowns += [unknown for pod, _count in self.pods for unknown in pod.unknowns]
        if self.nodes and self.own_pods and self.replicas and self.workload.must_surge():
            self._try_rollout(Scheduler(first, cluster))

    def _try(self, scheduler: Scheduler, count: int) -> None:
        diagnosis = scheduler.diagnose()
        if self._reasons is None or (diagnosis.feasible and not self.nodes):
            self._reasons = diagnosis.reasons
        self.nodes.update(node.name for node in diagnosis.feasible)
        self.unknowns += attach_limit_unknowns(scheduler.pod, diagnosis.feasible, self._cluster)
        placed = scheduler.place(count) if diagnosis.feasible else []
        self.placed += placed
        if self.shortfall or (placed and len(placed) == count):
            return
        rest = scheduler.candidates
        if placed and scheduler.pod.is_daemon:
            rest = without_hosts(rest, placed)
            diagnosis = scheduler.diagnose_among(rest)
        elif placed:
            diagnosis = scheduler.diagnose()
        self.shortfall = _explained(scheduler, diagnosis)
        if may_preempt(scheduler, rest):
            if self.nodes:
                self.shortfall += f" More may fit through {_PREEMPTION}."
            else:
                self.unknowns.append(Unknown(_PREEMPTION, may_help=True))

    def _try_rollout(self, scheduler: Scheduler) -> None:
        """Sees whether the first new pod fits while the old pods are still in place."""
        old = [other for other in self.own_pods if not other.terminating]
        if scheduler.pod.is_daemon:
            hosts = {other.node_name for other in old} & self.nodes
            nodes = [node for node in scheduler.candidates if node.name in hosts and not scheduler.passes(node)]
            is_stuck, where = bool(nodes), f"on {abridged((node.name for node in nodes), 3)}"
        else:
            # Pods beyond the wanted number go first, and may leave room.
            nodes = scheduler.candidates
            is_stuck, where = 0 < len(old) <= self.replicas and not any(map(scheduler.passes, nodes)), "anywhere"
        if is_stuck and not may_preempt(scheduler, nodes):
            self.rollout = (
                f"A rolling update could not start: no new pod fits {where} beside the old ones, and none of those "
                "may go first. Set maxUnavailable to 1 or more"
                + (" and maxSurge to 0" if scheduler.pod.is_daemon else "")
            )


def _explained(scheduler: Scheduler, diagnosis: Diagnosis) -> str:
    counted = ", ".join(sorted(f"{count} {reason}" for reason, count in diagnosis.reasons.items()))
    first, *others = scheduler.fixes(diagnosis)[:3]
    summary = f"0/{sum(map(len, diagnosis.refused.values()))} nodes are available: {counted}"
    return _sentences(summary, f"To fix: {first}", *(f"Or: {fix}" for fix in others))


def _sentences(*parts: str) -> str:
    return " ".join(part if part.endswith((".", "?")) else f"{part}." for part in parts if part)
