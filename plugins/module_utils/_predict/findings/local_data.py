"""An evicted pod keeps data on its node, and its successor would start without that data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.reference import Manifest
from ..._wording import abridged

LOCAL_DATA = FindingKind(Code.LOCAL_DATA, Stops.NEVER, stops_every_drain=True)


def local_data(pod: Manifest, persistent_volumes: Sequence[Manifest]) -> Iterator[Finding]:
    """Yield the findings for data that is lost or stays behind. The pod's claims are bound to `persistent_volumes`."""
    volumes = pod["spec"].get("volumes") or ()
    if lost := [volume["name"] for volume in volumes if "emptyDir" in volume]:
        yield LOCAL_DATA.finding(f"The data in emptyDir {abridged(lost, 3)} is lost when the pod leaves its node.")
    left_behind = [f"hostPath {volume['name']}" for volume in volumes if "hostPath" in volume]
    for volume in persistent_volumes:
        if "local" in volume["spec"] or "hostPath" in volume["spec"]:
            left_behind.append(f"volume {volume['metadata']['name']}")
    if left_behind:
        yield LOCAL_DATA.finding(f"The data in {abridged(left_behind, 3)} stays behind on the node.")
