"""The node affinity of the volumes that the pod's claims are bound to, and a volume for each claim that has none."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..._objects.kinds import dig
from ..._schema.selectors import requirement_text, selector_matches, term_matches
from ..amounts import format_amount
from ..model import REGION, ZONE, AssumedVolume, Node, Pod, UnboundClaim
from .rule import Reasons, Rule

_Terms = list[dict[str, Any]]


class _InTreePlugin(NamedTuple):
    """A volume plugin that was built into Kubernetes, with the zone label of the CSI driver that has replaced it."""

    name: str
    csi_zone_key: str


_IN_TREE_PLUGINS = {
    "awsElasticBlockStore": _InTreePlugin("kubernetes.io/aws-ebs", "topology.ebs.csi.aws.com/zone"),
    "cinder": _InTreePlugin("kubernetes.io/cinder", "topology.cinder.csi.openstack.org/zone"),
    "gcePersistentDisk": _InTreePlugin("kubernetes.io/gce-pd", "topology.gke.io/zone"),
}
_MIGRATED_PLUGINS = "storage.alpha.kubernetes.io/migrated-plugins"
BETA_ZONE = "failure-domain.beta.kubernetes.io/zone"
BETA_REGION = "failure-domain.beta.kubernetes.io/region"
# The zone label of a volume that is in several zones joins them with this.
ZONE_SEPARATOR = "__"
_OUT_OF_REACH = "node(s) didn't match PersistentVolume's node affinity"
_NO_VOLUME = "node(s) didn't find available persistent volumes to bind"
_NO_ROOM = "node(s) did not have enough free storage"


class _Binding(NamedTuple):
    """The free volumes that a pod's unbound claims would take on a node, or the claim that gets none and why."""

    volumes: tuple[AssumedVolume, ...] = ()
    failed_claim: UnboundClaim | None = None
    reason: str = ""


class VolumeBinding(Rule):
    """Refuses a node that does not match the node affinity of one of the pod's volumes, or can get no volume."""

    def prepare(self) -> bool:
        """Collect the volumes that may be tied to certain nodes. The rule applies if there are any."""
        self._volumes = [volume for volume in self.pod.volumes if volume_terms(volume) or _in_tree_plugin(volume)]
        self._claims = sorted(self.pod.unbound_claims, key=lambda claim: claim.size)
        self._volume_indexes = {claim.name: _positions_by_label(claim.free_volumes) for claim in self._claims}
        return bool(self._volumes or self._claims)

    def reasons(self, node: Node) -> Reasons:
        """Return the reasons if the node cannot reach one of the volumes, or a claim can get none there."""
        reasons = (_OUT_OF_REACH if self._unreachable_volume(node) else "", self._binding_on(node).reason)
        return tuple(filter(None, reasons))

    def reserve(self, replica: Pod, node: Node) -> None:
        """Give the replica the free volumes that its claims take on the node."""
        replica.assumed_volumes = self._binding_on(node).volumes

    def rules_out_new_nodes(self) -> bool:
        """Return whether a claim has neither a provisioner nor a free volume left, since a new node brings none."""
        held = {volume.name for volume in self.cluster.assumed_volumes if not volume.shared_claim}
        return any(
            not claim.provisioner and held.issuperset(volume["metadata"]["name"] for volume in claim.free_volumes)
            for claim in self._claims
        )

    def fix(self, nodes: list[Node]) -> str:
        """Say which nodes are needed by a volume that the first node cannot reach."""
        node = nodes[0]
        volume, binding = self._unreachable_volume(node), self._binding_on(node)
        if binding.failed_claim and not volume:
            return _fix_for_claim(binding.failed_claim, binding.reason, node)
        places, name = _describe_terms(self._terms_on(volume, node)), volume["metadata"]["name"]
        return f"volume {name} needs a node with {places}; let the pod run there, or move the data"

    def _binding_on(self, node: Node) -> _Binding:
        for claim in self._claims:
            if claim.selected_node not in ("", node.name):
                return _Binding(failed_claim=claim, reason=_NO_VOLUME)
        taken: tuple[AssumedVolume, ...] = ()
        for claim in self._claims:
            if volume := None if claim.selected_node else self._free_volume(claim, node, taken):
                taken += (volume,)
            elif not (claim.provisioner and allows_topology(claim, node.labels)):
                return _Binding(failed_claim=claim, reason=_NO_VOLUME)
            elif not _has_room(claim, node):
                return _Binding(failed_claim=claim, reason=_NO_ROOM)
        return _Binding(taken)

    def _free_volume(self, claim: UnboundClaim, node: Node, taken: tuple[AssumedVolume, ...]) -> AssumedVolume | None:
        """Return the smallest free volume within the node's reach. A claim that pods share keeps its first one."""
        assumed = self.cluster.assumed_volumes
        shared_claim = None if claim.is_per_pod else (self.pod.namespace, claim.name)
        own = [volume.name for volume in assumed if shared_claim and volume.shared_claim == shared_claim]
        held = {volume.name for volume in (*assumed, *taken)} if claim.free_volumes else set()
        index = self._volume_indexes[claim.name]
        positions = {position for label in (None, *node.labels.items()) for position in index.get(label, ())}
        for volume in (claim.free_volumes[position] for position in sorted(positions)):
            name, terms = volume["metadata"]["name"], volume_terms(volume)
            is_free = name in own if own else name not in held
            if is_free and (not terms or any(term_matches(term, node.labels, None) for term in terms)):
                return AssumedVolume(name, shared_claim)
        return None

    def _unreachable_volume(self, node: Node) -> Any:
        for volume in self._volumes:
            terms = self._terms_on(volume, node)
            if terms and not any(term_matches(term, node.labels, None) for term in terms):
                return volume
        return None

    def _terms_on(self, volume: dict[str, Any], node: Node) -> _Terms:
        """Return the volume's terms for a node. Where a CSI driver has taken over, its own label tells the zone."""
        plugin = _in_tree_plugin(volume)
        if plugin and self._is_migrated(plugin, node):
            return terms_with_zone_key(volume, plugin.csi_zone_key)
        return volume_terms(volume)

    def _is_migrated(self, plugin: _InTreePlugin, node: Node) -> bool:
        csi_nodes = self.cluster.objects("CSINode")
        if csi_nodes is None:
            self.pod.add_unknown(self.cluster.unknown_about("CSINode", may_help=True))
        migrated_plugins = dig(csi_nodes, node.name, "metadata", "annotations", _MIGRATED_PLUGINS) or ""
        return plugin.name in migrated_plugins.split(",")


