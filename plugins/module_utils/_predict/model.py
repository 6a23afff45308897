"""Nodes and pods, cut down to what placement needs so that a large cluster fits in memory."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple, Optional

from .._cluster.ownership import owner_name, presumed_owner
from .._schema.shapes import REQUIRED
from .amounts import is_sidecar, node_amounts, pod_requests

ANY_ADDRESS = "0.0.0.0"
HOSTNAME, ZONE, ARCHITECTURE = "kubernetes.io/hostname", "topology.kubernetes.io/zone", "kubernetes.io/arch"
_NOTHING: dict[str, Any] = {}


class Taint(NamedTuple):
    key: str
    value: str
    effect: str

    def __str__(self) -> str:
        return f"{self.key}={self.value}:{self.effect}" if self.value else f"{self.key}:{self.effect}"


class HostPort(NamedTuple):
    number: int
    protocol: str
    address: str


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
    __slots__ = ("allocatable", "annotations", "cordoned", "free", "labels", "name", "pods", "soft_taints", "taints")

    def __init__(self, manifest: dict[str, Any]) -> None:
        spec, status = manifest.get("spec") or _NOTHING, manifest.get("status") or _NOTHING
        self.name: str = manifest["metadata"]["name"]
        self.labels: dict[str, str] = dict(manifest["metadata"].get("labels") or ())
        if not all(isinstance(value, str) for value in self.labels.values()):
            raise TypeError("a label's value is not text")
        self.cordoned = bool(spec.get("unschedulable"))
        self.annotations: dict[str, str] = manifest["metadata"].get("annotations") or _NOTHING
        taints = taints_of(spec)
        self.taints = tuple(taint for taint in taints if taint.effect != "PreferNoSchedule")
        self.soft_taints = tuple(taint for taint in taints if taint.effect == "PreferNoSchedule")
        self.allocatable = node_amounts(status.get("allocatable") or status.get("capacity") or _NOTHING)
        self.free = dict(self.allocatable)
        self.pods: set[Pod] = set()

    def without_pods(self) -> Node:
        """Return an empty copy of the node, on which pods can be tried."""
        node = copy.copy(self)
        node.free, node.pods = dict(self.allocatable), set()
        return node


class Pod:
    """A pod that holds a place on a node."""

    __slots__ = (
        "anti_affinity",
        "claims",
        "labels",
        "manifest",
        "name",
        "namespace",
        "node_name",
        "owner",
        "ports",
        "priority",
        "requests",
        "sidecar_ports",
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
        self.ports = _host_ports(spec, spec["containers"])
        init_containers = spec.get("initContainers")
        self.sidecar_ports = _host_ports(spec, filter(is_sidecar, init_containers)) if init_containers else ()
        self.anti_affinity = required_terms(spec, "podAntiAffinity")
        self.claims: tuple[str, ...] = ()
        for volume in spec.get("volumes") or ():
            if "persistentVolumeClaim" in volume:
                self.claims += (volume["persistentVolumeClaim"]["claimName"],)
            elif "ephemeral" in volume:
                self.claims += (f"{self.name}-{volume.get('name')}",)
        self.owner = owner_name(manifest)
        # Only the few pods that a caller needs whole keep their manifest.
        self.manifest: dict[str, Any] | None = None


class NewPod(Pod):
    """A pod that is yet to be placed, as admission would leave it."""

    __slots__ = (
        "attached_claims",
        "bypasses_scheduler",
        "device_resources",
        "exclusive_claims",
        "is_daemon",
        "spec",
        "unknowns",
        "volumes",
    )

    def __init__(self, manifest: dict[str, Any], is_daemon: bool) -> None:
        super().__init__(manifest)
        self.spec: dict[str, Any] = manifest["spec"]
        self.is_daemon = is_daemon
        # With a nodeName, only the kubelet's own checks apply.
        self.bypasses_scheduler = bool(self.node_name) and not is_daemon
        self.volumes: list[dict[str, Any]] = []
        # Claims that only one pod may use, and those whose disk only one node may attach.
        self.exclusive_claims: set[str] = set()
        self.attached_claims: set[str] = set()
        # Extended resources that a DeviceClass serves on the nodes that do not offer them.
        self.device_resources: set[str] = set()
        self.unknowns: list[Unknown] = []

    def on(self, node: Node) -> Pod:
        """A replica of this pod, bound to the node."""
        replica = copy.copy(self)
        replica.node_name = node.name
        return replica


class Replicas(NamedTuple):
    pod: NewPod
    wanted: int


ByOwner = dict[Optional[tuple[str, str]], list[Pod]]  # By kind and name.


def index_by_owner(pods: Iterable[Pod]) -> ByOwner:
    index: ByOwner = defaultdict(list)
    for pod in pods:
        index["Pod", pod.name].append(pod)
        index[pod.owner].append(pod)
        if pod.owner and (workload := presumed_owner(pod.owner)):
            index[workload].append(pod)
    return index


def taints_of(spec: dict[str, Any]) -> list[Taint]:
    return [Taint(each["key"], each.get("value") or "", each["effect"]) for each in spec.get("taints") or ()]


def required_terms(spec: dict[str, Any], kind: str) -> Any:
    affinity = spec.get("affinity")
    return ((affinity.get(kind) or _NOTHING).get(REQUIRED) or ()) if affinity else ()


def pod_affinity_terms(spec: dict[str, Any]) -> list[dict[str, Any]]:
    """Every term about other pods: for or against, required or preferred."""
    rules = [(spec.get("affinity") or _NOTHING).get(kind) or _NOTHING for kind in ("podAffinity", "podAntiAffinity")]
    return [term.get("podAffinityTerm", term) for rule in rules for terms in rule.values() for term in terms or ()]


def _host_ports(spec: dict[str, Any], containers: Iterable[dict[str, Any]]) -> tuple[HostPort, ...]:
    ports: tuple[HostPort, ...] = ()
    for container in containers:
        for port in container.get("ports") or ():
            if number := port.get("hostPort") or (spec.get("hostNetwork") and port.get("containerPort")):
                ports += (HostPort(number, port.get("protocol") or "TCP", port.get("hostIP") or ANY_ADDRESS),)
    return ports
