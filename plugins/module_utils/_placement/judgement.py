"""The verdict on one workload, judged by itself against the cluster as it stands."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._errors import abridged
from .cluster import Cluster
from .model import Doubt, Pod, RefusedError, Resident
from .preemption import may_preempt
from .rules.rule import node_count
from .rules.volume_limits import attach_limit_doubts
from .trial import Survey, Trial, screen, without_hosts
from .workload import Workload

_PREEMPTION = "preemption of lower-priority pods"


class Judgement:
    def __init__(self, workload: Workload, cluster: Cluster) -> None:
        self.workload = workload
        self.pods: list[tuple[Pod, int]] = []
        self.own_pods: set[Resident] = set()
        self.replicas = 0 if workload.is_daemon else workload.replicas
        self.placed: list[Resident] = []
        self.doubts: list[Doubt] = []
        # Why the first replica that does not fit is refused, and the mend.
        self.shortfall = ""
        self.rollout = ""
        self._cluster = cluster
        self.nodes: set[str] = set()
        self._reasons: Mapping[str, int] | None = None
        try:
            self.pods = workload.new_pods(cluster)
        except RefusedError as refusal:
            self._reasons = {refusal.reason: len(cluster.nodes)}
            self.shortfall = _sentences(f"No pod can start: {refusal.reason}", f"Mend: {refusal.mend}")
            if workload.is_daemon and cluster.nodes and cluster.read_pods():
                self.own_pods = workload.own_pods(cluster)
            return
        if cluster.nodes:
            self._try_pods()
        elif "Node" in cluster.unread:
            self.doubts.append(cluster.unread_doubt("Node", may_help=True))
        else:
            self.shortfall = "no nodes available to schedule pods."

    @property
    def verdict(self) -> str:
        if self.deciding_doubts:
            return "unknown"
        return "fits" if self.nodes else "unschedulable"

    @property
    def deciding_doubts(self) -> list[Doubt]:
        return [doubt for doubt in dict.fromkeys(self.doubts) if self.nodes or doubt.may_help]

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
        if doubts := self.deciding_doubts:
            parts.append(f"The outcome depends on {abridged((doubt.text for doubt in doubts), 3)}")
        if self.nodes:
            hedge = "Apart from that, " if doubts else ""
            count = f"{self.replicas_fit} of {self.replicas} replicas fit" if self.replicas else "0 replicas are wanted"
            parts.append(f"{hedge}{count}, and {node_count(len(self.nodes))} can take a pod")
        parts += [f"For the next, {self.shortfall}" if self.nodes and self.shortfall else self.shortfall, self.rollout]
        if self.workload.is_daemon and self.own_pods:
            parts += [f"It {verb} {abridged(names, 5)}" for verb, names in self._moves().items() if names]
        return _sentences(*parts)

    def _moves(self) -> dict[str, list[str]]:
        before, after = ({resident.node_name for resident in group} for group in (self.own_pods, self.placed))
        return {"gains": sorted(after - before), "loses": sorted(before - after)}

    def _try_pods(self) -> None:
        cluster, first = self._cluster, self.pods[0][0]
        candidates = screen(first, cluster).passed
        if first.is_daemon:
            self.replicas = len(candidates)
            self.pods = [(first, len(candidates))]
        if candidates or first.is_daemon:
            if not cluster.read_pods():
                self.doubts.append(cluster.unread_doubt("Pod"))
            self.own_pods = self.workload.own_pods(cluster)
        with cluster.without(self.own_pods):
            for pod, count in self.pods:
                self._try(Trial(pod, cluster), count)
            for resident in self.placed:
                cluster.remove(resident)
        # Where a DaemonSet's controller picks no node, neither admission nor any scheduler sees a pod.
        if candidates or not first.is_daemon:
            self.doubts += [doubt for pod, _count in self.pods for doubt in pod.doubts]
        if self.nodes and self.own_pods and self.replicas and self.workload.must_surge():
            self._try_rollout(Trial(first, cluster))

    def _try(self, trial: Trial, count: int) -> None:
        survey = trial.survey()
        if self._reasons is None or (survey.passed and not self.nodes):
            self._reasons = survey.reasons
        self.nodes.update(node.name for node in survey.passed)
        self.doubts += attach_limit_doubts(trial.pod, survey.passed, self._cluster)
        placed = trial.place(count) if survey.passed else []
        self.placed += placed
        if self.shortfall or (placed and len(placed) == count):
            return
        rest = trial.candidates
        if placed and trial.pod.is_daemon:
            rest = without_hosts(rest, placed)
            survey = trial.survey_of(rest)
        elif placed:
            survey = trial.survey()
        self.shortfall = _explained(trial, survey)
        if may_preempt(trial, rest):
            if self.nodes:
                self.shortfall += f" More may fit through {_PREEMPTION}."
            else:
                self.doubts.append(Doubt(_PREEMPTION, may_help=True))

    def _try_rollout(self, trial: Trial) -> None:
        """With the old pods still in place."""
        old = [resident for resident in self.own_pods if not resident.terminating]
        if trial.pod.is_daemon:
            hosts = {resident.node_name for resident in old} & self.nodes
            nodes = [node for node in trial.candidates if node.name in hosts and not trial.passes(node)]
            is_stuck, where = bool(nodes), f"on {abridged((node.name for node in nodes), 3)}"
        else:
            # Pods beyond the wanted number go first, and may leave room.
            nodes = trial.candidates
            is_stuck, where = 0 < len(old) <= self.replicas and not any(map(trial.passes, nodes)), "anywhere"
        if is_stuck and not may_preempt(trial, nodes):
            self.rollout = (
                f"A rolling update could not start: no new pod fits {where} beside the old ones, and none of those "
                "may go first. Set maxUnavailable to 1 or more" + (" and maxSurge to 0" if trial.pod.is_daemon else "")
            )


def _explained(trial: Trial, survey: Survey) -> str:
    counted = ", ".join(sorted(f"{count} {reason}" for reason, count in survey.reasons.items()))
    first, *others = trial.mends(survey)[:3]
    summary = f"0/{sum(map(len, survey.refused.values()))} nodes are available: {counted}"
    return _sentences(summary, f"Mend: {first}", *(f"Or: {mend}" for mend in others))


def _sentences(*parts: str) -> str:
    return " ".join(part if part.endswith((".", "?")) else f"{part}." for part in parts if part)