def allows_topology(claim: UnboundClaim, labels: dict[str, str]) -> bool:
    """Return whether the claim's class may make a volume for a node with these labels."""
    return not claim.topology_terms or any(term_matches(term, labels, None) for term in claim.topology_terms)


def _positions_by_label(volumes: Sequence[dict[str, Any]]) -> dict[tuple[str, str] | None, list[int]]:
    """File each volume under node labels of which it needs one, or under None, so that no node tries every volume."""
    index: dict[tuple[str, str] | None, list[int]] = defaultdict(list)
    for position, volume in enumerate(volumes):
        for term in volume_terms(volume) or [{}]:
            needed = next((entry for entry in _expressions(term) if entry["operator"] == "In"), None)
            for label in [(needed["key"], value) for value in needed.get("values") or ()] if needed else [None]:
                index[label].append(position)
    return index


def _has_room(claim: UnboundClaim, node: Node) -> bool:
    selectors = claim.room_selectors
    return selectors is None or any(selector_matches(selector, node.labels) for selector in selectors)


def _fix_for_claim(claim: UnboundClaim, reason: str, node: Node) -> str:
    needs = f"claim {claim.name} needs {format_amount('ephemeral-storage', claim.size)} of class {claim.class_name}"
    if claim.selected_node not in ("", node.name):
        return f"the volume of claim {claim.name} is being made on {claim.selected_node}; let the pod run there"
    if reason == _NO_ROOM:
        return f"{needs}, and its driver reports less for {node.name}; ask for less, or add storage"
    if claim.provisioner:
        return f"{needs}, which makes volumes only for {_describe_terms(claim.topology_terms)}; let the pod run there"
    return f"{needs}, and no such volume is free within reach of {node.name}; create one"


def _describe_terms(terms: Sequence[dict[str, Any]]) -> str:
    return " or ".join(",".join(map(requirement_text, _expressions(term))) for term in terms)


def volume_terms(volume: dict[str, Any]) -> _Terms:
    """Return the terms of a PersistentVolume's node affinity."""
    return dig(volume, "spec", "nodeAffinity", "required", "nodeSelectorTerms") or []


def terms_with_zone_key(volume: dict[str, Any], zone_key: str) -> _Terms:
    """Return the volume's terms with its zone stated under another label key, as CSI migration translates them.

    A zone that is only in the volume's labels is added to the terms.
    """
    terms, labels = volume_terms(volume), volume["metadata"].get("labels") or {}
    expressions = [expression for term in terms for expression in _expressions(term)]
    old_zone_key = _zone_key_in_use(expressions, labels)
    new_keys = {BETA_REGION: REGION} if old_zone_key == BETA_ZONE else {}
    added_expressions = []
    if any(expression["key"] == old_zone_key and expression.get("values") for expression in expressions):
        new_keys[old_zone_key] = zone_key
    elif old_zone_key in labels:
        zones = labels[old_zone_key].split(ZONE_SEPARATOR)
        added_expressions = [{"key": zone_key, "operator": "In", "values": zones}]
        terms = terms or [{}]
    return [{**term, "matchExpressions": _with_new_keys(term, new_keys) + added_expressions} for term in terms]


def _zone_key_in_use(expressions: list[dict[str, Any]], labels: dict[str, str]) -> str:
    """Return the key under which a volume states its zone. Its terms count before its labels."""
    for keys in ({expression["key"] for expression in expressions}, labels.keys()):
        for zone_key in (ZONE, BETA_ZONE):
            if zone_key in keys:
                return zone_key
    return ZONE


def _with_new_keys(term: dict[str, Any], new_keys: dict[str, str]) -> list[dict[str, Any]]:
    return [
        {**expression, "key": new_keys.get(expression["key"], expression["key"])} for expression in _expressions(term)
    ]


def _expressions(term: dict[str, Any]) -> list[dict[str, Any]]:
    return term.get("matchExpressions") or []


def _in_tree_plugin(volume: dict[str, Any]) -> _InTreePlugin | None:
    return next((plugin for source, plugin in _IN_TREE_PLUGINS.items() if source in volume.get("spec", ())), None)
