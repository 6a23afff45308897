"""The fields of a user's manifest that decide placement, checked as the API server would check them."""

from __future__ import annotations

import re
from functools import cache
from typing import Any, NamedTuple

from .._errors import PodspecError
from .._objects.kinds import KINDS, display_name
from .._schema.quantity import canonical_quantity
from .._schema.shapes import TEMPLATE, Shape, shape_of
from .._wording import suggestion, type_name

INLINE_DISKS = ("awsElasticBlockStore", "gcePersistentDisk", "iscsi", "rbd")


class _Field(NamedTuple):
    name: str
    shape: Shape
    is_required: bool


def _struct(**fields: str | Shape) -> Shape:
    """Return the shape of a mapping that the pod schema does not describe.

    A field is a shape, or the name of a type in that schema's notation, where a closing `!` makes it required.
    """
    return Shape(
        "struct",
        fields={name: shape_of(field) if isinstance(field, str) else field for name, field in fields.items()},
        required=tuple(name for name, field in fields.items() if isinstance(field, str) and field.endswith("!")),
    )


def _list_of(**fields: str | Shape) -> Shape:
    return Shape("list", element=_struct(**fields))


_ANNOTATED = _struct(annotations="{}any")
_VOLUME_TERMS = dict.fromkeys(("storageClassName", "volumeMode", "volumeAttributesClassName"), "string")
_CLAIM_SPEC = _struct(
    accessModes="[]string",
    resources=_struct(requests="{}quantity"),
    selector="LabelSelector",
    volumeName="string",
    **_VOLUME_TERMS,
)
# Of these types, only the named fields are read. Of any other type, all fields are.
_FIELDS_READ = {
    "PodSpec": "containers initContainers resources overhead nodeName nodeSelector tolerations affinity hostNetwork "
    "topologySpreadConstraints volumes runtimeClassName priorityClassName schedulerName schedulingGates resourceClaims "
    "activeDeadlineSeconds os",
    "Container": "name resources ports restartPolicy",
    "ObjectMeta": "name generateName namespace labels",
    "Volume": "name persistentVolumeClaim",
}
# These fields are read more loosely or more strictly than the schema says. For example, newer servers know more
# operators, and of some volumes it only matters that they are there.
_OVERRIDES = {
    "PodSpec": _struct(schedulingGroup="any"),
    "Container": _struct(name="string"),
    "Toleration": _struct(operator="Equal|Exists|Gt|Lt", tolerationSeconds="signed"),
    "NodeSelectorTerm": _struct(
        matchFields=Shape("list", element=_struct(key="metadata.name|!", operator="In|NotIn!", values="[]string!"))
    ),
    "Volume": _struct(
        name="string",
        ephemeral=_struct(volumeClaimTemplate=_struct(metadata=_ANNOTATED, spec=_CLAIM_SPEC)),
        **dict.fromkeys(INLINE_DISKS, "any"),
    ),
}
_ROLLING_UPDATE = _struct(maxSurge="int-or-string", maxUnavailable="int-or-string", partition="integer")
_STRATEGY = _struct(type="string", rollingUpdate=_ROLLING_UPDATE, rollingParams=_ROLLING_UPDATE)
_CLAIM_TEMPLATE = Shape(
    "struct",
    fields={"metadata": _struct(name="string!", annotations="{}any"), "spec": _CLAIM_SPEC},
    required=("metadata",),
)
_CONTROLLER_FIELDS: dict[str, str | Shape] = {
    **dict.fromkeys(("replicas", "parallelism", "completions"), "integer"),
    **dict.fromkeys(("strategy", "updateStrategy"), _STRATEGY),
    "paused": "boolean",
    "podManagementPolicy": "string",
    "ordinals": _struct(start="integer"),
    "volumeClaimTemplates": Shape("list", element=_CLAIM_TEMPLATE),
    "template": TEMPLATE,
}
_LIMIT_RANGE_BOUNDS = dict.fromkeys(("min", "max", "default", "defaultRequest", "maxLimitRequestRatio"), "{}quantity")
_QUOTA_SCOPES = Shape("list", element=_struct(scopeName="string!", operator="string!", values="[]string"))
_TARGET = _struct(apiVersion="string", kind="string", name="string!")
_RESOURCE_METRIC = _struct(
    name="string!",
    container="string",
    target=_struct(type="string", averageUtilization="integer", averageValue="quantity"),
    targetAverageUtilization="integer",
)
_METRIC = _struct(
    type="string!",
    resource=_RESOURCE_METRIC,
    containerResource=_RESOURCE_METRIC,
    **dict.fromkeys(("pods", "object", "external"), "any"),
)
_TRIGGERS = _list_of(
    type="string!", metricType="string", metadata=_struct(type="string", value="any", containerName="string")
)
_CONTAINER_POLICIES = _list_of(
    containerName="string", mode="string", controlledResources="[]string", controlledValues="string"
)
# A pod may depend on objects of these kinds, and users keep such objects beside their workloads.
COMPANIONS = {
    "HorizontalPodAutoscaler": _struct(
        spec=_struct(
            scaleTargetRef=_TARGET,
            minReplicas="integer",
            maxReplicas="integer!",
            metrics=Shape("list", element=_METRIC),
            targetCPUUtilizationPercentage="integer",
        )
    ),
    "LimitRange": _struct(spec=_struct(limits=Shape("list", element=_struct(type="string!", **_LIMIT_RANGE_BOUNDS)))),
    "Namespace": _struct(),
    "PersistentVolume": _struct(
        spec=_struct(
            accessModes="[]string",
            capacity="{}quantity",
            claimRef=_struct(namespace="string", name="string"),
            nodeAffinity=_struct(required="NodeSelector"),
            csi=_struct(driver="string"),
            **dict.fromkeys(("hostPath", "local", *INLINE_DISKS), "any"),
            **_VOLUME_TERMS,
        )
    ),
    "PersistentVolumeClaim": _struct(spec=_CLAIM_SPEC),
    "PodDisruptionBudget": _struct(
        spec=_struct(selector="LabelSelector", minAvailable="int-or-string", maxUnavailable="int-or-string")
    ),
    "PriorityClass": _struct(value="signed", globalDefault="boolean", preemptionPolicy="string"),
    "ResourceQuota": _struct(
        spec=_struct(hard="{}quantity", scopes="[]string", scopeSelector=_struct(matchExpressions=_QUOTA_SCOPES))
    ),
    "ScaledObject": _struct(
        spec=_struct(
            scaleTargetRef=_TARGET,
            triggers=_TRIGGERS,
            **dict.fromkeys(("minReplicaCount", "maxReplicaCount", "idleReplicaCount"), "integer"),
        )
    ),
    "ServiceAccount": _struct(),
    "StorageClass": _struct(
        provisioner="string",
        volumeBindingMode="Immediate|WaitForFirstConsumer",
        allowedTopologies=_list_of(matchLabelExpressions=_list_of(key="string!", values="[]string")),
    ),
    "VerticalPodAutoscaler": _struct(
        spec=_struct(
            targetRef=_TARGET,
            updatePolicy=_struct(updateMode="string"),
            resourcePolicy=_struct(containerPolicies=_CONTAINER_POLICIES),
        )
    ),
    "RuntimeClass": _struct(
        scheduling=_struct(nodeSelector="{}label", tolerations="[]Toleration"), overhead=_struct(podFixed="{}quantity")
    ),
}
_TYPE_WORDS = {dict: "a mapping", list: "a list", str: "text", bool: "true or false"}


