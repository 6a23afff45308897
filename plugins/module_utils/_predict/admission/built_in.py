"""A model of what the API server's built-in admission plugins do to a new pod, for when it cannot be asked."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._objects.kinds import dig
from ..._schema.quantity import format_quantity
from ..._wording import nearest
from ..amounts import containers_total, is_extended
from ..cluster import Cluster
from ..model import RefusedError, Unknown
from ..rules.taint_toleration import tolerates
from .limit_ranges import apply_limit_ranges

BUILT_IN_PRIORITIES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
_DEFAULT_TOLERATIONS = [
    {"key": f"node.kubernetes.io/{name}", "operator": "Exists", "effect": "NoExecute"}
    for name in ("not-ready", "unreachable")
]


def admit_by_model(spec: dict[str, Any], namespace: str, cluster: Cluster) -> list[Unknown]:
    """Changes `spec` in place. Raises RefusedError if the pod would not be created."""
    _default_requests(spec)
    _add_default_tolerations(spec)
    return [
        *apply_limit_ranges(spec, namespace, cluster),
        *_check_priority_class(spec, cluster),
        *_apply_runtime_class(spec, cluster),
    ]


def assume_optional_features(spec: dict[str, Any], cluster: Cluster) -> list[Unknown]:
    """Gives the pod the benefit of what only some servers have switched on, and names it. Changes `spec` in place."""
    unknowns = []
    if any(toleration.get("operator") in ("Gt", "Lt") for toleration in spec["tolerations"]):
        unknowns.append(Unknown("whether the cluster allows tolerations that compare numbers"))
    for name in filter(is_extended, containers_total(spec, "requests")):
        taints = {taint for node in cluster.nodes.values() for taint in node.taints if taint.key == name}
        if any(taint.effect == "NoSchedule" and not tolerates(spec["tolerations"], taint) for taint in taints):
            spec["tolerations"].append({"key": name, "operator": "Exists", "effect": "NoSchedule"})
            unknowns.append(
                Unknown(f"whether the API server adds a toleration for {name} (ExtendedResourceToleration)")
            )
    return unknowns


def create_or_correct(kind: str, name: str, existing: Mapping[str, Any]) -> str:
    guess = nearest(name, existing)
    return f"there is no {kind} {name}; " + (f"did you mean {guess}?" if guess else "create it first")


def _default_requests(spec: dict[str, Any]) -> None:
    for container in (*spec["containers"], *spec.get("initContainers", ())):
        resources = container.get("resources", {})
        limits = resources.get("limits", {})
        container["resources"] = {"limits": limits, "requests": {**limits, **resources.get("requests", {})}}
    if limits := dig(spec, "resources", "limits"):
        totals = containers_total(spec, "requests")
        summed = {name: format_quantity(totals[name]) for name in ("cpu", "memory") if name in totals}
        spec["resources"]["requests"] = {**limits, **summed, **spec["resources"].get("requests", {})}


def _add_default_tolerations(spec: dict[str, Any]) -> None:
    tolerations = spec.get("tolerations", [])
    covered = {each.get("key") for each in tolerations if each.get("effect") in (None, "NoExecute")}
    spec["tolerations"] = tolerations + [each for each in _DEFAULT_TOLERATIONS if not covered & {None, each["key"]}]


def _check_priority_class(spec: dict[str, Any], cluster: Cluster) -> list[Unknown]:
    name = spec.get("priorityClassName")
    if not name or name in BUILT_IN_PRIORITIES:
        return []
    classes = cluster.objects("PriorityClass")
    if classes is None:
        return [cluster.unknown_kind("PriorityClass")]
    if name not in classes:
        reason = f"no PriorityClass with name {name} was found"
        raise RefusedError(reason, create_or_correct("PriorityClass", name, classes))
    return []


def _apply_runtime_class(spec: dict[str, Any], cluster: Cluster) -> list[Unknown]:
    name = spec.get("runtimeClassName")
    if not name:
        return []
    classes = cluster.objects("RuntimeClass")
    if classes is None:
        return [cluster.unknown_kind("RuntimeClass", may_help=True)]
    if name not in classes:
        reason = f'pod rejected: RuntimeClass "{name}" not found'
        raise RefusedError(reason, create_or_correct("RuntimeClass", name, classes))
    selector = spec.setdefault("nodeSelector", {})
    for key, value in (dig(classes[name], "scheduling", "nodeSelector") or {}).items():
        if selector.setdefault(key, value) != value:
            raise RefusedError(
                f"conflict: runtimeClass.scheduling.nodeSelector[{key}] = {value}; "
                f"pod.spec.nodeSelector[{key}] = {selector[key]}",
                f"remove {key} from the node selector, or choose another RuntimeClass",
            )
    spec["tolerations"] += dig(classes[name], "scheduling", "tolerations") or []
    spec["overhead"] = dig(classes[name], "overhead", "podFixed") or {}
    return []
