"""The node affinity of the volumes that the pod's claims are bound to."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..._objects.kinds import dig
from ..._schema.selectors import requirement_text, term_matches
from ..model import REGION, ZONE, Node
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


class VolumeBinding(Rule):
    """Refuses a node that does not match the node affinity of one of the pod's volumes."""

    def prepare(self) -> bool:
        """Collect the volumes that may be tied to certain nodes. The rule applies if there are any."""
        self._volumes = [volume for volume in self.pod.volumes if volume_terms(volume) or _in_tree_plugin(volume)]
        return bool(self._volumes)

    def reasons(self, node: Node) -> Reasons:
        """Return the reason if the node cannot reach one of the volumes."""
        return ("node(s) didn't match PersistentVolume's node affinity",) if self._unreachable_volume(node) else ()

    def fix(self, nodes: list[Node]) -> str:
        """Say which nodes are needed by a volume that the first node cannot reach."""
        volume = self._unreachable_volume(nodes[0])
        terms = self._terms_on(volume, nodes[0])
        places = " or ".join(",".join(map(requirement_text, _expressions(term))) for term in terms)
        name = volume["metadata"]["name"]
        return f"volume {name} needs a node with {places}; let the pod run there, or move the data"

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
