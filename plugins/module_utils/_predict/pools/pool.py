"""A pool that can grow, and whether a node that it adds could take a pod."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

from ..._schema.selectors import Requirement, as_requirements, requirement_matches
from ..._wording import nearest
from ..amounts import format_amount, is_extended
from ..model import (
    ARCHITECTURE,
    HOSTNAME,
    OS,
    REGION,
    ZONE,
    NewPod,
    Node,
    Taint,
    hard_spread_constraints,
    node_selector_terms,
    required_terms,
)
from ..rules.taint_toleration import is_passing_condition, tolerates
from ..rules.volume_binding import BETA_REGION, BETA_ZONE, terms_with_zone_key

INSTANCE_TYPE = "node.kubernetes.io/instance-type"
# The cloud gives these labels to every node, whatever its pool says.
WELL_KNOWN_KEYS = (ARCHITECTURE, OS, INSTANCE_TYPE, REGION, ZONE)
ANY_LABEL = "*"
# cluster-autoscaler adds no node for a pod whose priority is lower than this.
AUTOSCALER_LOWEST_PRIORITY = -10

# A provider's list of labels grows, so only a name that is this like a known one is taken for a typo.
_TYPO_CUTOFF = 0.85
_CANONICAL_KEYS = {
    "metadata.name": HOSTNAME,
    "beta.kubernetes.io/arch": ARCHITECTURE,
    "beta.kubernetes.io/os": OS,
    "beta.kubernetes.io/instance-type": INSTANCE_TYPE,
    BETA_REGION: REGION,
    BETA_ZONE: ZONE,
    "topology.ebs.csi.aws.com/zone": ZONE,
    "topology.gke.io/zone": ZONE,
    "topology.disk.csi.azure.com/zone": ZONE,
    "topology.cinder.csi.openstack.org/zone": ZONE,
}
_POSSIBLE_VALUES = {
    ARCHITECTURE: ("amd64", "arm64", "arm", "ppc64le", "s390x"),
    OS: ("linux", "windows"),
    "karpenter.sh/capacity-type": ("on-demand", "spot", "reserved"),
}
# No pod can ask for a new node by name, so this name is one that no real node has.
_NEW_NODE_NAME = "(a new node)"
_IGNORED_TAINTS = (
    "startup-taint.cluster-autoscaler.kubernetes.io/",
    "status-taint.cluster-autoscaler.kubernetes.io/",
    "ignore-taint.cluster-autoscaler.kubernetes.io/",
)


class Pool(NamedTuple):
    """What is known of the nodes that a pool would add.

    A match never proves that a node will come, because stock, cloud quotas and boot failures lie outside the cluster.
    """

    name: str
    # The labels of every new node meet these requirements.
    requirements: Sequence[Requirement] = ()
    taints: Sequence[Taint] = ()
    # This is the most that one node can offer. A resource that is not listed has no known bound.
    allocatable: Mapping[str, int] = {}
    # If this is true, the nodes have no extended resource other than those in `allocatable`.
    lists_devices: bool = False
    # A new node may have these labels, though the pool says nothing about them. A closing `*` matches any ending.
    open_keys: Sequence[str] = WELL_KNOWN_KEYS
    # Such a pool gives a node any label whose key the pod also tolerates as a taint, as GKE does.
    is_made_to_order: bool = False
    # The pool does not grow for a pod whose priority is lower than this.
    lowest_priority: int | None = None
    # Karpenter passes over every pod whose node affinity mentions a node's name.
    ignores_named_nodes: bool = False
    # The provider is known to set these of its open keys. A key that is nearly one of them is a typo.
    known_keys: Sequence[str] = ()

    @property
    def is_described(self) -> bool:
        """Whether enough is known of the pool's labels to tell a typo from a label that it has."""
        return not (self.is_made_to_order or ANY_LABEL in self.open_keys)

    def label_values(self, key: str) -> list[str]:
        """Return the values that the pool names for a label."""
        values = []
        for requirement in self.requirements:
            if requirement["key"] == key and requirement["operator"] == "In":
                values += requirement["values"]
        return values

    def has_labels_for(self, pod: NewPod, also: Sequence[Requirement] = ()) -> bool:
        """Return whether a new node could have the labels that the pod and its volumes ask for, and `also` these."""
        if self.ignores_named_nodes and _mentions_node_name(pod):
            return False
        return any(self.can_meet([*requirements, *also], pod) for requirements in _requirement_alternatives(pod))

    def can_meet(self, requirements: Iterable[Requirement], pod: NewPod) -> bool:
        """Return whether a node that is added for the pod could meet all of these requirements."""
        requirements_by_key = defaultdict(list)
        for requirement in requirements:
            requirements_by_key[_canonical_key(requirement)].append(requirement)
        return all(self._can_meet_for_key(key, wanted, pod) for key, wanted in requirements_by_key.items())

    def untolerated(self, pod: NewPod) -> list[Taint]:
        """Return the taints that keep the pod off a new node."""
        hard_taints = (taint for taint in self.taints if taint.effect != "PreferNoSchedule")
        return [taint for taint in hard_taints if not tolerates(pod.spec["tolerations"], taint)]

    def obstacle(self, pod: NewPod, daemon_requests: Mapping[str, int]) -> str:
        """Say what keeps the pod off a new node that has its labels, apart from taints. It is empty if nothing does."""
        for resource, amount in pod.requests.items():
            most, taken = self._most_on_one_node(resource), daemon_requests.get(resource, 0)
            if most is not None and amount + taken > most and resource not in pod.device_resources:
                by_daemons = f", DaemonSets take {format_amount(resource, taken)}" if amount <= most else ""
                return (
                    f"a new node of pool {self.name} has at most {format_amount(resource, most)} of {resource}"
                    f"{by_daemons}, and the pod requests {format_amount(resource, amount)}"
                )
        if narrowed := self._describe_too_few_values(pod):
            return narrowed
        if self.lowest_priority is not None and pod.priority < self.lowest_priority:
            return f"pool {self.name} does not grow for a pod whose priority is below {self.lowest_priority}"
        return ""

    def _describe_too_few_values(self, pod: NewPod) -> str:
        """Say how the pod leaves Karpenter fewer values of a label than `minValues` wants, or return empty text."""
        flexible = [requirement for requirement in self.requirements if requirement.get("minValues")]
        if not flexible:
            return ""
        problem = ""
        for wanted in (choice for choice in _requirement_alternatives(pod) if self.can_meet(choice, pod)):
            counts = [(entry, _most_values(_canonical_key(entry), [*wanted, *self.requirements])) for entry in flexible]
            short = [(entry, count) for entry, count in counts if count < entry["minValues"]]
            if not short:
                return ""
            entry, count = short[0]
            problem = (
                f"pool {self.name} needs a choice of {entry['minValues']} values of {entry['key']} (minValues), and "
                f"the pod leaves it {count}; allow more of them, or lower minValues"
            )
        return problem

    def _most_on_one_node(self, resource: str) -> int | None:
        if resource in self.allocatable:
            return self.allocatable[resource]
        return 0 if self.lists_devices and is_extended(resource) else None

    def _can_meet_for_key(self, key: str, wanted: list[Requirement], pod: NewPod) -> bool:
        """Return whether some value of one label, or its absence, satisfies both the pod and the pool."""
        stated = [requirement for requirement in self.requirements if _canonical_key(requirement) == key]
        requirements = [{**requirement, "key": key} for requirement in (*wanted, *stated)]
        values: Iterable[str]
        if key == HOSTNAME:
            values = [_NEW_NODE_NAME]
        elif stated:
            values = _values_worth_trying(requirements)
        elif self._is_open(key, pod):
            values = _POSSIBLE_VALUES.get(key) or _values_worth_trying(requirements)
        else:
            values = []
        label_sets = [{}, *({key: value} for value in values)]
        return any(_meets_all(requirements, labels) for labels in label_sets)

    def _is_open(self, key: str, pod: NewPod) -> bool:
        """Return whether a new node may get a label that the pool says nothing about."""
        if self.is_made_to_order and any(toleration.get("key") == key for toleration in pod.spec["tolerations"]):
            return True
        return any(_matches_pattern(key, pattern) for pattern in self.open_keys) and not self.key_meant_by(key)

    def key_meant_by(self, key: str) -> str:
        """Return the provider's label of which this key is a misspelling, or empty text."""
        if key in self.known_keys:
            return ""
        prefix, _slash, name = key.rpartition("/")
        names = [known.removeprefix(f"{prefix}/") for known in self.known_keys if known.startswith(f"{prefix}/")]
        guess = nearest(name, names, _TYPO_CUTOFF)
        return f"{prefix}/{guess}" if guess else ""


