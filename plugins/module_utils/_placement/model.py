"""Nodes and pods, cut down to what placement needs so that a large cluster fits in memory."""

from __future__ import annotations

import copy
from typing import Any, NamedTuple

from .amounts import is_sidecar, node_amounts, pod_requests
from .manifest import REQUIRED

ANY_ADDRESS = "0.0.0.0"
_NOTHING: dict[str, Any] = {}


class Taint(NamedTuple):
    key: str
    value: str
    effect: str


class Unknown(NamedTuple):
    """Something that the outcome may hang on, and that is not modelled or could not be read."""

    text: str
    # Most unknowns can only rule out more nodes, so they leave "no node fits" certain.
    may_help: bool = False
    is_unread: bool = False


class RefusedError(Exception):
    """The pod is turned away before any node is looked at."""

    def __init__(self, reason: str, fix: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.fix = fix


class Node:
    __slots__ = ("allocatable", "cordoned", "free", "labels", "name", "pods", "taints")

    def __init__(self, manifest: dict[str, Any]) -> None:
        spec, status = manifest.get("spec") or _NOTHING, manifest.get("status") or _NOTHING
        self.name: str = manifest["metadata"]["name"]
        self.labels: dict[str, str] = dict(manifest["metadata"].get("labels") or ())
        if not all(isinstance(value, str) for value in self.labels.values()):
            raise TypeError("a label's value is not text")
        self.cordoned = bool(spec.get("unschedulable"))
        self.taints = tuple(
            Taint(taint["key"], taint.get("value") or "", taint["effect"])
            for taint in spec.get("taints") or ()
            if taint["effect"] != "PreferNoSchedule"
        )
        self.allocatable = node_amounts(status.get("allocatable") or status.get("capacity") or _NOTHING)
        self.free = dict(self.allocatable)
        self.pods: set[Pod] = set()


class Pod:
    """A pod that holds a place on a node."""

    __slots__ = (
        "anti_affinity",
        "claims",
        "labels",
        "name",
        "namespace",
        "node_name",
        "owner",
        "ports",
        "priority",
        "requests",
        "terminating",
    )

    def __init__(self, manifest: dict[str, Any]) -> None:
        # This runs for every pod of the cluster, hence the plain loops.
        metadata, spec = manifest["metadata"], manifest["spec"]
        self.name: str = metadata["name"]
        self.namespace: str = metadata.get("namespace") or "default"
        self.labels: dict[str, str] = metadata.get("labels") or _NOTHING
        self.terminating = bool(metadata.get("deletionTimestamp"))
        self.node_name: str = spec.get("nodeName", "")
        self.priority: int = spec.get("priority") or 0
        self.requests = pod_requests(spec, manifest.get("status") or _NOTHING)
        self.ports = _host_ports(spec)
        self.anti_affinity = required_terms(spec, "podAntiAffinity")
        self.claims: tuple[str, ...] = ()
        for volume in spec.get("volumes") or ():
            if "persistentVolumeClaim" in volume:
                self.claims += (volume["persistentVolumeClaim"]["claimName"],)
            elif "ephemeral" in volume:
                self.claims += (f"{self.name}-{volume.get('name')}",)
        self.owner: tuple[str, str] | None = None
        for reference in metadata.get("ownerReferences") or ():
            if reference.get("controller") or self.owner is None:
                self.owner = (reference["kind"], reference["name"])


class NewPod(Pod):
    """A pod that is yet to be placed, as admission would leave it."""

    __slots__ = ("bypasses_scheduler", "exclusive_claims", "is_daemon", "spec", "unknowns", "volumes")

    def __init__(self, manifest: dict[str, Any], is_daemon: bool) -> None:
        super().__init__(manifest)
        self.spec: dict[str, Any] = manifest["spec"]
        self.is_daemon = is_daemon
        # With a nodeName, only the kubelet's own checks apply.
        self.bypasses_scheduler = bool(self.node_name) and not is_daemon
        self.volumes: list[dict[str, Any]] = []
        self.exclusive_claims: set[str] = set()
        self.unknowns: list[Unknown] = []

    def on(self, node: Node) -> Pod:
        """A replica of this pod, bound to the node."""
        replica = copy.copy(self)
        replica.node_name = node.name
        return replica


def holds_a_place(pod: dict[str, Any]) -> bool:
    is_finished = (pod.get("status") or _NOTHING).get("phase") in ("Succeeded", "Failed")
    return bool(pod["spec"].get("nodeName")) and not is_finished


def required_terms(spec: dict[str, Any], kind: str) -> Any:
    affinity = spec.get("affinity")
    return ((affinity.get(kind) or _NOTHING).get(REQUIRED) or ()) if affinity else ()


def _host_ports(spec: dict[str, Any]) -> tuple[tuple[int, str, str], ...]:
    containers = spec["containers"]
    if spec.get("initContainers"):
        containers = [*containers, *filter(is_sidecar, spec["initContainers"])]
    ports: tuple[tuple[int, str, str], ...] = ()
    for container in containers:
        for port in container.get("ports") or ():
            if number := port.get("hostPort") or (spec.get("hostNetwork") and port.get("containerPort")):
                ports += ((number, port.get("protocol") or "TCP", port.get("hostIP") or ANY_ADDRESS),)
    return ports
