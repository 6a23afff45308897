"""What each pod field is: the generated table, plus the meaning that OpenAPI leaves out."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .table import TABLE

PATCH = "$patch"

_ROWS = map(str.split, TABLE.replace("\n", "").split(";"))
TYPES = {name: dict(each.split(":") for each in fields) for name, *fields in _ROWS}

PREFERRED, REQUIRED = (f"{word}DuringSchedulingIgnoredDuringExecution" for word in ("preferred", "required"))
NODE_TERMS = ("affinity", "nodeAffinity", REQUIRED, "nodeSelectorTerms")  # Within a pod spec.
_POD_TERMS = {
    PREFERRED: "[podAffinityTerm]WeightedPodAffinityTerm",
    REQUIRED: f"[{','.join(TYPES['PodAffinityTerm'])}]PodAffinityTerm",
}

# In the table's notation. Kubernetes replaces these lists whole; here they add up.
_REFINED: dict[str, dict[str, str]] = {
    "PodSpec": {"nodeSelector": "{}label", "tolerations": "[key,operator=Equal,value,effect]Toleration"},
    "Container": {"envFrom": "[configMapRef,secretRef,prefix]EnvFromSource"},
    "NodeAffinity": {PREFERRED: "[preference]PreferredSchedulingTerm"},
    "PodAffinity": _POD_TERMS,
    "PodAntiAffinity": _POD_TERMS,
    "ObjectMeta": {"labels": "{}label", "annotations": "{}annotation"},
    **{name: {key: "file-mode"} for name in TYPES for key in ("mode", "defaultMode") if key in TYPES[name]},
    "LabelSelector": {"matchLabels": "{}label"},
    "LabelSelectorRequirement": {"key": "label-key!", "operator": "DoesNotExist|Exists|In|NotIn!", "values": "[]label"},
    "NodeSelectorRequirement": {"key": "label-key!"},
    "PodAffinityTerm": {"topologyKey": "label-key!"},
    "TopologySpreadConstraint": {"topologyKey": "label-key!"},
    "Toleration": {"key": "label-key", "value": "label"},
    "EnvVar": {"value": "env-value"},
    "LocalObjectReference": {"name": "string!"},
}

# A later entry with the same identity replaces these whole.
UNION_ENTRIES = frozenset(
    ("Toleration", "EnvFromSource", "PreferredSchedulingTerm", "WeightedPodAffinityTerm", "PodAffinityTerm")
)

_ONE_OF = {
    "Volume": set(TYPES["Volume"]) - {"name"},
    "VolumeMount": {"subPath", "subPathExpr"},
    "EnvVar": {"value", "valueFrom"},
    "EnvVarSource": set(TYPES["EnvVarSource"]),
    "EnvFromSource": {"configMapRef", "secretRef"},
    "Probe": {"exec", "grpc", "httpGet", "tcpSocket"},
    "LifecycleHandler": set(TYPES["LifecycleHandler"]),
    "PodResourceClaim": {"resourceClaimName", "resourceClaimTemplateName"},
}

_ALIASES = {"priorityClassName": "priority_class", "resources": "resource_requirements"}


def fold_name(name: str) -> str:
    """One spelling for camelCase, snake_case and operator-sdk's `host_ip_c`."""
    return name.replace("_", "").replace("-", "").lower()


@dataclass(eq=False)
class Shape:
    """`kind` is struct, map, list, any, or the name of a scalar type."""

    kind: str
    name: str = ""
    fields: dict[str, Shape] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    one_of: frozenset[str] = frozenset()
    element: Shape | None = None
    keys: dict[str, str | None] = field(default_factory=dict)  # A list's identifying fields, with their defaults.
    choices: tuple[str, ...] = ()
    default: Any = None  # What the API server stores while the field is absent.
    keeps_unknown_fields: bool = False  # The API server keeps the keys that `fields` does not list.

    @property
    def item(self) -> Shape:
        return self.element or ANY

    @cached_property
    def spellings(self) -> dict[str, str]:
        aliases = {fold_name(alias): name for name, alias in _ALIASES.items() if name in self.fields}
        return {**aliases, **{fold_name(name): name for name in self.fields}}

    def child(self, key: str) -> Shape:
        return self.fields.get(key, self.item)

    def identity(self, entry: dict[str, Any]) -> tuple[Any, ...]:
        """Equal for two entries of this list that are the same entry."""
        return tuple(_hashable(entry.get(key), default) for key, default in self.keys.items())

    def by_identity(self, entries: Any) -> dict[Any, dict[str, Any]]:
        return {self.identity(entry): entry for entry in entries} if self.is_keyed_list(entries) else {}

    def grouped(self, entries: list[Any]) -> dict[Any, Any]:
        """By identity: the entry, or a list of them where it has duplicates."""
        groups: dict[Any, list[Any]] = {}
        for entry in entries:
            groups.setdefault(self.identity(entry), []).append(entry)
        return {identity: group if group[1:] else group[0] for identity, group in groups.items()}

    def is_keyed_list(self, value: Any) -> bool:
        return bool(self.keys) and isinstance(value, list) and all(isinstance(entry, dict) for entry in value)


ANY = Shape("any")


def _hashable(value: Any, default: str | None) -> Any:
    if value in (None, "", []):
        return default
    return json.dumps(_essence(value), sort_keys=True, default=str) if isinstance(value, (dict, list)) else value


def _essence(value: Any) -> Any:
    """Without what the API server drops, and without flags: an optional reference to a Secret is the same one."""
    if isinstance(value, dict):
        return {
            key: _essence(item) for key, item in value.items() if item not in (None, []) and not isinstance(item, bool)
        }
    return [_essence(item) for item in value] if isinstance(value, list) else value


_structs: dict[str, Shape] = {}


def shape_of(notation: str) -> Shape:
    """The shape for a type in the table's notation, such as `PodSpec` or `[name]Volume`."""
    notation = notation.rstrip("!")
    if notation.startswith("{}"):
        return Shape("map", element=shape_of(notation[2:]))
    if notation.startswith("["):
        keys, element = notation[1:].split("]", 1)
        defaults = {key.partition("=")[0]: key.partition("=")[2] or None for key in keys.split(",") if key}
        return Shape("list", element=shape_of(element), keys=defaults)
    if "|" in notation:
        return Shape("choice", choices=tuple(choice for choice in notation.split("|") if choice))
    if notation in TYPES and notation not in _structs:
        fields = {**TYPES[notation], **_REFINED.get(notation, {})}
        _structs[notation] = Shape(
            "struct",
            notation,
            fields={name: shape_of(each) for name, each in fields.items()},
            required=tuple(name for name, each in fields.items() if each.endswith("!")),
            one_of=frozenset(_ONE_OF.get(notation, ())),
        )
    return _structs.get(notation) or Shape(notation)


TEMPLATE = shape_of("PodTemplateSpec")
POD_SPEC = shape_of("PodSpec")
CONTAINER = shape_of("Container")
