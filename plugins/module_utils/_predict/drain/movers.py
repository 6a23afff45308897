"""Gathers the evicted pods by their controller, and decides how each controller's pods would leave."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from ..._cluster.ownership import has_controller
from ..._cluster.reader import ClusterReader
from ..._findings.departures import Departure, LeavingPod, Method
from ..._findings.finding import Finding
from ..._objects.kinds import dig
from ..._objects.reference import Manifest, ObjectRef
from ..._objects.status import is_ready, stated_max_unavailable
from ..findings.job_fails import job_fails
from ..pod_groups import controller_of, read_controllers
from ..rules.node_unschedulable import CORDON
from ..rules.taint_toleration import tolerates
from ..workload import UpdateLimits, Workload
from .successors import Successors


class Mover:
    """One controller, with those of its pods that must leave. The judgement fills in how they would."""

    def __init__(self, ref: ObjectRef, groups: Sequence[Successors], controller: Manifest | None) -> None:
        self.ref = ref
        self.groups = groups
        # This is None for a bare pod, for a custom resource, and for a controller that cannot be read.
        self.controller = controller
        self.pods = [pod for successors in groups for pod in successors.group.pods]
        # The words say why no successor can start before its old pod goes. They are empty if one can.
        self.why_no_surge = ""
        self.precedence = 0
        self.may_return = False
        # Trying the drain step by step has found these.
        self.findings_on_the_way: list[Finding] = []

    @property
    def surges(self) -> bool:
        """Whether each successor starts before its old pod goes."""
        return not self.why_no_surge

    @property
    def replicas(self) -> int | None:
        """The number of pods that the controller wants, or None if it does not say."""
        return self.controller["spec"].get("replicas") if self.controller else None

    @cached_property
    def limits(self) -> UpdateLimits | None:
        """What the update strategy allows, or None for a controller that has none."""
        if self.controller is None or self.ref.kind not in ("Deployment", "StatefulSet"):
            return None
        if self.ref.kind == "Deployment":
            return Workload(self.controller).update_limits
        return UpdateLimits(surge=0, unavailable=stated_max_unavailable(self.controller["spec"]) or 1)

    @property
    def keeps_running(self) -> bool:
        """Whether the pods are meant to run for good, and their controller makes them again."""
        return has_controller(self.pods[0]) and self.pods[0]["spec"].get("restartPolicy", "Always") == "Always"

    @cached_property
    def job_findings(self) -> list[Finding]:
        """The finding for a Job that the evictions would fail, if this is one."""
        return list(job_fails(self.controller, self.pods)) if self.controller and self.ref.kind == "Job" else []

    @property
    def ignores_cordon(self) -> bool:
        """Whether the successors tolerate a cordon."""
        pods = (successors.pod for successors in self.groups if successors.wanted)
        return any(pod and tolerates(pod.spec["tolerations"], CORDON) for pod in pods)

    def departure(self) -> Departure:
        """Return what the drain needs to know of the judgement."""
        return Departure(
            self.ref,
            self.groups[0].group.workload,
            sorted(map(_leaving_pod, self.pods), key=lambda pod: (pod.node_name, pod.name)),
            Method.WAIT if self.job_findings else Method.SURGE if self.surges else Method.EVICT,
            self._at_once(),
            # With no surge, one pod must go although the strategy allows none. The drain announces that.
            max(self.limits.unavailable, 1) if self.limits else None,
            self.precedence,
            any(successors.has_quota for successors in self.groups),
            self.may_return,
        )

    def _at_once(self) -> int:
        if not self.keeps_running:
            return len(self.pods)
        if self.limits is None or dig(self.controller, "spec", "strategy", "type") == "Recreate":
            return 1
        # One pod stays ready, even where the strategy would let all of them go.
        return self.limits.surge if self.surges else max(1, min(self.limits.unavailable, (self.replicas or 0) - 1))


def movers_of(all_successors: Sequence[Successors], reader: ClusterReader) -> list[Mover]:
    """Return a mover for every controller that has pods among the groups."""
    groups_by_controller = defaultdict(list)
    for successors in all_successors:
        if pods := successors.group.pods:
            groups_by_controller[controller_of(pods[0], successors.group.controller)].append(successors)
    deployments = read_controllers({ref for ref in groups_by_controller if ref.kind == "Deployment"}, reader)
    return [
        Mover(ref, groups, deployments.get(ref) if ref.kind == "Deployment" else groups[0].group.controller)
        for ref, groups in sorted(groups_by_controller.items())
    ]


def _leaving_pod(pod: Manifest) -> LeavingPod:
    return LeavingPod(pod["metadata"].get("uid", ""), pod["metadata"]["name"], pod["spec"]["nodeName"], is_ready(pod))
