"""The default lists, in the form in which users give their own."""

from __future__ import annotations

from typing import Any

from .versions import Version

REGION = {"name": "Region", "argument": {"serviceAffinity": {"labels": ["region"]}}}
ZONE = {"name": "Zone", "weight": 2, "argument": {"serviceAntiAffinity": {"label": "zone"}}}

_PREDICATES = ["MatchNodeSelector", "PodFitsResources", "PodFitsPorts", "NoDiskConflict"]
_PRIORITIES = ["LeastRequestedPriority", "SelectorSpreadPriority"]

_DISKS = ["MaxEBSVolumeCount", "MaxGCEPDVolumeCount"]
_NODE = ["GeneralPredicates", "PodToleratesNodeTaints", "CheckNodeMemoryPressure"]
_SINCE_3_5 = ["MatchInterPodAffinity", "NoDiskConflict", *_NODE, "CheckNodeDiskPressure"]
_RESOURCES = ["LeastRequestedPriority", "BalancedResourceAllocation"]
_AVOID = {"name": "NodePreferAvoidPodsPriority", "weight": 10000}
_PREFERENCES = ["NodeAffinityPriority", "TaintTolerationPriority"]

# Each key is the first minor version of OpenShift 3 that used the list.
_OPENSHIFT_PREDICATES: dict[int, list[Any]] = {
    1: ["PodFitsHostPorts", "PodFitsResources", "NoDiskConflict", "MatchNodeSelector"],
    2: ["PodFitsHostPorts", "PodFitsResources", "NoDiskConflict", "NoVolumeZoneConflict", "MatchNodeSelector", *_DISKS],
    3: ["NoDiskConflict", "NoVolumeZoneConflict", *_DISKS, *_NODE],
    4: ["NoDiskConflict", "NoVolumeZoneConflict", *_DISKS, *_NODE, "CheckNodeDiskPressure", "MatchInterPodAffinity"],
    5: ["NoVolumeZoneConflict", *_DISKS, *_SINCE_3_5],
    7: ["NoVolumeZoneConflict", *_DISKS, "MaxAzureDiskVolumeCount", *_SINCE_3_5, "NoVolumeNodeConflict"],
    9: ["NoVolumeZoneConflict", *_DISKS, "MaxAzureDiskVolumeCount", *_SINCE_3_5, "CheckVolumeBinding"],
}
_OPENSHIFT_PRIORITIES: dict[int, list[Any]] = {
    1: [*_RESOURCES, "SelectorSpreadPriority"],
    2: [*_RESOURCES, "SelectorSpreadPriority", "NodeAffinityPriority"],
    3: [*_RESOURCES, "SelectorSpreadPriority", *_PREFERENCES],
    4: [*_RESOURCES, "SelectorSpreadPriority", _AVOID, *_PREFERENCES, "InterPodAffinityPriority"],
    5: ["SelectorSpreadPriority", "InterPodAffinityPriority", *_RESOURCES, _AVOID, *_PREFERENCES],
}


def default_lists(openshift: Version | None) -> dict[str, list[Any]]:
    """Return the default predicates and priorities of an OpenShift 3 version or, with none, the collection's own."""
    predicates, priorities = _PREDICATES, _PRIORITIES
    if openshift:
        predicates = _list_of_version(_OPENSHIFT_PREDICATES, openshift.minor)
        priorities = _list_of_version(_OPENSHIFT_PRIORITIES, openshift.minor)
    return {"predicates": [*predicates, REGION], "priorities": [*priorities, ZONE]}


def _list_of_version(lists: dict[int, list[Any]], minor: int) -> list[Any]:
    """Return the newest list that is no newer than OpenShift 3.`minor`."""
    return lists[max(first_minor for first_minor in lists if first_minor <= minor)]
