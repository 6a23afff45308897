"""Says what would let a pod onto a node. A fix is offered only after the model has shown that the pod then fits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._layers.where import Where
from .._merge.unpin import unpinned
from .._objects.kinds import dig
from .._schema.selectors import Requirement, as_requirements, requirement_matches, requirement_text
from .._schema.shapes import REQUIRED
from .._wording import abridged, counted, nearest_first
from .amounts import format_amount, pod_requests
from .cluster import Cluster
from .model import ARCHITECTURE, OS, USUAL_OS, NewPod, Node, node_selector_terms
from .pools.growth import Pools
from .pools.pool import Pool
from .rules.node_affinity import NodeAffinity, label_keys_like, nodes_have
from .rules.node_name import NodeName
from .rules.node_resources_fit import NodeResourcesFit
from .rules.rule import Rule
from .rules.taint_toleration import TaintToleration, fix_for_taints, is_passing_condition, tolerates
from .scheduler import Scheduler

# A spelling that is this like the user's is surely what was meant, even if the pod needs more than that to run there.
_SURELY_MEANT = 0.8
_MOST_GUESSES = 4


class _Guess(NamedTuple):
    """A requirement that the user may have meant, in place of one that nothing meets."""

    requirement: Requirement
    # This completes the question "did you mean ...".
    text: str
    likeness: float


class Adviser:
    """Finds the fixes for a pod that fits no node."""

    def __init__(self, cluster: Cluster, pools: Pools | None, requested: dict[str, Any], hosts: Sequence[Node]) -> None:
        """Advise on a workload whose pods are on `hosts` today. `requested` is its pod's spec before admission."""
        self._cluster = cluster
        self._pools = pools
        self._requested = requested
        self._hosts = hosts

    def fixes(self, scheduler: Scheduler, nodes: Sequence[Node] | None = None) -> list[str]:
        """Return the fixes, with the likeliest first. `nodes` are the only ones that the pod may go to, if given."""
        pod = scheduler.pod
        if pod.node_name and pod.node_name not in self._cluster.nodes:
            return [NodeName(pod, self._cluster).fix([])]
        asked_for = self._asked_for(pod, nodes)
        of_admission = list(self._blame_admission(pod, nodes))
        if not asked_for and nodes is not None and pod.is_daemon:
            return ["admission narrows the pod's node selector; give the DaemonSet's template the same one"]
        if not asked_for:
            return [*of_admission, *(self._for_pools(pod) or self._for_labels(pod))]
        of_nodes, of_pools = self._for_nodes(scheduler, asked_for), self._for_pools(pod)
        # If no node is what the pod asks for, the pod was probably meant for a pool, so that fix comes first.
        return [*of_admission, *([*of_nodes, *of_pools] if scheduler.candidates else [*of_pools, *of_nodes])]

    def _asked_for(self, pod: NewPod, nodes: Sequence[Node] | None = None) -> list[Node]:
        affinity = NodeAffinity(pod, self._cluster)
        matching = list(filter(affinity.matches, self._cluster.nodes.values() if nodes is None else nodes))
        return [node for node in matching if node.name == pod.node_name] or matching

    def _fits(self, pod: NewPod, nodes: Sequence[Node] | None = None) -> bool:
        scheduler = Scheduler(pod, self._cluster, only=None if nodes is None else list(nodes))
        if any(map(scheduler.passes, scheduler.candidates)):
            return True
        # A pool whose labels are not known matches any pod, and so proves nothing.
        pools = self._pools.matching(pod) if self._pools else []
        return any(pool.is_described for pool in pools) and not scheduler.rules_out_new_nodes()

    def _blame_admission(self, pod: NewPod, nodes: Sequence[Node] | None) -> Iterator[str]:
        """Yield a fix for each field that admission has changed, and with whose requested value the pod would fit."""
        requested, spec = self._requested, pod.spec
        lost = [toleration for toleration in requested["tolerations"] if toleration not in spec["tolerations"]]
        sizes = {key: requested.get(key) for key in ("containers", "initContainers", "resources", "overhead")}
        differences: list[tuple[str, dict[str, Any]]] = []
        if added := spec.get("nodeSelector", {}).items() - requested.get("nodeSelector", {}).items():
            labels = abridged(sorted(f"{key}={value}" for key, value in added), 3)
            differences.append(
                (f"puts {labels} into its node selector", {"nodeSelector": requested.get("nodeSelector", {})})
            )
        if node_selector_terms(spec) != node_selector_terms(requested):
            differences.append(("changes its node affinity", _with_terms(spec, node_selector_terms(requested))))
        if lost:
            differences.append(("takes away a toleration of it", {"tolerations": [*spec["tolerations"], *lost]}))
        if raised := _describe_raised_requests(pod_requests(requested, {}), pod):
            differences.append((f"raises its request for {raised}", sizes))
        for text, fields in differences:
            if self._fits(pod.with_spec(**fields), nodes):
                yield (
                    f"the pod would fit as it is written, but admission {text}; change the LimitRange, RuntimeClass, "
                    "namespace annotation, policy or webhook that does this"
                )

    def _for_nodes(self, scheduler: Scheduler, nodes: list[Node]) -> list[str]:
        """Return a fix for each rule that alone keeps the pod off a node, or else all that the closest node needs."""
        by_rules = scheduler.refusing_rules(nodes)
        sole = {rules[0]: own for rules, own in by_rules.items() if len(rules) == 1}
        order = scheduler.all_rules
        # A node that only a later rule refuses has passed the earlier ones, so it came closer.
        fixes = [fix for rule in reversed(order) if rule in sole if (fix := self._fix_of(rule, sole[rule]))]
        if fixes or not by_rules:
            return fixes
        rules, own = min(by_rules.items(), key=lambda entry: (all(map(_is_unwell, entry[1])), len(entry[0])))
        for rule in rules:
            # Nothing else is worth doing for a pod that is too large for these nodes even when they are empty.
            if isinstance(rule, NodeResourcesFit) and not any(map(rule.could_ever_fit, own)):
                return [rule.fix(own)]
        parts = [rule.fix(own) for rule in reversed(rules)]
        return [", and also ".join(parts)] if parts else []

    def _fix_of(self, rule: Rule, nodes: list[Node]) -> str:
        if not isinstance(rule, TaintToleration):
            return rule.fix(nodes)
        # The template has the toleration already where admission takes it away.
        tolerations = self._requested["tolerations"]
        nodes = [node for node in nodes if not all(tolerates(tolerations, taint) for taint in rule.untolerated(node))]
        alike = [node for node in nodes if not self._foreign_platform([node])]
        if alike or not nodes:
            return rule.fix(alike) if alike else ""
        is_chosen = rule.pod.spec.get("nodeSelector") or node_selector_terms(rule.pod.spec)
        return f"{rule.fix(nodes)}, if its images run on {self._foreign_platform(nodes)}" if is_chosen else ""

    def _foreign_platform(self, nodes: Sequence[Node]) -> str:
        """Return the nodes' operating system or architecture, if the pods run on another one today."""
        for key in (OS, ARCHITECTURE):
            in_use = {node.labels[key] for node in self._hosts if key in node.labels}
            if key == OS and not in_use:
                in_use = {dig(self._requested, "os", "name") or dig(self._requested, "nodeSelector", OS) or USUAL_OS}
            offered = {node.labels.get(key) for node in nodes}
            if in_use and offered and None not in offered and in_use.isdisjoint(offered):
                return " or ".join(sorted(map(str, offered)))
        return ""

    def _for_pools(self, pod: NewPod) -> list[str]:
        """Return at most one change that would let a pool take the pod. A toleration that is enough comes first."""
        if self._pools is None or pod.node_name:
            return []
        obstacles = []
        for pool in (pool for pool in self._pools.all if pool.has_labels_for(pod)):
            if obstacle := self._pools.obstacle(pool, pod):
                obstacles.append(obstacle)
            elif taints := pool.untolerated(pod):
                return [f"{fix_for_taints(taints)} (pool {pool.name})"]
        return obstacles[:1]

    def _for_labels(self, pod: NewPod) -> list[str]:
        """Explain why no node has the labels that the pod asks for, and correct a typo if that lets the pod fit."""
        unmet = next((entry for entry in _requirements_of(pod.spec) if not self._is_met(entry, pod)), None)
        if unmet is None:
            return [NodeAffinity(pod, self._cluster).fix([]) + self._way_to_unpin(pod)] if self._cluster.nodes else []
        node_labels = [node.labels for node in self._cluster.nodes.values()]
        places = ("other " if self._cluster.removed_nodes else "") + (
            "node or pool" if self._described_pools() else "node"
        )
        fault = f"no {places} has {requirement_text(unmet)}"
        if unmet not in _requirements_of(self._requested):
            return [f"{fault}, which admission adds to the pod"]
        guesses = self._guesses(unmet, pod)[:_MOST_GUESSES]
        sure_guesses = [guess for guess in guesses if guess.likeness >= max(_SURELY_MEANT, guesses[0].likeness)]
        for guess in sure_guesses or guesses:
            corrected = _corrected(pod, unmet, guess.requirement)
            if self._fits(corrected) and not self._foreign_platform(self._asked_for(corrected)):
                return [f"{fault}; did you mean {guess.text}?"]
        if sure_guesses and (rest := self._rest(pod, unmet, sure_guesses[0])):
            return [f"{fault}; did you mean {sure_guesses[0].text}? {rest}"]
        return [f"{fault}; {nodes_have(unmet['key'], node_labels)}"]

    def _way_to_unpin(self, pod: NewPod) -> str:
        """Offer to drop the fewest keys that hold the pods on today's nodes, if the pod then fits."""
        requirements = _requirements_of(pod.spec)
        met_today = [
            entry for entry in requirements if all(requirement_matches(entry, node.labels) for node in self._hosts)
        ]
        new_keys = {entry["key"] for entry in requirements if entry not in met_today}
        choices = {
            tuple(sorted({entry["key"] for entry in met_today if not requirement_matches(entry, node.labels)}))
            for node in (self._cluster.nodes.values() if self._hosts else ())
        }
        for keys in sorted(choices, key=lambda keys: (len(keys), keys))[: _MOST_GUESSES + 1]:
            if keys and new_keys.isdisjoint(keys) and self._fits(_unpinned(pod, keys)):
                return f"; to move it, add `unpin: [{', '.join(keys)}]` to the settings"
        return ""

    def _rest(self, pod: NewPod, unmet: Requirement, guess: _Guess) -> str:
        """Say what else the pod needs once its typo is corrected."""
        pod = _corrected(pod, unmet, guess.requirement)
        nodes = self._asked_for(pod)
        if self._fits(pod):
            return f"Its images must then run on {self._foreign_platform(nodes)}"
        requested = _corrected_spec(self._requested, unmet, guess.requirement)
        fixes = Adviser(self._cluster, self._pools, requested, self._hosts).fixes(Scheduler(pod, self._cluster))
        return f"That is not enough: {fixes[0]}" if fixes else ""

    def _described_pools(self) -> list[Pool]:
        return [pool for pool in self._pools.all if pool.is_described] if self._pools else []

    def _is_met(self, requirement: Requirement, pod: NewPod) -> bool:
        """Return whether some node meets the requirement, or a node of a known pool could."""
        is_on_a_node = any(requirement_matches(requirement, node.labels) for node in self._cluster.nodes.values())
        return is_on_a_node or any(pool.can_meet([requirement], pod) for pool in self._described_pools())

    def _guesses(self, unmet: Requirement, pod: NewPod) -> list[_Guess]:
        """Return what may have been meant, with the nearest spelling first: another value, or else another key."""
        key, pools = unmet["key"], self._described_pools()
        node_labels = [node.labels for node in self._cluster.nodes.values()]
        places = {value: f"pool {pool.name}" for pool in pools for value in pool.label_values(key)}
        counts = Counter(labels[key] for labels in node_labels if key in labels)
        places.update((value, counted(count, "node")) for value, count in counts.items())
        guesses = []
        is_key_known = places or any(entry["key"] == key for pool in pools for entry in pool.requirements)
        if not is_key_known:
            places = {entry["key"]: f"pool {pool.name}" for pool in pools for entry in pool.requirements}
            places.update((meant, f"pool {pool.name}") for pool in pools if (meant := pool.key_meant_by(key)))
            counts = Counter(node_key for labels in node_labels for node_key in labels)
            places.update((node_key, counted(count, "node")) for node_key, count in counts.items())
            for guess, likeness in label_keys_like(key, places):
                guesses.append(_Guess({**unmet, "key": guess}, f"the label {guess} ({places[guess]})", likeness))
        elif unmet["operator"] == "In":
            for value in unmet.get("values", ())[:5]:
                for guess, likeness in nearest_first(value, places):
                    guesses.append(_Guess({**unmet, "values": [guess]}, f"{guess} ({places[guess]})", likeness))
        # A pool may name a value that its other requirements rule out.
        guesses = [
            guess for guess in guesses if guess.requirement["key"] != key or self._is_met(guess.requirement, pod)
        ]
        return sorted(guesses, key=lambda guess: -guess.likeness)


