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

# By the first OpenShift 3 release that used each list.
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
    predicates, priorities = _PREDICATES, _PRIORITIES
    if openshift:
        predicates, priorities = (
            lists[max(first for first in lists if first <= openshift.minor)]
            for lists in (_OPENSHIFT_PREDICATES, _OPENSHIFT_PRIORITIES)
        )
    return {"predicates": [*predicates, REGION], "priorities": [*priorities, ZONE]}