def checked_placement_fields(manifest: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of the manifest with only the fields that decide placement, or raise PodspecError.

    The copy holds no nulls, and numbers that were given as text are numbers.
    """
    kind = manifest["kind"]
    # An error names the object in full only once its metadata is known to be sound.
    name_in_errors = kind
    try:
        metadata = _checked(manifest.get("metadata") or {}, shape_of("ObjectMeta"), "metadata")
        metadata.update(_checked(manifest.get("metadata") or {}, _ANNOTATED, "metadata"))
        name_in_errors = display_name(manifest)
        fields = _checked(manifest, COMPANIONS.get(kind) or _workload_shape(kind), "")
    except PodspecError as error:
        raise PodspecError(f"{name_in_errors}: {error}") from None
    return {**fields, "kind": kind, "metadata": metadata}


@cache
def _workload_shape(kind: str) -> Shape:
    selector = "{}label" if kind in ("DeploymentConfig", "ReplicationController") else "LabelSelector"
    shape = TEMPLATE if kind == "Pod" else _struct(**_CONTROLLER_FIELDS, selector=selector)
    for key in reversed(KINDS[kind].template_path[:-1]):
        shape = _struct(**{key: shape})
    return shape


@cache
def _fields_to_read(shape: Shape) -> list[_Field]:
    names = _FIELDS_READ[shape.name].split() if shape.name in _FIELDS_READ else shape.fields
    fields = {name: _Field(name, shape.fields[name], name in shape.required) for name in names}
    if shape.name in _OVERRIDES:
        for name, field_shape in _OVERRIDES[shape.name].fields.items():
            fields[name] = _Field(name, field_shape, is_required=False)
    return list(fields.values())


def _checked(value: Any, shape: Shape, path: str) -> Any:
    if shape.kind == "struct":
        return _checked_struct(_require_type(value, dict, path), shape, path)
    if shape.kind == "map":
        entries = _require_type(value, dict, path).items()
        return {key: _checked(item, shape.item, f"{path}.{key}") for key, item in entries if item is not None}
    if shape.kind == "list":
        items = _require_type(value, list, path)
        return [_checked(item, shape.item, f"{path}[{index}]") for index, item in enumerate(items)]
    if shape.kind == "any":
        return value
    if shape.kind == "quantity":
        return _checked_quantity(value, path)
    if shape.kind in ("integer", "signed", "int-or-string"):
        return _checked_number(value, shape, path)
    _require_type(value, bool if shape.kind == "boolean" else str, path)
    if shape.choices and value not in shape.choices:
        raise PodspecError(f"{path} cannot be {value[:80]!r}; {suggestion(value, shape.choices)}")
    return value


def _checked_struct(mapping: dict[str, Any], shape: Shape, path: str) -> dict[str, Any]:
    fields = {}
    for name, field_shape, is_required in _fields_to_read(shape):
        # A claim with an empty class asks for no class, whereas one without the field gets the default class.
        if mapping.get(name) not in (None, "") or (name == "storageClassName" and mapping.get(name) == ""):
            fields[name] = _checked(mapping[name], field_shape, f"{path}.{name}".lstrip("."))
        elif is_required:
            raise PodspecError(f"{path}.{name} is missing; add it")
    return fields


def _checked_quantity(value: Any, path: str) -> Any:
    try:
        return canonical_quantity(value if isinstance(value, (int, float)) else _require_type(value, str, path))
    except PodspecError as error:
        raise PodspecError(f"{path}: {error}") from None


def _checked_number(value: Any, shape: Shape, path: str) -> int | str:
    if shape.kind == "int-or-string" and re.fullmatch(r"[0-9]{1,9}%", str(value)):
        return value
    # Before ansible-core 2.19, a templated number arrives as text.
    if not re.fullmatch(r"-?[0-9]{1,10}", str(value)):
        raise PodspecError(f"{path} must be a whole number")
    if int(value) < 0 and shape.kind != "signed":
        raise PodspecError(f"{path} cannot be negative")
    return int(value)


def _require_type(value: Any, expected: type, path: str) -> Any:
    if not isinstance(value, expected):
        fix = "; quote it" if expected is str and isinstance(value, (int, float)) else ""
        raise PodspecError(f"{path} must be {_TYPE_WORDS[expected]}, not {type_name(value)}{fix}")
    return value
