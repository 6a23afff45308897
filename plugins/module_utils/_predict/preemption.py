"""Whether the scheduler could make room by evicting pods of lower priority."""

from __future__ import annotations

from typing import Any

from .admission.built_in import BUILT_IN_PRIORITIES
from .cluster import Cluster
from .model import NewPod, Node
from .scheduler import Scheduler

_HIGHEST_USER_PRIORITY = 1_000_000_000


def may_preempt(scheduler: Scheduler, nodes: list[Node]) -> bool:
    """Whether the pod would pass on one of these refused candidates without its pods of lower priority."""
    requests = scheduler.pod.requests.items()
    roomy = [node for node in nodes if all(amount <= node.allocatable.get(name, 0) for name, amount in requests)]
    priority = _evicting_priority(scheduler.pod, scheduler.cluster) if roomy else None
    if priority is None:
        return False
    for node in roomy:
        victims = [each for each in node.pods if each.priority < priority and not isinstance(each, NewPod)]
        for victim in victims:
            scheduler.remove(victim)
        helps = bool(victims) and scheduler.passes(node)
        for victim in victims:
            scheduler.add(victim)
        if helps:
            return True
    return False


def _evicting_priority(pod: NewPod, cluster: Cluster) -> int | None:
    """None for a pod that evicts nothing. A class that cannot be read is taken to be the highest."""
    name = pod.spec.get("priorityClassName")
    if name in BUILT_IN_PRIORITIES:
        return BUILT_IN_PRIORITIES[name]
    if pod.bypasses_scheduler:
        return None
    if "priority" in pod.spec:  # The API server has looked the class up.
        return None if pod.spec.get("preemptionPolicy") == "Never" else pod.priority
    classes = cluster.objects("PriorityClass")
    if classes is None:
        return _HIGHEST_USER_PRIORITY if name else 0
    defaults = [each for each in classes.values() if each.get("globalDefault")]
    chosen: Any = classes[name] if name else min(defaults, key=lambda each: each.get("value", 0), default={})
    return None if chosen.get("preemptionPolicy") == "Never" else chosen.get("value", 0)
