"""Describes every pod field: its type from the generated table, and the meaning that OpenAPI leaves out."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .table import TABLE

PATCH = "$patch"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
# This is the path from a pod spec to the terms of its required node affinity.
NODE_TERMS = ("affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")

# This is the name of the shape of a request or a limit. It is a quantity for which a layer may also give a rule.
AMOUNT = "Amount"

# A later entry with the same identity replaces an entry of these types whole, and is not merged into it.
UNION_ENTRIES = frozenset(
    ("Toleration", "EnvFromSource", "PreferredSchedulingTerm", "WeightedPodAffinityTerm", "PodAffinityTerm")
)


def _read_table() -> dict[str, dict[str, str]]:
    """Return the fields of every type, each with its own type in the notation that table.py describes."""
    types = {}
    for row in TABLE.replace("\n", "").split(";"):
        name, *fields = row.split()
        types[name] = dict(name_and_type.split(":") for name_and_type in fields)
    return types


_TYPES = _read_table()

_POD_AFFINITY_LISTS = {
    PREFERRED: "[podAffinityTerm]WeightedPodAffinityTerm",
    REQUIRED: f"[{','.join(_TYPES['PodAffinityTerm'])}]PodAffinityTerm",
}
_FILE_MODES: dict[str, dict[str, str]] = {
    name: {key: "file-mode"} for name in _TYPES for key in ("mode", "defaultMode") if key in _TYPES[name]
}

# These entries overrule the table. They give keys to lists that Kubernetes replaces whole, so that layers add up
# in those lists, and they say which strings and integers follow rules of their own.
_REFINED_FIELDS: dict[str, dict[str, str]] = {
    "PodSpec": {"nodeSelector": "{}label", "tolerations": "[key,operator=Equal,value,effect]Toleration"},
    "Container": {"envFrom": "[configMapRef,secretRef,prefix]EnvFromSource"},
    "NodeAffinity": {PREFERRED: "[preference]PreferredSchedulingTerm"},
    "PodAffinity": _POD_AFFINITY_LISTS,
    "PodAntiAffinity": _POD_AFFINITY_LISTS,
    "ObjectMeta": {"labels": "{}label", "annotations": "{}annotation"},
    **_FILE_MODES,
    "LabelSelector": {"matchLabels": "{}label"},
    "LabelSelectorRequirement": {"key": "label-key!", "operator": "DoesNotExist|Exists|In|NotIn!", "values": "[]label"},
    "NodeSelectorRequirement": {"key": "label-key!"},
    "PodAffinityTerm": {"topologyKey": "label-key!"},
    "TopologySpreadConstraint": {"topologyKey": "label-key!"},
    # Gt and Lt are newer than the table. The dry run tells whether a cluster takes them.
    "Toleration": {"key": "label-key", "operator": "Equal|Exists|Gt|Lt", "value": "label"},
    "EnvVar": {"value": "env-value"},
    "ResourceRequirements": {"limits": "{}amount", "requests": "{}amount"},
    "LocalObjectReference": {"name": "string!"},
}

# Each of these types may have only one of the fields listed for it.
_ONE_OF = {
    "Volume": set(_TYPES["Volume"]) - {"name"},
    "VolumeMount": {"subPath", "subPathExpr"},
    "EnvVar": {"value", "valueFrom"},
    "EnvVarSource": set(_TYPES["EnvVarSource"]),
    "EnvFromSource": {"configMapRef", "secretRef"},
    "Probe": {"exec", "grpc", "httpGet", "tcpSocket"},
    "LifecycleHandler": set(_TYPES["LifecycleHandler"]),
    "PodResourceClaim": {"resourceClaimName", "resourceClaimTemplateName"},
}

# Operators' custom resources have these other names for pod fields, and layers accept them too.
ALIASES = {"priorityClassName": "priority_class", "resources": "resource_requirements"}


def fold_name(name: str) -> str:
    """Return one spelling for a name in camelCase, in snake_case or as operator-sdk writes it (`host_ip_c`)."""
    return name.replace("_", "").replace("-", "").lower()


@dataclass(eq=False)
class Shape:
    """The type of a value, with what the merge and undo need to know about it.

    Attributes:
        kind: `struct`, `map`, `list`, `any`, or a scalar type such as `integer`, `quantity` or `label`.
        name: Kubernetes' name for a struct's type, such as `Container`.
        fields: The shapes of a struct's fields.
        required: The fields that a struct must have.
        one_of: The fields of which a struct may have only one.
        element: The shape of a list's entries or of a map's values.
        keys: The fields that identify a list's entries, with their defaults. A list that has some is a "keyed list".
        choices: The values of an enumeration.
        default: What the API server stores when the field is absent.
        keeps_unknown_fields: Whether the API server keeps the keys that `fields` does not list.
    """

    kind: str
    name: str = ""
    fields: dict[str, Shape] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    one_of: frozenset[str] = frozenset()
    element: Shape | None = None
    keys: dict[str, str | None] = field(default_factory=dict)
    choices: tuple[str, ...] = ()
    default: Any = None
    keeps_unknown_fields: bool = False

    @property
    def item(self) -> Shape:
        """Return the shape of this list's entries or this map's values, or ANY if that is not known."""
        return self.element or ANY

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Return Kubernetes' name for each field, by the `fold_name` of every name that users may give it."""
        aliases = {fold_name(alias): name for name, alias in ALIASES.items() if name in self.fields}
        return {**aliases, **{fold_name(name): name for name in self.fields}}

    def child(self, key: str) -> Shape:
        """Return the shape of the value under this key of a struct or a map."""
        return self.fields.get(key, self.item)

    def identity(self, entry: dict[str, Any]) -> tuple[Any, ...]:
        """Return a hashable value that is equal for two versions of the same entry of this keyed list."""
        return tuple(_identity_part(entry.get(key), default) for key, default in self.keys.items())

    def by_identity(self, entries: Any) -> dict[Any, dict[str, Any]]:
        """Return a keyed list's entries by identity, with only the last of any duplicates. Other values have none."""
        return {self.identity(entry): entry for entry in entries} if self.is_keyed_list(entries) else {}

    def grouped(self, entries: list[Any]) -> dict[Any, Any]:
        """Return a keyed list's entries by identity, where duplicates stand together in a list."""
        groups: dict[Any, list[Any]] = {}
        for entry in entries:
            groups.setdefault(self.identity(entry), []).append(entry)
        return {identity: group[0] if len(group) == 1 else group for identity, group in groups.items()}

    def is_keyed_list(self, value: Any) -> bool:
        """Return whether this shape is a keyed list and the value really is a list of mappings."""
        return bool(self.keys) and isinstance(value, list) and all(isinstance(entry, dict) for entry in value)


