"""Nodes and pods, cut down to what placement needs so that a large cluster fits in memory."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Optional

from .._cluster.ownership import owner_name, presumed_owner
from .._schema.shapes import REQUIRED
from .amounts import is_sidecar, node_amounts, pod_requests

ANY_ADDRESS = "0.0.0.0"
HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REGION = "topology.kubernetes.io/region"
ARCHITECTURE = "kubernetes.io/arch"
OS = "kubernetes.io/os"
USUAL_OS = "linux"
# All absent mappings share this one, which saves an allocation for every pod. Nothing may change it.
_EMPTY: dict[str, Any] = {}


class Taint(NamedTuple):
    """A node's taint. As text it is spelled as `kubectl taint` takes it."""

    key: str
    value: str
    effect: str

    def __str__(self) -> str:
        return f"{self.key}={self.value}:{self.effect}" if self.value else f"{self.key}:{self.effect}"


class HostPort(NamedTuple):
    """A port that a pod holds on its node."""

    number: int
    protocol: str
    address: str


class AssumedVolume(NamedTuple):
    """A free PersistentVolume that the scheduler would bind to a claim."""

    name: str
    # This is the claim's namespace and name, if other pods may use the claim too.
    shared_claim: tuple[str, str] | None


class UnboundClaim(NamedTuple):
    """A claim that is bound once its pod has a node: to a free volume, or else to one that a provisioner makes."""

    name: str
    class_name: str
    size: int
    # Every replica has a claim of its own, as a StatefulSet's or an ephemeral volume's pods do.
    is_per_pod: bool
    # These free volumes suit the claim, with the smallest first.
    free_volumes: Sequence[dict[str, Any]] = ()
    # This is empty if nothing makes volumes for the class.
    provisioner: str = ""
    # A volume can be made only for a node that matches one of these terms, if there are any.
    topology_terms: Sequence[dict[str, Any]] = ()
    # These label selectors choose the nodes with room for the volume. None means that the driver does not tell.
    room_selectors: Sequence[dict[str, Any]] | None = None
    # The scheduler has chosen this node already, and a volume is being made there.
    selected_node: str = ""


class Unknown(NamedTuple):
    """Something that the outcome may depend on, and that is not modelled or could not be read."""

    # This text completes the sentence "The outcome depends on ...".
    text: str
    # Most unknowns can only rule out more nodes, so "no node fits" stays certain. One that may help can open a node.
    may_help: bool = False
    # This is the kind whose objects could not be read, if that is why something is unknown.
    unread_kind: str = ""