def _is_unwell(node: Node) -> bool:
    return any(map(is_passing_condition, node.taints))


def _describe_raised_requests(requested: dict[str, int], pod: NewPod) -> str:
    return " and ".join(
        f"{resource} from {format_amount(resource, requested.get(resource, 0))} to {format_amount(resource, amount)}"
        for resource, amount in pod.requests.items()
        if amount > requested.get(resource, 0)
    )


def _requirements_of(spec: dict[str, Any]) -> list[Requirement]:
    of_terms = (requirement for term in node_selector_terms(spec) for requirement in term.get("matchExpressions", ()))
    return [*as_requirements(spec.get("nodeSelector") or {}), *of_terms]


def _with_terms(spec: dict[str, Any], terms: Sequence[Any]) -> dict[str, Any]:
    """Return the field that gives a pod these terms of required node affinity."""
    node_affinity = {REQUIRED: {"nodeSelectorTerms": terms}} if terms else {}
    return {"affinity": {**(spec.get("affinity") or {}), "nodeAffinity": node_affinity}}


def _unpinned(pod: NewPod, keys: Sequence[str]) -> NewPod:
    spec = unpinned(pod.spec, keys, Where("the pod"))
    return pod.with_spec(nodeSelector=spec.get("nodeSelector") or {}, affinity=spec.get("affinity") or {})


def _corrected(pod: NewPod, wrong: Requirement, right: Requirement) -> NewPod:
    return pod.with_spec(**_corrected_spec(pod.spec, wrong, right))


def _corrected_spec(spec: dict[str, Any], wrong: Requirement, right: Requirement) -> dict[str, Any]:
    def corrected(requirements: Sequence[Requirement]) -> list[Requirement]:
        return [right if requirement == wrong else requirement for requirement in requirements]

    selector = {
        entry["key"]: entry["values"][0] for entry in corrected(as_requirements(spec.get("nodeSelector") or {}))
    }
    terms = [
        {**term, "matchExpressions": corrected(term.get("matchExpressions", ()))} for term in node_selector_terms(spec)
    ]
    return {**spec, "nodeSelector": selector, **_with_terms(spec, terms)}
