"""The fields of a user's manifest that decide placement, checked as the API server would check them."""

from __future__ import annotations

import re
from typing import Any

from .._errors import PodspecError, suggestion, type_name
from .._objects.kinds import KINDS, display_name
from .._schema.quantity import canonical_quantity

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"

# A shape is a type, a tuple of choices, a list of one shape, or a mapping: `*` is any key and `!` marks a required one.
_QUANTITY, _COUNT_OR_PERCENT, _SIGNED, _PRESENT = "quantity", "count or percent", "signed", "present"
_LABELS = {"*": str}
_AMOUNTS = {"*": _QUANTITY}
_RESOURCES = {"requests": _AMOUNTS, "limits": _AMOUNTS}
_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")
_SELECTOR = {"matchLabels": _LABELS, "matchExpressions": [{"key!": str, "operator!": _OPERATORS, "values": [str]}]}
_NODE_TERM = {
    "matchExpressions": [{"key!": str, "operator!": (*_OPERATORS, "Gt", "Lt"), "values": [str]}],
    "matchFields": [{"key!": ("metadata.name",), "operator!": ("In", "NotIn"), "values!": [str]}],
}
_POD_TERM = {
    "topologyKey!": str,
    "labelSelector": _SELECTOR,
    "namespaces": [str],
    "namespaceSelector": _SELECTOR,
    "matchLabelKeys": [str],
    "mismatchLabelKeys": [str],
}
_SPREAD = {
    "topologyKey!": str,
    "maxSkew!": int,
    "whenUnsatisfiable!": ("DoNotSchedule", "ScheduleAnyway"),
    "labelSelector": _SELECTOR,
    "matchLabelKeys": [str],
    "minDomains": int,
    "nodeAffinityPolicy": ("Honor", "Ignore"),
    "nodeTaintsPolicy": ("Honor", "Ignore"),
}
_TOLERATION = {
    "key": str,
    "operator": ("Equal", "Exists", "Gt", "Lt"),
    "value": str,
    "effect": ("NoSchedule", "PreferNoSchedule", "NoExecute"),
}
_PORT = {"containerPort": int, "hostPort": int, "hostIP": str, "protocol": ("TCP", "UDP", "SCTP")}
_CONTAINER = {"name": str, "resources": _RESOURCES, "ports": [_PORT], "restartPolicy": str}
INLINE_DISKS = ("awsElasticBlockStore", "gcePersistentDisk", "iscsi", "rbd")
_VOLUME = {
    "name": str,
    "persistentVolumeClaim": {"claimName!": str},
    **dict.fromkeys(("ephemeral", *INLINE_DISKS), _PRESENT),
}
_POD_SPEC = {
    "containers!": [_CONTAINER],
    "initContainers": [_CONTAINER],
    "resources": _RESOURCES,
    "overhead": _AMOUNTS,
    "nodeName": str,
    "nodeSelector": _LABELS,
    "tolerations": [_TOLERATION],
    "affinity": {
        "nodeAffinity": {REQUIRED: {"nodeSelectorTerms!": [_NODE_TERM]}},
        "podAffinity": {REQUIRED: [_POD_TERM]},
        "podAntiAffinity": {REQUIRED: [_POD_TERM]},
    },
    "topologySpreadConstraints": [_SPREAD],
    "hostNetwork": bool,
    "volumes": [_VOLUME],
    "runtimeClassName": str,
    "priorityClassName": str,
    "schedulerName": str,
    "schedulingGates": [{"name!": str}],
    "resourceClaims": [{"name!": str}],
}
_TEMPLATE = {"metadata": {"labels": _LABELS}, "spec": _POD_SPEC}
_METADATA = {"name": str, "generateName": str, "namespace": str}
_PACE = {"maxSurge": _COUNT_OR_PERCENT, "maxUnavailable": _COUNT_OR_PERCENT}
_STRATEGY = {"type": str, "rollingUpdate": _PACE, "rollingParams": _PACE}
_CONTROLLER = {
    "replicas": int,
    "parallelism": int,
    "completions": int,
    "strategy": _STRATEGY,
    "updateStrategy": _STRATEGY,
    "ordinals": {"start": int},
    "volumeClaimTemplates": [{"metadata!": {"name!": str}}],
    "template": _TEMPLATE,
}
_BOUNDS = dict.fromkeys(("min", "max", "default", "defaultRequest", "maxLimitRequestRatio"), _AMOUNTS)
# Kinds that a pod may depend on, and that users keep beside their workloads.
COMPANIONS = {
    "LimitRange": {"spec": {"limits": [{"type!": str, **_BOUNDS}]}},
    "Namespace": {"metadata": {"labels": _LABELS}},
    "PersistentVolumeClaim": {"spec": {"accessModes": [str]}},
    "PriorityClass": {"value": _SIGNED, "globalDefault": bool, "preemptionPolicy": str},
    "RuntimeClass": {
        "scheduling": {"nodeSelector": _LABELS, "tolerations": [_TOLERATION]},
        "overhead": {"podFixed": _AMOUNTS},
    },
}
_EXPECTED = {dict: "a mapping", list: "a list", str: "text", bool: "true or false"}


