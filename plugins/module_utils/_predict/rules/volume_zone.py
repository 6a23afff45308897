"""The zone and region labels of the volumes that the pod's claims are bound to."""

from __future__ import annotations

from ..._objects.kinds import dig
from ..model import Node
from .rule import Reasons, Rule

# Each label that the scheduler heeds, with its present-day spelling.
_LABELS = {
    f"{prefix}.kubernetes.io/{name}": f"topology.kubernetes.io/{name}"
    for prefix in ("failure-domain.beta", "topology")
    for name in ("zone", "region")
}


class VolumeZone(Rule):
    def prepare(self) -> bool:
        self._places = [
            (volume["metadata"]["name"], key, value.split("__"))
            for volume in self.pod.volumes
            for key, value in (dig(volume, "metadata", "labels") or {}).items()
            if key in _LABELS and all(value.split("__"))
        ]
        return bool(self._places) and not self.pod.bypasses_scheduler

    def reasons(self, node: Node) -> Reasons:
        return ("node(s) had no available volume zone",) if self._elsewhere(node) else ()

    def fix(self, nodes: list[Node]) -> str:
        name, _key, places = self._elsewhere(nodes[0])[0]
        return f"volume {name} is in {' and '.join(places)}; let the pod run there, or move the data"

    def _elsewhere(self, node: Node) -> list[tuple[str, str, list[str]]]:
        labels = node.labels
        if labels.keys().isdisjoint(_LABELS):
            return []
        return [each for each in self._places if labels.get(each[1], labels.get(_LABELS[each[1]])) not in each[2]]
