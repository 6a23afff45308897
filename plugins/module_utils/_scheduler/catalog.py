"""The built-in predicates and priorities: which Kubernetes versions have each, and which plugins replace it."""

from __future__ import annotations

from typing import NamedTuple

from .versions import FIRST_WITHOUT_POLICY


class Builtin(NamedTuple):
    """A predicate or priority that a Policy can name without giving an argument."""

    plugins: tuple[str, ...]
    """The scheduler plugins that do its work today."""
    since: int
    """The first minor Kubernetes version that accepts the name without a feature gate."""
    until: int = FIRST_WITHOUT_POLICY
    """The first minor Kubernetes version that refuses or ignores the name."""
    successor: str = ""
    """The name that a Policy uses instead, once this name is retired."""
    difference: str = ""
    """How the successor or the plugin behaves differently, if it does."""


_BY_TAINT = "node conditions are taints now, which a pod can tolerate"
_BY_DRIVER = "the limit now comes from the CSI driver"

PREDICATES = {
    "MatchNodeSelector": Builtin(("NodeAffinity",), 0),
    "PodFitsResources": Builtin(("NodeResourcesFit",), 0),
    # Some later versions accept this spelling and then put two pods on one host port.
    "PodFitsPorts": Builtin(("NodePorts",), 0, 1, "PodFitsHostPorts"),
    "PodFitsHostPorts": Builtin(("NodePorts",), 1),
    "HostName": Builtin(("NodeName",), 0),
    "GeneralPredicates": Builtin(("NodeResourcesFit", "NodeName", "NodePorts", "NodeAffinity"), 3),
    "NoDiskConflict": Builtin(("VolumeRestrictions",), 0),
    "NoVolumeZoneConflict": Builtin(("VolumeZone",), 2),
    "PodToleratesNodeTaints": Builtin(("TaintToleration",), 3),
    "CheckNodeUnschedulable": Builtin(("NodeUnschedulable",), 12),
    "MatchInterPodAffinity": Builtin(("InterPodAffinity",), 3),
    "CheckVolumeBinding": Builtin(("VolumeBinding",), 9),
    "EvenPodsSpread": Builtin(("PodTopologySpread",), 18),
    "MaxCSIVolumeCountPred": Builtin(("NodeVolumeLimits",), 12),
    "MaxEBSVolumeCount": Builtin(("NodeVolumeLimits",), 2, difference=_BY_DRIVER),
    "MaxGCEPDVolumeCount": Builtin(("NodeVolumeLimits",), 2, difference=_BY_DRIVER),
    "MaxAzureDiskVolumeCount": Builtin(("NodeVolumeLimits",), 6, difference=_BY_DRIVER),
    "MaxCinderVolumeCount": Builtin(("NodeVolumeLimits",), 14, difference=_BY_DRIVER),
    "CheckNodeMemoryPressure": Builtin(("TaintToleration",), 3, 12, "PodToleratesNodeTaints", _BY_TAINT),
    "CheckNodeDiskPressure": Builtin(("TaintToleration",), 4, 12, "PodToleratesNodeTaints", _BY_TAINT),
    "CheckNodePIDPressure": Builtin(("TaintToleration",), 11, 12, "PodToleratesNodeTaints", _BY_TAINT),
    "CheckNodeCondition": Builtin(("TaintToleration",), 8, 12, "PodToleratesNodeTaints", _BY_TAINT),
    "PodToleratesNodeNoExecuteTaints": Builtin(
        ("TaintToleration",), 3, 3, "PodToleratesNodeTaints", "NoSchedule taints count too"
    ),
    "NoVolumeNodeConflict": Builtin(
        ("VolumeBinding",), 7, 9, "CheckVolumeBinding", "claims that are not bound yet are checked too"
    ),
}

PRIORITIES = {
    "LeastRequestedPriority": Builtin(("NodeResourcesFit",), 0),
    "MostRequestedPriority": Builtin(("NodeResourcesFit",), 4),
    "RequestedToCapacityRatioPriority": Builtin(("NodeResourcesFit",), 11, 18),
    "BalancedResourceAllocation": Builtin(("NodeResourcesBalancedAllocation",), 0),
    "SelectorSpreadPriority": Builtin(("PodTopologySpread",), 1),
    "ServiceSpreadingPriority": Builtin(("PodTopologySpread",), 0),
    "EvenPodsSpreadPriority": Builtin(("PodTopologySpread",), 18),
    "InterPodAffinityPriority": Builtin(("InterPodAffinity",), 3),
    "NodeAffinityPriority": Builtin(("NodeAffinity",), 2),
    "TaintTolerationPriority": Builtin(("TaintToleration",), 3),
    "ImageLocalityPriority": Builtin(("ImageLocality",), 2),
    "NodePreferAvoidPodsPriority": Builtin((), 4),
    # Every version that has this priority keeps it behind a feature gate.
    "ResourceLimitsPriority": Builtin((), FIRST_WITHOUT_POLICY),
    "EqualPriority": Builtin((), 0),
}

RATIO = "requestedToCapacityRatioArguments"
# RequestedToCapacityRatioPriority uses this shape when it has no argument.
DEFAULT_RATIO = {"shape": [{"utilization": 0, "score": 10}, {"utilization": 100, "score": 0}]}