class RefusedError(Exception):
    """A refusal of a pod by the API server or the scheduler, before any node is considered."""

    def __init__(self, reason: str, fix: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.fix = fix


class Node:
    """A node, with the pods that are on it and the resources that they leave free."""

    __slots__ = ("allocatable", "annotations", "cordoned", "free", "labels", "name", "pods", "soft_taints", "taints")

    def __init__(self, manifest: dict[str, Any]) -> None:
        metadata = manifest["metadata"]
        spec = manifest.get("spec") or _EMPTY
        status = manifest.get("status") or _EMPTY
        self.name: str = metadata["name"]
        self.labels: dict[str, str] = dict(metadata.get("labels") or ())
        if not all(isinstance(value, str) for value in self.labels.values()):
            raise TypeError("a label's value is not text")
        self.cordoned = bool(spec.get("unschedulable"))
        self.annotations: dict[str, str] = metadata.get("annotations") or _EMPTY
        taints = taints_of(spec)
        self.taints = tuple(taint for taint in taints if taint.effect != "PreferNoSchedule")
        self.soft_taints = tuple(taint for taint in taints if taint.effect == "PreferNoSchedule")
        self.allocatable = node_amounts(status.get("allocatable") or status.get("capacity") or _EMPTY)
        self.free = dict(self.allocatable)
        self.pods: set[Pod] = set()

    def without_pods(self) -> Node:
        """Return an empty copy of the node, on which pods can be tried."""
        node = copy.copy(self)
        node.free = dict(self.allocatable)
        node.pods = set()
        return node


class Pod:
    """A pod, with what it holds on its node: resources, host ports and claims."""

    __slots__ = (
        "anti_affinity",
        "assumed_volumes",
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
        # This runs for every pod of the cluster, so it makes as few calls as it can.
        metadata, spec = manifest["metadata"], manifest["spec"]
        self.name: str = metadata["name"]
        self.namespace: str = metadata.get("namespace") or "default"
        self.labels: dict[str, str] = metadata.get("labels") or _EMPTY
        self.terminating = bool(metadata.get("deletionTimestamp"))
        self.node_name: str = spec.get("nodeName", "")
        self.priority: int = spec.get("priority") or 0
        self.requests = pod_requests(spec, manifest.get("status") or _EMPTY)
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
        self.assumed_volumes: tuple[AssumedVolume, ...] = ()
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
        "unbound_claims",
        "unknowns",
        "volumes",
    )

    def __init__(self, manifest: dict[str, Any], is_daemon: bool) -> None:
        super().__init__(manifest)
        self.spec: dict[str, Any] = manifest["spec"]
        self.is_daemon = is_daemon
        # A pod with a nodeName goes straight to the kubelet, so only the kubelet's own checks apply to it.
        self.bypasses_scheduler = bool(self.node_name) and not is_daemon
        # These are the PersistentVolumes to which the pod's claims are bound.
        self.volumes: list[dict[str, Any]] = []
        self.unbound_claims: list[UnboundClaim] = []
        # Only one pod at a time may use an exclusive claim.
        self.exclusive_claims: set[str] = set()
        # Only one node at a time may attach the disk of an attached claim.
        self.attached_claims: set[str] = set()
        # A DeviceClass may serve these extended resources, even on nodes that do not list them.
        self.device_resources: set[str] = set()
        self.unknowns: list[Unknown] = []

    def bound_to(self, node: Node) -> Pod:
        """Return a replica of this pod that is bound to the node."""
        replica = copy.copy(self)
        replica.node_name = node.name
        return replica

    def with_spec(self, **fields: Any) -> NewPod:
        """Return a copy of the pod with other values for fields that decide which nodes it may use."""
        pod = copy.copy(self)
        pod.spec = {**self.spec, **fields}
        pod.requests = pod_requests(pod.spec, _EMPTY)
        pod.unknowns = list(self.unknowns)
        return pod

    def add_unknown(self, unknown: Unknown) -> None:
        """Note something that the pod's placement depends on, unless it is noted already."""
        if unknown not in self.unknowns:
            self.unknowns.append(unknown)


class Replicas(NamedTuple):
    """A new pod, and how many pods like it the workload wants."""

    pod: NewPod
    wanted: int


# The key is an owner's kind and name. The pods that have no owner are under None.
PodsByOwner = dict[Optional[tuple[str, str]], list[Pod]]


def index_by_owner(pods: Iterable[Pod]) -> PodsByOwner:
    """Return the pods indexed by every workload that they may belong to.

    A pod is listed under its own name, under its owner, and under the workload that presumably made that owner.
    """
    index: PodsByOwner = defaultdict(list)
    for pod in pods:
        index["Pod", pod.name].append(pod)
        index[pod.owner].append(pod)
        if pod.owner and (workload := presumed_owner(pod.owner)):
            index[workload].append(pod)
    return index


def taints_of(spec: dict[str, Any]) -> list[Taint]:
    """Return the taints in the spec of a node, or of a template for nodes."""
    return [Taint(taint["key"], taint.get("value") or "", taint["effect"]) for taint in spec.get("taints") or ()]


def required_terms(spec: dict[str, Any], affinity_kind: str) -> Any:
    """Return the required part of a pod's `nodeAffinity`, `podAffinity` or `podAntiAffinity`, or an empty tuple."""
    affinity = spec.get("affinity")
    if not affinity:
        return ()
    return (affinity.get(affinity_kind) or _EMPTY).get(REQUIRED) or ()


def node_selector_terms(spec: dict[str, Any]) -> Any:
    """Return the terms of a pod's required node affinity. A node must match one of them, if there are any."""
    return (required_terms(spec, "nodeAffinity") or _EMPTY).get("nodeSelectorTerms", ())


def pod_affinity_terms(spec: dict[str, Any]) -> list[dict[str, Any]]:
    """Return all of a pod's terms about other pods: affinity and anti-affinity, required and preferred."""
    affinity = spec.get("affinity") or _EMPTY
    terms: list[dict[str, Any]] = []
    for affinity_kind in ("podAffinity", "podAntiAffinity"):
        for entries in (affinity.get(affinity_kind) or _EMPTY).values():
            # A preferred entry wraps its term together with a weight.
            terms += (entry.get("podAffinityTerm", entry) for entry in entries or ())
    return terms


def hard_spread_constraints(spec: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the topology spread constraints that can keep the pod off a node."""
    constraints = spec.get("topologySpreadConstraints", ())
    return [constraint for constraint in constraints if constraint["whenUnsatisfiable"] == "DoNotSchedule"]


def _host_ports(spec: dict[str, Any], containers: Iterable[dict[str, Any]]) -> tuple[HostPort, ...]:
    ports: tuple[HostPort, ...] = ()
    for container in containers:
        for port in container.get("ports") or ():
            number = port.get("hostPort") or (spec.get("hostNetwork") and port.get("containerPort"))
            if number:
                ports += (HostPort(number, port.get("protocol") or "TCP", port.get("hostIP") or ANY_ADDRESS),)
    return ports