def pool_like_node(node: Node, name: str) -> Pool:
    """Return a pool whose new nodes are like an existing node, which is what cluster-autoscaler assumes."""
    labels = {key: value for key, value in node.labels.items() if key != HOSTNAME}
    return Pool(
        name,
        requirements=as_requirements(labels),
        taints=without_ignored_taints(taint for taint in node.taints if not is_passing_condition(taint)),
        allocatable=node.allocatable,
        lists_devices=True,
        open_keys=(),
        lowest_priority=AUTOSCALER_LOWEST_PRIORITY,
    )


def without_ignored_taints(taints: Iterable[Taint]) -> list[Taint]:
    """Return the taints that cluster-autoscaler heeds when it decides whether a new node would help a pod."""
    return [taint for taint in taints if not taint.key.startswith(_IGNORED_TAINTS)]


def _most_values(key: str, requirements: Sequence[Requirement]) -> float:
    """Return how many values of a label meet the requirements at most. It is infinite if none of them lists values."""
    own = [{**requirement, "key": key} for requirement in requirements if _canonical_key(requirement) == key]
    listed = next((requirement["values"] for requirement in own if requirement["operator"] == "In"), None)
    count = math.inf if listed is None else sum(_meets_all(own, {key: value}) for value in set(listed))
    prefix, _slash, name = key.rpartition("/")
    # An instance type has one family, and a family has one category and one generation.
    if name in ("instance-category", "instance-generation"):
        return min(count, _most_values(f"{prefix}/instance-family", requirements))
    if name.startswith(("instance-", "sku-")) and key != INSTANCE_TYPE:
        return min(count, _most_values(INSTANCE_TYPE, requirements))
    return count


