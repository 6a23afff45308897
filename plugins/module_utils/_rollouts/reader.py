"""The rollouts of a run at one moment. Each kind is listed once for each namespace, however many objects there are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from .._cluster.reader import ClusterReader
from .._objects.kinds import dig, is_workload
from .._objects.reference import Manifest, ObjectRef
from .._objects.status import is_observed, is_terminating, may_keep_old_pods, may_wait_for_unready_pod
from .._predict.pool_labels import pool_of
from .._sources.context import Context
from .operators import DueWorkload, awaited_of_operator, workloads_behind
from .pods import Pods
from .progress import Progress, progress_of, why_old_pods_stay
from .stuck import StuckPod, stuck_pods
from .troubles import Trouble, gravest


class Awaited(NamedTuple):
    ref: ObjectRef
    api_version: str
    may_grow: bool = False  # The preflight counted on a pool that has yet to get nodes.
    is_new: bool = False
    due: Sequence[DueWorkload] = ()


class OldPods(NamedTuple):
    stuck: Sequence[StuckPod] = ()
    staying: str = ""  # Which others keep an earlier template, and why.


class RolloutReader:
    def __init__(self, reader: ClusterReader) -> None:
        self.context = Context(reader)
        self._pods = Pods(self.context)

    def progress(self, awaited: Awaited) -> Progress:
        stored = self._get(awaited)
        if stored is None:
            return Progress("it was deleted", Trouble("it was deleted during its rollout", 0))
        if is_workload(stored):
            return progress_of(stored, self._pods, awaited.may_grow)
        workloads = workloads_behind(stored, self.context)
        parts = {ref: progress_of(each, self._pods, awaited.may_grow) for ref, each in workloads.items()}
        stuck = [pod for each in parts.values() for pod in each.stuck]
        # Until the operator has acted, a workload's trouble is that of the settings before.
        if late := awaited_of_operator(stored, list(awaited.due), workloads, self.context):
            return Progress(late, stuck=stuck)
        if not parts:
            unknown = "it has no workload that could be found, so no rollout was awaited"
            return Progress("its operator has made no workload yet") if awaited.is_new else Progress(staying=unknown)
        troubles = {
            each.trouble._replace(text=f"{ref}: {each.trouble.text}"): each
            for ref, each in parts.items()
            if each.trouble
        }
        trouble = gravest(list(troubles))
        return Progress(
            "; ".join(f"{ref}: {each.awaited}" for ref, each in parts.items() if each.awaited),
            trouble,
            bool(trouble and troubles[trouble].is_refusal),
            "; ".join(f"{ref}: {each.staying}" for ref, each in parts.items() if each.staying),
            stuck,
        )

    def pods(self, awaited: Awaited) -> list[Manifest] | None:
        found = [self._pods.of(each) for each in self._workloads(awaited)]
        return None if None in found else [pod for pods in found for pod in pods or ()]

    def pods_by_pool(self, awaited: Awaited) -> dict[str, int] | None:
        """A node that no label puts in a pool stands for itself. None if the pods cannot be read."""
        pods = self.pods(awaited)
        nodes = [pod["spec"].get("nodeName") for pod in pods or () if not is_terminating(pod)]
        places = Counter(self._pools.get(node) or f"node {node}" if node else "no node" for node in nodes)
        return None if pods is None else dict(places.most_common())

    def old_pods(self, awaited: Awaited) -> OldPods | None:
        """None until a StatefulSet's controller has seen the last write."""
        suspects = {ObjectRef.of(each): each for each in self._workloads(awaited) if may_keep_old_pods(each)}
        if not all(map(is_observed, filter(may_wait_for_unready_pod, suspects.values()))):
            return None
        reasons = {ref: why_old_pods_stay(each, self._pods) for ref, each in suspects.items()}
        return OldPods(
            [pod for each in suspects.values() for pod in stuck_pods(each, self._pods.ownership)],
            "; ".join(why if ref == awaited.ref else f"{ref}: {why}" for ref, why in reasons.items() if why),
        )

    def _workloads(self, awaited: Awaited) -> list[Manifest]:
        stored = self._get(awaited)
        if stored is None:
            return []
        return [stored] if is_workload(stored) else list(workloads_behind(stored, self.context).values())

    def _get(self, awaited: Awaited) -> Manifest | None:
        return self.context.reader.get_by_listing(awaited.ref, awaited.api_version)

    @cached_property
    def _pools(self) -> dict[str, str | None]:
        nodes = self.context.items("v1", "Node", None)
        return {node["metadata"]["name"]: pool_of(dig(node, "metadata", "labels") or {}) for node in nodes}
