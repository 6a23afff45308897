"""A model of what the API server's built-in admission plugins do to a new pod, for when it cannot be asked."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._objects.kinds import dig
from ..._schema.quantity import format_quantity
from ..._wording import nearest
from ..amounts import all_containers, containers_total, is_extended
from ..cluster import Cluster
from ..model import RefusedError, Unknown
from ..rules.taint_toleration import tolerates
from .limit_ranges import apply_limit_ranges

BUILT_IN_PRIORITIES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
_DEFAULT_TOLERATIONS = [
    {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute"},
    {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute"},
]


def admit_by_model(spec: dict[str, Any], namespace: str, cluster: Cluster) -> list[Unknown]:
    """Change `spec` in place as the built-in plugins would, and return what is unknown about their work.

    Raise RefusedError if the pod would not be created.
    """
    default_requests_to_limits(spec)
    _add_default_tolerations(spec)
    return [
        *apply_limit_ranges(spec, namespace, cluster),
        *_check_priority_class(spec, cluster),
        *_apply_runtime_class(spec, cluster),
    ]


def assume_optional_features(spec: dict[str, Any], cluster: Cluster) -> list[Unknown]:
    """Change `spec` in place as if the features that only some servers have were on. Return an unknown for each."""
    unknowns = []
    if any(toleration.get("operator") in ("Gt", "Lt") for toleration in spec["tolerations"]):
        unknowns.append(Unknown("whether the cluster allows tolerations that compare numbers"))
    for resource in filter(is_extended, containers_total(spec, "requests")):
        taints = {taint for node in cluster.nodes.values() for taint in node.taints if taint.key == resource}
        if any(taint.effect == "NoSchedule" and not tolerates(spec["tolerations"], taint) for taint in taints):
            spec["tolerations"].append({"key": resource, "operator": "Exists", "effect": "NoSchedule"})
            text = f"whether the API server adds a toleration for {resource} (ExtendedResourceToleration)"
            unknowns.append(Unknown(text))
    return unknowns


def fix_for_missing_object(kind: str, name: str, existing: Mapping[str, Any]) -> str:
    """Return the advice for a pod that names an object which does not exist: correct the name, or create it."""
    guess = nearest(name, existing)
    advice = f"did you mean {guess}?" if guess else "create it first"
    return f"there is no {kind} {name}; {advice}"


def default_requests_to_limits(spec: dict[str, Any]) -> None:
    """Give `spec`, in place, the requests that the API server takes from its limits."""
    for container in all_containers(spec):
        resources = container.get("resources", {})
        limits = resources.get("limits", {})
        container["resources"] = {"limits": limits, "requests": {**limits, **resources.get("requests", {})}}
    if pod_limits := dig(spec, "resources", "limits"):
        # For the pod as a whole, the sum of its containers' requests is a better default than its limit.
        totals = containers_total(spec, "requests")
        sums = {resource: format_quantity(totals[resource]) for resource in ("cpu", "memory") if resource in totals}
        spec["resources"]["requests"] = {**pod_limits, **sums, **spec["resources"].get("requests", {})}


def _add_default_tolerations(spec: dict[str, Any]) -> None:
    tolerations = spec.get("tolerations", [])
    own_keys = {toleration.get("key") for toleration in tolerations if toleration.get("effect") in (None, "NoExecute")}
    # A toleration without a key covers every key.
    added = [] if None in own_keys else [default for default in _DEFAULT_TOLERATIONS if default["key"] not in own_keys]
    spec["tolerations"] = tolerations + added


def _check_priority_class(spec: dict[str, Any], cluster: Cluster) -> list[Unknown]:
    name = spec.get("priorityClassName")
    if not name or name in BUILT_IN_PRIORITIES:
        return []
    classes = cluster.objects("PriorityClass")
    if classes is None:
        return [cluster.unknown_about("PriorityClass")]
    if name not in classes:
        reason = f"no PriorityClass with name {name} was found"
        raise RefusedError(reason, fix_for_missing_object("PriorityClass", name, classes))
    return []


def _apply_runtime_class(spec: dict[str, Any], cluster: Cluster) -> list[Unknown]:
    """Add the node selector, the tolerations and the overhead of the pod's RuntimeClass."""
    name = spec.get("runtimeClassName")
    if not name:
        return []
    classes = cluster.objects("RuntimeClass")
    if classes is None:
        return [cluster.unknown_about("RuntimeClass", may_help=True)]
    if name not in classes:
        reason = f'pod rejected: RuntimeClass "{name}" not found'
        raise RefusedError(reason, fix_for_missing_object("RuntimeClass", name, classes))
    runtime_class = classes[name]
    selector = spec.setdefault("nodeSelector", {})
    for key, value in (dig(runtime_class, "scheduling", "nodeSelector") or {}).items():
        if key in selector and selector[key] != value:
            raise RefusedError(
                f"conflict: runtimeClass.scheduling.nodeSelector[{key}] = {value}; "
                f"pod.spec.nodeSelector[{key}] = {selector[key]}",
                f"remove {key} from the node selector, or choose another RuntimeClass",
            )
        selector[key] = value
    spec["tolerations"] += dig(runtime_class, "scheduling", "tolerations") or []
    spec["overhead"] = dig(runtime_class, "overhead", "podFixed") or {}
    return []
