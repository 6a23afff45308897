"""The fields of a user's manifest that decide placement, checked as the API server would check them."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from .._errors import PodspecError
from .._objects.kinds import KINDS, display_name
from .._schema.quantity import canonical_quantity
from .._schema.shapes import TEMPLATE, Shape, shape_of
from .._wording import suggestion, type_name

INLINE_DISKS = ("awsElasticBlockStore", "gcePersistentDisk", "iscsi", "rbd")


def _struct(**fields: str | Shape) -> Shape:
    """A shape for what lies outside the pod schema. Text is a type in that schema's notation."""
    return Shape(
        "struct",
        fields={name: shape_of(each) if isinstance(each, str) else each for name, each in fields.items()},
        required=tuple(name for name, each in fields.items() if isinstance(each, str) and each.endswith("!")),
    )


# Of these types, only the named fields are read.
_READ = {
    "PodSpec": "containers initContainers resources overhead nodeName nodeSelector tolerations affinity hostNetwork "
    "topologySpreadConstraints volumes runtimeClassName priorityClassName schedulerName schedulingGates resourceClaims "
    "activeDeadlineSeconds",
    "Container": "name resources ports restartPolicy",
    "ObjectMeta": "name generateName namespace labels",
    "Volume": "name persistentVolumeClaim",
}
# Where this reading differs from the schema: newer servers know more operators, and some volumes need only be there.
_OVERRIDES = {
    "Container": _struct(name="string"),
    "Toleration": _struct(operator="Equal|Exists|Gt|Lt", tolerationSeconds="signed"),
    "NodeSelectorTerm": _struct(
        matchFields=Shape("list", element=_struct(key="metadata.name|!", operator="In|NotIn!", values="[]string!"))
    ),
    "Volume": _struct(name="string", **dict.fromkeys(("ephemeral", *INLINE_DISKS), "any")),
}
_PACE = _struct(maxSurge="int-or-string", maxUnavailable="int-or-string", partition="integer")
_STRATEGY = _struct(type="string", rollingUpdate=_PACE, rollingParams=_PACE)
_CLAIM_TEMPLATE = Shape("struct", fields={"metadata": _struct(name="string!")}, required=("metadata",))
_CONTROLLER: dict[str, str | Shape] = {
    **dict.fromkeys(("replicas", "parallelism", "completions"), "integer"),
    **dict.fromkeys(("strategy", "updateStrategy"), _STRATEGY),
    "paused": "boolean",
    "podManagementPolicy": "string",
    "ordinals": _struct(start="integer"),
    "volumeClaimTemplates": Shape("list", element=_CLAIM_TEMPLATE),
    "template": TEMPLATE,
}
_BOUNDS = dict.fromkeys(("min", "max", "default", "defaultRequest", "maxLimitRequestRatio"), "{}quantity")
_SCOPES = Shape("list", element=_struct(scopeName="string!", operator="string!", values="[]string"))
# Kinds that a pod may depend on, and that users keep beside their workloads.
COMPANIONS = {
    "LimitRange": _struct(spec=_struct(limits=Shape("list", element=_struct(type="string!", **_BOUNDS)))),
    "Namespace": _struct(),
    "PersistentVolumeClaim": _struct(spec=_struct(accessModes="[]string")),
    "PriorityClass": _struct(value="signed", globalDefault="boolean", preemptionPolicy="string"),
    "ResourceQuota": _struct(
        spec=_struct(hard="{}quantity", scopes="[]string", scopeSelector=_struct(matchExpressions=_SCOPES))
    ),
    "ServiceAccount": _struct(),
    "RuntimeClass": _struct(
        scheduling=_struct(nodeSelector="{}label", tolerations="[]Toleration"), overhead=_struct(podFixed="{}quantity")
    ),
}
_EXPECTED = {dict: "a mapping", list: "a list", str: "text", bool: "true or false"}


def checked_placement_fields(manifest: dict[str, Any]) -> dict[str, Any]:
    """A copy that holds only the fields that matter here, without nulls and with numbers as numbers."""
    name = kind = manifest["kind"]
    try:
        metadata = _conform(manifest.get("metadata") or {}, shape_of("ObjectMeta"), "metadata")
        name = display_name(manifest)
        fields = _conform(manifest, COMPANIONS.get(kind) or _workload_shape(kind), "")
    except PodspecError as error:
        raise PodspecError(f"{name}: {error}") from None
    return {**fields, "kind": kind, "metadata": metadata}


@cache
def _workload_shape(kind: str) -> Shape:
    selector = "{}label" if kind in ("DeploymentConfig", "ReplicationController") else "LabelSelector"
    shape = TEMPLATE if kind == "Pod" else _struct(**_CONTROLLER, selector=selector)
    for key in reversed(KINDS[kind].template_path[:-1]):
        shape = _struct(**{key: shape})
    return shape


@cache
def _fields(shape: Shape) -> list[tuple[str, Shape, bool]]:
    """Each field that is read, with its shape and whether it is required."""
    read = _READ[shape.name].split() if shape.name in _READ else shape.fields
    fields = {name: (name, shape.fields[name], name in shape.required) for name in read}
    fields.update((name, (name, each, False)) for name, each in _OVERRIDES.get(shape.name, _struct()).fields.items())
    return list(fields.values())


def _conform(value: Any, shape: Shape, path: str) -> Any:
    if shape.kind == "struct":
        given, fields = _of_type(value, dict, path), {}
        for name, field_shape, is_required in _fields(shape):
            if given.get(name) not in (None, ""):
                fields[name] = _conform(given[name], field_shape, f"{path}.{name}".lstrip("."))
            elif is_required:
                raise PodspecError(f"{path}.{name} is missing; add it")
        return fields
    if shape.kind == "map":
        items = _of_type(value, dict, path).items()
        return {key: _conform(item, shape.item, f"{path}.{key}") for key, item in items if item is not None}
    if shape.kind == "list":
        return [_conform(item, shape.item, f"{path}[{at}]") for at, item in enumerate(_of_type(value, list, path))]
    return value if shape.kind == "any" else _scalar(value, shape, path)


def _scalar(value: Any, shape: Shape, path: str) -> Any:
    if shape.kind == "quantity":
        try:
            return canonical_quantity(value if isinstance(value, (int, float)) else _of_type(value, str, path))
        except PodspecError as error:
            raise PodspecError(f"{path}: {error}") from None
    if shape.kind == "int-or-string" and re.fullmatch(r"[0-9]{1,9}%", str(value)):
        return value
    if shape.kind in ("integer", "signed", "int-or-string"):
        # Before ansible-core 2.19, a templated number arrives as text.
        if not re.fullmatch(r"-?[0-9]{1,10}", str(value)):
            raise PodspecError(f"{path} must be a whole number")
        if int(value) < 0 and shape.kind != "signed":
            raise PodspecError(f"{path} cannot be negative")
        return int(value)
    _of_type(value, bool if shape.kind == "boolean" else str, path)
    if shape.choices and value not in shape.choices:
        raise PodspecError(f"{path} cannot be {value[:80]!r}; {suggestion(value, shape.choices)}")
    return value


def _of_type(value: Any, expected: type, path: str) -> Any:
    if not isinstance(value, expected):
        fix = "; quote it" if expected is str and isinstance(value, (int, float)) else ""
        raise PodspecError(f"{path} must be {_EXPECTED[expected]}, not {type_name(value)}{fix}")
    return value
