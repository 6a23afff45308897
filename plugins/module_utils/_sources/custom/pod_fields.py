"""Tells a field that holds a pod's setting from one that only has such a name, by its shape."""

from __future__ import annotations

from ..._objects.kinds import PLACEMENT_FIELDS
from ..._schema.changes import Path
from ..._schema.shapes import POD_SPEC, Shape, fold_name
from .forms import NAMES, PLAIN, TEXT
from .layout import MAIN, Field, Slot, container_path

AFFINITIES = ("nodeAffinity", "podAffinity", "podAntiAffinity")
# Outside a real pod spec, other names mean too many things: priority, hostname, os, restartPolicy.
_OF_A_POD = (
    *PLACEMENT_FIELDS,
    *("priorityClassName", "schedulerName", "runtimeClassName", "serviceAccountName", "automountServiceAccountToken"),
    *("imagePullSecrets", "securityContext", "hostAliases", "hostNetwork", "hostUsers", "dnsPolicy", "dnsConfig"),
    *("terminationGracePeriodSeconds", "enableServiceLinks", "volumes", "containers", "initContainers"),
)
_OF_A_CONTAINER = ("resources", "env", "envFrom", "volumeMounts", "securityContext")
_ONLY_FOR_CONTAINERS = {"capabilities", "privileged", "allowPrivilegeEscalation", "readOnlyRootFilesystem"}

IN_METADATA: dict[str, Path] = {key: ("metadata", key) for key in ("labels", "annotations")}
IN_POD_SPEC: dict[str, Path] = {fold_name(key): ("spec", key) for key in POD_SPEC.fields}
IN_CONTAINER: dict[str, Path] = {
    **{fold_name(key): container_path(MAIN, key) for key in _OF_A_CONTAINER},
    "resourcerequirements": container_path(MAIN, "resources"),
}
IN_BLOCK: dict[str, Path] = {
    **IN_CONTAINER,
    **{fold_name(key): ("spec", key) for key in _OF_A_POD},
    **{fold_name(key): ("spec", "affinity", key) for key in AFFINITIES},
    **{f"pod{key}": slot for key, slot in IN_METADATA.items()},
    **{f"pod{fold_name(key)}": ("spec", key) for key in ("securityContext", "tolerations")},
    "priorityclass": ("spec", "priorityClassName"),
    "containersecuritycontext": container_path(MAIN, "securityContext"),
}


def fields_in(block: Shape, path: Path, slots: dict[str, Path], prefix: str = "") -> list[Field]:
    """The block's fields that have a name in `slots`, after this prefix, and a shape that suits it."""
    named = {key: slots.get(fold_name(key)[len(prefix) :]) for key in block.fields if fold_name(key).startswith(prefix)}
    # YAML text is an operator's habit. On its own, a text named nodeSelector is in some other language.
    takes_text = any(
        slot == ("spec", "tolerations") and block.fields[key].kind == "string" for key, slot in named.items()
    )
    found = [_field((*path, key), slot, block.fields[key], takes_text) for key, slot in named.items() if slot]
    return [field for field in found if field]


def _field(path: Path, slot: Path, schema: Shape, takes_text: bool) -> Field | None:
    if slot[-1] == "securityContext" and schema.fields:
        is_containers = schema.fields.keys() & _ONLY_FOR_CONTAINERS
        slot = container_path(MAIN, "securityContext") if is_containers else ("spec", "securityContext")
    field = Field(path, PLAIN, (Slot("", slot),), schema=schema)
    if slot[-1] == "nodeSelector" and "matchLabels" in schema.fields:
        return field._replace(path=(*path, "matchLabels"), schema=schema.fields["matchLabels"])
    if slot[-1] == "imagePullSecrets" and schema.item.kind == "string":
        return field._replace(form=NAMES)
    if schema.kind == "string" and takes_text and (slot[-1] in PLACEMENT_FIELDS or slot[0] == "metadata"):
        return field._replace(form=TEXT)
    return field if _suits(schema, field.shape) else None


def _suits(schema: Shape, shape: Shape) -> bool:
    if schema.kind == "any":
        return True
    if shape.kind == "list":
        return schema.kind == "list" and _suits(schema.item, shape.item)
    if shape.kind == "map":
        return schema.kind == "map" and schema.keeps_unknown_fields and schema.item.kind in ("string", "any")
    if shape.kind != "struct":
        return schema.kind in ((shape.kind,) if shape.kind in ("boolean", "integer") else ("string", "choice"))
    if schema.kind == "map":
        return schema.keeps_unknown_fields and schema.item.kind == "any"
    # Operators leave fields out and add some of their own.
    return 2 * len(schema.fields.keys() & shape.fields.keys()) > len(schema.fields)