ANY = Shape("any")

# There is one Shape for each named type, so shapes can be compared with `is`.
_struct_shapes: dict[str, Shape] = {}


def shape_of(notation: str) -> Shape:
    """Return the shape of a type in the notation that table.py describes, such as `PodSpec` or `[name]Volume`."""
    notation = notation.rstrip("!")
    if notation.startswith("{}"):
        return Shape("map", element=shape_of(notation[2:]))
    if notation.startswith("["):
        keys, element = notation[1:].split("]", 1)
        return Shape("list", element=shape_of(element), keys=_keys_with_defaults(keys))
    if "|" in notation:
        return Shape("choice", choices=tuple(choice for choice in notation.split("|") if choice))
    if notation == "amount":
        return Shape("quantity", AMOUNT)
    if notation not in _TYPES:
        return Shape(notation)
    if notation not in _struct_shapes:
        _struct_shapes[notation] = _struct_shape(notation)
    return _struct_shapes[notation]


def _keys_with_defaults(notation: str) -> dict[str, str | None]:
    """Read a list's keys from a notation such as `containerPort,protocol=TCP`."""
    defaults = {}
    for key_notation in notation.split(","):
        key, _equals, default = key_notation.partition("=")
        if key:
            defaults[key] = default or None
    return defaults


def _struct_shape(name: str) -> Shape:
    notations = {**_TYPES[name], **_REFINED_FIELDS.get(name, {})}
    return Shape(
        "struct",
        name,
        fields={key: shape_of(notation) for key, notation in notations.items()},
        required=tuple(key for key, notation in notations.items() if notation.endswith("!")),
        one_of=frozenset(_ONE_OF.get(name, ())),
    )


def _identity_part(value: Any, default: str | None) -> Any:
    if value in (None, "", []):
        return default
    if isinstance(value, (dict, list)):
        return json.dumps(_identifying_content(value), sort_keys=True, default=str)
    return value


def _identifying_content(value: Any) -> Any:
    """Return the value without what the API server drops, and without booleans.

    Booleans do not count because, for example, a reference to a Secret is the same reference when it is `optional`.
    """
    if isinstance(value, dict):
        return {
            key: _identifying_content(item)
            for key, item in value.items()
            if item not in (None, []) and not isinstance(item, bool)
        }
    return [_identifying_content(item) for item in value] if isinstance(value, list) else value


TEMPLATE = shape_of("PodTemplateSpec")
POD_SPEC = shape_of("PodSpec")
CONTAINER = shape_of("Container")
