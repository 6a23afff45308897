"""A pool that can grow, and whether a node that it adds could take a pod."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from ..._schema.selectors import Requirement, as_requirements, requirement_matches
from ..amounts import is_extended, spelled
from ..model import ARCHITECTURE, HOSTNAME, ZONE, NewPod, Node, Taint, required_terms
from ..rules.taint_toleration import add_tolerations, tolerates
from ..rules.volume_binding import translated_terms

OS, INSTANCE_TYPE, REGION = "kubernetes.io/os", "node.kubernetes.io/instance-type", "topology.kubernetes.io/region"
# The cloud gives these labels to every node, whatever its pool says.
WELL_KNOWN = (ARCHITECTURE, OS, INSTANCE_TYPE, REGION, ZONE)
_OTHER_NAMES = {
    "beta.kubernetes.io/arch": ARCHITECTURE,
    "beta.kubernetes.io/os": OS,
    "beta.kubernetes.io/instance-type": INSTANCE_TYPE,
    "failure-domain.beta.kubernetes.io/region": REGION,
    "failure-domain.beta.kubernetes.io/zone": ZONE,
    "topology.ebs.csi.aws.com/zone": ZONE,
    "topology.gke.io/zone": ZONE,
    "topology.disk.csi.azure.com/zone": ZONE,
    "topology.cinder.csi.openstack.org/zone": ZONE,
}
_ONLY_VALUES = {
    ARCHITECTURE: ("amd64", "arm64", "arm", "ppc64le", "s390x"),
    OS: ("linux", "windows"),
    "karpenter.sh/capacity-type": ("on-demand", "spot", "reserved"),
}
_NEW_NAME = "(a new node)"
# Taints that a new node lacks or soon loses, though an old node of its pool may have them.
_PASSING_TAINTS = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "ToBeDeleted", "DeletionCandidate")
_IGNORED_TAINTS = tuple(f"{word}-taint.cluster-autoscaler.kubernetes.io/" for word in ("startup", "status", "ignore"))
# cluster-autoscaler adds no node for a pod of lower priority than this.
AUTOSCALER_CUTOFF = -10


class Pool(NamedTuple):
    """A match never proves that a node will come: stock, cloud quotas and boot failures lie outside the cluster."""

    name: str
    # What holds for the labels of every new node.
    requirements: Sequence[Requirement] = ()
    taints: Sequence[Taint] = ()
    # The most that one node can offer. A resource that is not listed has no known bound.
    allocatable: Mapping[str, int] = {}
    # Whether `allocatable` lists every extended resource that the nodes have.
    lists_devices: bool = False
    # Labels that the pool says nothing about, but that a new node may have. A closing `*` stands for any rest.
    open_keys: Sequence[str] = WELL_KNOWN
    # Whether it gives a node any label whose key the pod also tolerates as a taint, as GKE does.
    is_made_to_order: bool = False
    lowest_priority: int | None = None
    # Karpenter passes over every pod that speaks of a node's name.
    ignores_named_nodes: bool = False

    @property
    def is_described(self) -> bool:
        return not (self.is_made_to_order or "*" in self.open_keys)

    def label_values(self, key: str) -> list[str]:
        """Those that the pool names for a label."""
        named = (each for each in self.requirements if (each["key"], each["operator"]) == (key, "In"))
        return [value for each in named for value in each["values"]]

    def has_labels_for(self, pod: NewPod) -> bool:
        """Whether a new node could be one that the pod and its volumes ask for."""
        terms = (required_terms(pod.spec, "nodeAffinity") or {}).get("nodeSelectorTerms", ())
        if self.ignores_named_nodes and any(_key(each) == HOSTNAME for term in terms for each in _expressions(term)):
            return False
        return any(self.allows(wishes, pod) for wishes in _alternatives(pod))

    def allows(self, wishes: Iterable[Requirement], pod: NewPod) -> bool:
        by_key = defaultdict(list)
        for wish in wishes:
            by_key[_key(wish)].append(wish)
        return all(self._allows_key(key, each, pod) for key, each in by_key.items())

    def obstacle(self, pod: NewPod) -> str:
        """The fix for what, apart from labels, keeps the pod off a new node. Empty if nothing does."""
        heeded = (taint for taint in self.taints if taint.effect != "PreferNoSchedule")
        if untolerated := [taint for taint in heeded if not tolerates(pod.spec["tolerations"], taint)]:
            return f"{add_tolerations(untolerated)} (pool {self.name})"
        for name, amount in pod.requests.items():
            most = self.allocatable.get(name, 0 if self.lists_devices and is_extended(name) else amount)
            if amount > most and name not in pod.device_resources:
                sizes = f"at most {spelled(name, most)} of {name}, and the pod requests {spelled(name, amount)}"
                return f"a new node of pool {self.name} has {sizes}"
        if self.lowest_priority is not None and pod.priority < self.lowest_priority:
            return f"pool {self.name} does not grow for a pod whose priority is below {self.lowest_priority}"
        return ""

    def _allows_key(self, key: str, wishes: list[Requirement], pod: NewPod) -> bool:
        stated = [each for each in self.requirements if _key(each) == key]
        rules = [{**each, "key": key} for each in (*wishes, *stated)]
        values: Iterable[str] = ()
        if key == HOSTNAME:
            values = [_NEW_NAME]
        elif stated or self._is_open(key, pod):
            values = _ONLY_VALUES[key] if key in _ONLY_VALUES and not stated else _telling_values(rules)
        return any(
            all(requirement_matches(rule, labels) for rule in rules)
            for labels in ({}, *({key: each} for each in values))
        )

    def _is_open(self, key: str, pod: NewPod) -> bool:
        if self.is_made_to_order and any(each.get("key") == key for each in pod.spec["tolerations"]):
            return True
        return any(key.startswith(each[:-1]) if each.endswith("*") else key == each for each in self.open_keys)


def like(node: Node, name: str) -> Pool:
    """A pool whose new nodes are like one that is there, which is what cluster-autoscaler assumes."""
    labels = {key: value for key, value in node.labels.items() if key != HOSTNAME}
    return Pool(
        name,
        as_requirements(labels),
        lasting(taint for taint in node.taints if not taint.key.startswith(_PASSING_TAINTS)),
        node.allocatable,
        lists_devices=True,
        open_keys=(),
        lowest_priority=AUTOSCALER_CUTOFF,
    )


def lasting(taints: Iterable[Taint]) -> list[Taint]:
    return [taint for taint in taints if not taint.key.startswith(_IGNORED_TAINTS)]


def _key(requirement: Requirement) -> str:
    key: str = requirement["key"]
    return HOSTNAME if key == "metadata.name" else _OTHER_NAMES.get(key, key)


def _expressions(term: Mapping[str, Any]) -> list[Requirement]:
    return [*(term.get("matchExpressions") or ()), *(term.get("matchFields") or ())]


def _alternatives(pod: NewPod) -> Iterator[list[Requirement]]:
    """Lists of requirements, of which a node must meet one whole."""
    always = as_requirements(pod.spec.get("nodeSelector") or {})
    spreads = pod.spec.get("topologySpreadConstraints", ())
    hard = [each for each in spreads if each["whenUnsatisfiable"] == "DoNotSchedule"]
    keyed = [*hard, *required_terms(pod.spec, "podAffinity")]
    always += [{"key": each["topologyKey"], "operator": "Exists"} for each in keyed]
    choices = [terms for volume in pod.volumes if (terms := translated_terms(volume, ZONE))]
    if affinity := required_terms(pod.spec, "nodeAffinity"):
        choices.append(affinity["nodeSelectorTerms"])
    for chosen in product(*choices):
        if all(map(_expressions, chosen)):
            yield [*always, *(each for term in chosen for each in _expressions(term))]


def _telling_values(rules: Sequence[Requirement]) -> set[str]:
    """If any value meets all these rules, one of these does: those named, the numbers beside them, and one other."""
    named = {str(value) for rule in rules for value in rule.get("values") or ()}
    return {*named, *(str(int(value) + step) for value in named if value.isdecimal() for step in (-1, 1)), "(other)"}
