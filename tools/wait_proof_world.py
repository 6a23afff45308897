"""Plays the kubelets, the operator and the deployer for all the cases of the proof that run at one time."""

from __future__ import annotations

import copy
import hashlib
import json
import math
import time
from contextlib import suppress
from dataclasses import dataclass, field

from tools import objects
from tools.kube import Kube, KubeError
from tools.kubelet import Kubelet, Pod, Status, is_ready, pod_statuses
from tools.wait_proof_cases import PARTS, RESOURCE_KIND, RESOURCE_VERSION, SOAK, Case, Manifest

_LATE_FAULTS = {
    "late crash": pod_statuses.crashing,
    "late restart": lambda pod: pod_statuses.running(pod, restarts=1),
    "late eviction": pod_statuses.evicted,
}


@dataclass
class Stage:
    """One running case, and how far its mishap has come."""

    case: Case
    # The pods from before the move. The mishap is off while this is None.
    first_pods: set[str] | None = None
    # When each new pod was about to be started.
    start_times: dict[str, float] = field(default_factory=dict)
    has_struck: bool = False
    # On a busy machine a pod may fail only after its soak, which no wait could have seen.
    has_struck_too_late: bool = False
    # When a late fault has struck, and when the task has said that the victim has rolled out.
    strike_time: float = math.inf
    rolled_out_time: float = -math.inf
    # The template that the operator last gave each part's Deployment.
    deployed: dict[str, Manifest] = field(default_factory=dict)

    def note_line(self, line: str) -> None:
        """Take in a line that the task shows."""
        if f"/{self.case.victim} has rolled out" in line:
            self.rolled_out_time = time.monotonic()

    @property
    def has_recovered_for_a_soak(self) -> bool:
        """Whether a single restart or eviction came so early that the pods have lasted a whole soak since."""
        return self.case.mishap != "late crash" and self.strike_time + SOAK <= self.rolled_out_time


class World(Kubelet):
    """Everything in a cluster that is not the control plane. `stages` holds the running cases by namespace."""

    def __init__(self, kube: Kube) -> None:
        super().__init__(kube, fault=self._strike)
        self.stages: dict[str, Stage] = {}

    def sync(self) -> list[Pod]:
        """Take one turn as the kubelets, and one as the operator."""
        pods = super().sync()
        for resource in self._kube.items(RESOURCE_VERSION, RESOURCE_KIND):
            # A case may end, and delete its objects, at any moment.
            with suppress(KubeError):
                if stage := self.stages.get(resource["metadata"]["namespace"]):
                    self._reconcile(stage, resource, pods)
        return pods

    def _strike(self, pod: Pod) -> Status | None:
        """Let a case's mishap happen once its victim has a new pod."""
        metadata = pod["metadata"]
        stage = self.stages.get(metadata["namespace"])
        if not stage or stage.first_pods is None or stage.has_struck:
            return None
        case = stage.case
        if metadata["uid"] in stage.first_pods or metadata["labels"]["app"] != case.victim:
            return None
        start = stage.start_times.setdefault(metadata["uid"], time.monotonic())
        if case.mishap in ("revert", "partial revert"):
            self._revert(case)
            stage.has_struck = True
        elif case.mishap in _LATE_FAULTS and is_ready(pod) and time.monotonic() > start + case.crash_delay:
            # The strike counts as late until it is known to have been in time.
            stage.has_struck_too_late = True
            self.report(pod, _LATE_FAULTS[case.mishap](pod))
            stage.strike_time = time.monotonic()
            stage.has_struck, stage.has_struck_too_late = True, stage.strike_time > start + SOAK
        return None

    def _revert(self, case: Case) -> None:
        """Put the victim's old pod template back, or only its old containers and labels."""
        victim = case.objects[0]
        is_resource = victim["kind"] == RESOURCE_KIND
        holder = victim["spec"][PARTS[-1]] if is_resource else victim["spec"]
        path = f"/spec/{PARTS[-1]}/template" if is_resource else "/spec/template"
        template = holder["template"]
        values = {path: template}
        if case.mishap == "partial revert":
            values = {
                f"{path}/spec/containers": template["spec"]["containers"],
                f"{path}/metadata": template["metadata"],
            }
        self._kube.patch(victim, [{"op": "replace", "path": place, "value": value} for place, value in values.items()])

    def _reconcile(self, stage: Stage, resource: Manifest, pods: list[Pod]) -> None:
        case, metadata = stage.case, resource["metadata"]
        owner = {"apiVersion": RESOURCE_VERSION, "kind": RESOURCE_KIND, "controller": True}
        owner.update(name=metadata["name"], uid=metadata["uid"])
        for number, part in enumerate(PARTS):
            template = _as_the_operator_takes(case, resource, part)
            template["metadata"]["labels"]["part"] = str(number)
            name = f"{metadata['name']}-{part if case.names_tell_parts else number}"
            if case.makes_bare_pods:
                self._replace_pod(case, name, template, owner, pods)
            elif stage.deployed.get(part) != template:
                self._deploy(case, name, template, owner, exists=part in stage.deployed)
                stage.deployed[part] = template

    def _replace_pod(self, case: Case, prefix: str, template: Manifest, owner: Manifest, pods: list[Pod]) -> None:
        """Delete a part's outdated pod in one turn, and create its successor only in the next."""
        name = f"{prefix}-{hashlib.sha256(json.dumps(template, sort_keys=True).encode()).hexdigest()[:5]}"
        own = [pod for pod in pods if pod["metadata"]["namespace"] == case.namespace]
        own = [pod for pod in own if pod["metadata"]["name"].startswith(f"{prefix}-")]
        for pod in own:
            if pod["metadata"]["name"] != name:
                self._kube.delete(pod)
        if not own:
            metadata = {**template["metadata"], "name": name, "namespace": case.namespace, "ownerReferences": [owner]}
            self._kube.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]})

    def _deploy(self, case: Case, name: str, template: Manifest, owner: Manifest, exists: bool) -> None:
        deployment = objects.workload("Deployment", name, case.namespace)
        if exists:
            self._kube.patch(deployment, [{"op": "replace", "path": "/spec/template", "value": template}])
            return
        deployment["metadata"]["ownerReferences"] = [owner]
        deployment["spec"].update(selector={"matchLabels": template["metadata"]["labels"]}, template=template)
        self._kube.create(deployment)


def _as_the_operator_takes(case: Case, resource: Manifest, part: str) -> Manifest:
    """Return the pod template that the operator makes of a part, with its mishap."""
    first, current = (copy.deepcopy(version["spec"][part]["template"]) for version in (case.objects[0], resource))
    if case.mishap == "idle operator" or (case.mishap == "operator does one part" and part == PARTS[-1]):
        return first
    if case.mishap == "operator does some fields":
        current["spec"]["containers"] = first["spec"]["containers"]
    return current
