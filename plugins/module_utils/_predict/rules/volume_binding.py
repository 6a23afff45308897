"""The node affinity of the volumes that the pod's claims are bound to."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..._objects.kinds import dig
from ..._schema.selectors import requirement_text, term_matches
from ..model import ZONE, Node
from .rule import Reasons, Rule

Terms = list[dict[str, Any]]


class _Driver(NamedTuple):
    plugin: str
    zone_key: str


# On a node where a CSI driver has taken over from an in-tree plugin, the driver's own label tells the zone.
_DRIVERS = {
    "awsElasticBlockStore": _Driver("kubernetes.io/aws-ebs", "topology.ebs.csi.aws.com/zone"),
    "cinder": _Driver("kubernetes.io/cinder", "topology.cinder.csi.openstack.org/zone"),
    "gcePersistentDisk": _Driver("kubernetes.io/gce-pd", "topology.gke.io/zone"),
}
_MIGRATED = "storage.alpha.kubernetes.io/migrated-plugins"
_BETA_ZONE, _BETA_REGION = (f"failure-domain.beta.kubernetes.io/{name}" for name in ("zone", "region"))


class VolumeBinding(Rule):
    def prepare(self) -> bool:
        self._volumes = [volume for volume in self.pod.volumes if affinity_terms(volume) or _in_tree(volume)]
        return bool(self._volumes)

    def reasons(self, node: Node) -> Reasons:
        return ("node(s) didn't match PersistentVolume's node affinity",) if self._out_of_reach(node) else ()

    def fix(self, nodes: list[Node]) -> str:
        volume = self._out_of_reach(nodes[0])
        places = (
            ",".join(map(requirement_text, term.get("matchExpressions") or ()))
            for term in self._terms(volume, nodes[0])
        )
        name = volume["metadata"]["name"]
        return f"volume {name} needs a node with {' or '.join(places)}; let the pod run there, or move the data"

    def _out_of_reach(self, node: Node) -> Any:
        for volume in self._volumes:
            terms = self._terms(volume, node)
            if terms and not any(term_matches(term, node.labels, None) for term in terms):
                return volume
        return None

    def _terms(self, volume: dict[str, Any], node: Node) -> Terms:
        if driver := _in_tree(volume):
            csi_nodes = self.cluster.objects("CSINode")
            if csi_nodes is None and (unknown := self.cluster.unknown_kind("CSINode", True)) not in self.pod.unknowns:
                self.pod.unknowns.append(unknown)
            if driver.plugin in (dig(csi_nodes, node.name, "metadata", "annotations", _MIGRATED) or "").split(","):
                return translated_terms(volume, driver.zone_key)
        return affinity_terms(volume)


def affinity_terms(volume: dict[str, Any]) -> Terms:
    return dig(volume, "spec", "nodeAffinity", "required", "nodeSelectorTerms") or []


def translated_terms(volume: dict[str, Any], zone_key: str) -> Terms:
    """The volume's affinity with its zone, which may be only in its labels, under another label key."""
    terms, labels = affinity_terms(volume), volume["metadata"].get("labels") or {}
    expressions = [each for term in terms for each in term.get("matchExpressions") or ()]
    used = {each["key"] for each in expressions}
    old_key = next((key for keys in (used, labels) for key in (ZONE, _BETA_ZONE) if key in keys), ZONE)
    renamed = {_BETA_REGION: "topology.kubernetes.io/region"} if old_key == _BETA_ZONE else {}
    added = []
    if any(each["key"] == old_key and each.get("values") for each in expressions):
        renamed[old_key] = zone_key
    elif old_key in labels:
        added = [{"key": zone_key, "operator": "In", "values": labels[old_key].split("__")}]
    return [
        {
            **term,
            "matchExpressions": [
                {**each, "key": renamed.get(each["key"], each["key"])} for each in term.get("matchExpressions") or ()
            ]
            + added,
        }
        for term in terms or ([{}] if added else [])
    ]


def _in_tree(volume: dict[str, Any]) -> _Driver | None:
    return next((driver for source, driver in _DRIVERS.items() if source in volume.get("spec", ())), None)