def _canonical_key(requirement: Requirement) -> str:
    key: str = requirement["key"]
    return _CANONICAL_KEYS.get(key, key)


def _matches_pattern(key: str, pattern: str) -> bool:
    return key.startswith(pattern[:-1]) if pattern.endswith("*") else key == pattern


def _meets_all(requirements: Sequence[Requirement], labels: dict[str, str]) -> bool:
    return all(requirement_matches(requirement, labels) for requirement in requirements)


def _requirements_of(term: Mapping[str, Any]) -> list[Requirement]:
    return [*(term.get("matchExpressions") or ()), *(term.get("matchFields") or ())]


def _mentions_node_name(pod: NewPod) -> bool:
    terms = node_selector_terms(pod.spec)
    return any(_canonical_key(requirement) == HOSTNAME for term in terms for requirement in _requirements_of(term))


def _requirement_alternatives(pod: NewPod) -> Iterator[list[Requirement]]:
    """Yield lists of requirements. A node suits the pod and its volumes if it meets the whole of any one list."""
    common = as_requirements(pod.spec.get("nodeSelector") or {})
    for rule in (*hard_spread_constraints(pod.spec), *required_terms(pod.spec, "podAffinity")):
        common.append({"key": rule["topologyKey"], "operator": "Exists"})
    # A node must match one term of every volume that has terms, and one term of the pod's node affinity.
    term_lists = [terms for volume in pod.volumes if (terms := terms_with_zone_key(volume, ZONE))]
    term_lists += [
        list(claim.topology_terms) for claim in pod.unbound_claims if claim.topology_terms and not claim.free_volumes
    ]
    if affinity := required_terms(pod.spec, "nodeAffinity"):
        term_lists.append(affinity["nodeSelectorTerms"])
    for chosen_terms in product(*term_lists):
        requirement_lists = [_requirements_of(term) for term in chosen_terms]
        if all(requirement_lists):  # An empty term matches no node.
            yield [*common, *chain.from_iterable(requirement_lists)]


def _values_worth_trying(requirements: Sequence[Requirement]) -> set[str]:
    """Return a few label values, of which one meets all the requirements if any value does.

    They are the values that are named, the numbers just below and above those, and one value that is not named.
    """
    named = {str(value) for requirement in requirements for value in requirement.get("values") or ()}
    numbers = [int(value) for value in named if value.isdecimal()]
    neighbours = {str(number + step) for number in numbers for step in (-1, 1)}
    return named | neighbours | {"(other)"}
