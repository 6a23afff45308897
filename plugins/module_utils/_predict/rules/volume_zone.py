"""The zone and region labels of the volumes that the pod's claims are bound to."""

from __future__ import annotations

from typing import NamedTuple

from ..._objects.kinds import dig
from ..model import REGION, ZONE, Node
from .rule import Reasons, Rule
from .volume_binding import BETA_REGION, BETA_ZONE, ZONE_SEPARATOR

# The scheduler heeds these labels. Each is mapped to its present-day key.
_CURRENT_KEYS = {BETA_ZONE: ZONE, BETA_REGION: REGION, ZONE: ZONE, REGION: REGION}


class _Location(NamedTuple):
    """The zones or the regions that one label of a volume names."""

    volume_name: str
    key: str
    places: list[str]


class VolumeZone(Rule):
    """Refuses a node that is outside the zone or the region in the labels of one of the pod's volumes."""

    def prepare(self) -> bool:
        """Collect the volumes' locations. The rule applies if there are any."""
        self._locations = []
        for volume in self.pod.volumes:
            for key, value in (dig(volume, "metadata", "labels") or {}).items():
                if key not in _CURRENT_KEYS:
                    continue
                places = value.split(ZONE_SEPARATOR)
                # The scheduler ignores a label that has an empty part.
                if all(places):
                    self._locations.append(_Location(volume["metadata"]["name"], key, places))
        return bool(self._locations) and not self.pod.bypasses_scheduler

    def reasons(self, node: Node) -> Reasons:
        """Return the reason if a volume is somewhere else."""
        return ("node(s) had no available volume zone",) if self._is_outside_a_location(node) else ()

    def fix(self, nodes: list[Node]) -> str:
        """Say where a volume is that the first node cannot reach."""
        location = next(location for location in self._locations if not _is_within(nodes[0], location))
        places = " and ".join(location.places)
        return f"volume {location.volume_name} is in {places}; let the pod run there, or move the data"

    def _is_outside_a_location(self, node: Node) -> bool:
        # A node with none of these labels is taken to be in a cluster that has only one zone.
        if node.labels.keys().isdisjoint(_CURRENT_KEYS):
            return False
        return not all(_is_within(node, location) for location in self._locations)


def _is_within(node: Node, location: _Location) -> bool:
    place = node.labels.get(location.key, node.labels.get(_CURRENT_KEYS[location.key]))
    return place in location.places