def checked(manifest: dict[str, Any]) -> dict[str, Any]:
    """A copy that holds only the fields that matter here, without nulls and with numbers as numbers."""
    kind = manifest["kind"]
    name = kind
    try:
        metadata = _conform(manifest.get("metadata") or {}, _METADATA, "metadata")
        name = display_name(manifest)
        fields = _conform(manifest, _shape(kind), "")
    except PodspecError as error:
        raise PodspecError(f"{name}: {error}") from None
    return {**fields, "kind": kind, "metadata": {**fields.get("metadata", {}), **metadata}}


def _shape(kind: str) -> Any:
    if kind in COMPANIONS:
        return COMPANIONS[kind]
    selector = _LABELS if kind in ("DeploymentConfig", "ReplicationController") else _SELECTOR
    shape: dict[str, Any] = _TEMPLATE if kind == "Pod" else {**_CONTROLLER, "selector": selector}
    for key in reversed(KINDS[kind].template_path[:-1]):
        shape = {key: shape}
    return shape


def _conform(value: Any, shape: Any, path: str) -> Any:
    if isinstance(shape, dict):
        return _mapping(_of_type(value, dict, path), shape, path)
    if isinstance(shape, list):
        return [_conform(item, shape[0], f"{path}[{index}]") for index, item in enumerate(_of_type(value, list, path))]
    if isinstance(shape, tuple):
        if _of_type(value, str, path) not in shape:
            raise PodspecError(f"{path} cannot be {value[:80]!r}; {suggestion(value, shape)}")
        return value
    if shape == _PRESENT:
        return True
    if shape == _QUANTITY:
        try:
            return canonical_quantity(value if isinstance(value, (int, float)) else _of_type(value, str, path))
        except PodspecError as error:
            raise PodspecError(f"{path}: {error}") from None
    if shape == _COUNT_OR_PERCENT and re.fullmatch(r"[0-9]{1,9}%", str(value)):
        return value
    if shape in (int, _SIGNED, _COUNT_OR_PERCENT):
        # Before ansible-core 2.19, a templated number arrives as text.
        if not re.fullmatch(r"-?[0-9]{1,10}", str(value)):
            raise PodspecError(f"{path} must be a whole number")
        if int(value) < 0 and shape != _SIGNED:
            raise PodspecError(f"{path} cannot be negative")
        return int(value)
    return _of_type(value, shape, path)


def _mapping(value: dict[str, Any], shape: dict[str, Any], path: str) -> dict[str, Any]:
    if "*" in shape:
        return {key: _conform(item, shape["*"], f"{path}.{key}") for key, item in value.items() if item is not None}
    fields = {}
    for marked, field_shape in shape.items():
        key = marked.rstrip("!")
        if value.get(key) not in (None, ""):
            fields[key] = _conform(value[key], field_shape, f"{path}.{key}".lstrip("."))
        elif key != marked:
            raise PodspecError(f"{path}.{key} is missing; add it")
    return fields


def _of_type(value: Any, expected: type, path: str) -> Any:
    if not isinstance(value, expected):
        mend = "; quote it" if expected is str and isinstance(value, (int, float)) else ""
        raise PodspecError(f"{path} must be {_EXPECTED[expected]}, not {type_name(value)}{mend}")
    return value
