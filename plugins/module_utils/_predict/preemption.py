"""Whether the scheduler could make room by evicting pods of lower priority."""

from __future__ import annotations

from typing import Any

from .admission.built_in import BUILT_IN_PRIORITIES
from .cluster import Cluster
from .model import NewPod, Node
from .scheduler import Scheduler

_HIGHEST_USER_PRIORITY = 1_000_000_000


def may_preempt(scheduler: Scheduler, nodes: list[Node]) -> bool:
    """Return whether one of these refused candidates would take the pod if its pods of lower priority were gone."""
    requests = scheduler.pod.requests.items()
    large_enough = [
        node for node in nodes if all(amount <= node.allocatable.get(resource, 0) for resource, amount in requests)
    ]
    if not large_enough:
        return False
    priority = _preempting_priority(scheduler.pod, scheduler.cluster)
    if priority is None:
        return False
    return any(_passes_after_evictions(scheduler, node, priority) for node in large_enough)


def _passes_after_evictions(scheduler: Scheduler, node: Node, priority: int) -> bool:
    # Pods that this prediction has placed are never victims.
    victims = [pod for pod in node.pods if pod.priority < priority and not isinstance(pod, NewPod)]
    if not victims:
        return False
    for victim in victims:
        scheduler.remove(victim)
    passes = scheduler.passes(node)
    for victim in victims:
        scheduler.add(victim)
    return passes


def _preempting_priority(pod: NewPod, cluster: Cluster) -> int | None:
    """Return the pod's priority, or None if it never preempts. A class that cannot be read counts as the highest."""
    class_name = pod.spec.get("priorityClassName")
    if class_name in BUILT_IN_PRIORITIES:
        return BUILT_IN_PRIORITIES[class_name]
    if pod.bypasses_scheduler:
        return None
    if "priority" in pod.spec:  # The API server has looked the class up, in the dry run.
        return None if pod.spec.get("preemptionPolicy") == "Never" else pod.priority
    classes = cluster.objects("PriorityClass")
    if classes is None:
        return _HIGHEST_USER_PRIORITY if class_name else 0
    priority_class = classes[class_name] if class_name else _default_class(classes)
    return None if priority_class.get("preemptionPolicy") == "Never" else priority_class.get("value", 0)


def _default_class(classes: dict[str, Any]) -> Any:
    """Return the class of a pod that names none. Of several defaults, the API server takes the lowest."""
    defaults = [priority_class for priority_class in classes.values() if priority_class.get("globalDefault")]
    return min(defaults, key=lambda priority_class: priority_class.get("value", 0), default={})
