"""Tells a field that holds a pod's setting from one that only has such a name, by the field's schema."""

from __future__ import annotations

from ..._objects.kinds import PLACEMENT_FIELDS
from ..._schema.changes import Path
from ..._schema.shapes import POD_SPEC, Shape, fold_name
from .forms import NAMES, PLAIN, TEXT
from .layout import MAIN_CONTAINER, Field, Slot, container_path

AFFINITIES = ("nodeAffinity", "podAffinity", "podAntiAffinity")
# Only these pod fields count outside a real pod spec. Names such as priority, hostname and os mean too many things.
_POD_FIELDS = (
    *PLACEMENT_FIELDS,
    *("priorityClassName", "schedulerName", "runtimeClassName", "serviceAccountName", "automountServiceAccountToken"),
    *("imagePullSecrets", "securityContext", "hostAliases", "hostNetwork", "hostUsers", "dnsPolicy", "dnsConfig"),
    *("terminationGracePeriodSeconds", "enableServiceLinks", "volumes", "containers", "initContainers"),
)
_CONTAINER_FIELDS = ("resources", "env", "envFrom", "volumeMounts", "securityContext")
# A security context that has one of these fields is a container's, and not a pod's.
_CONTAINER_SECURITY_FIELDS = {"capabilities", "privileged", "allowPrivilegeEscalation", "readOnlyRootFilesystem"}

# Each of these tables is for one sort of block. It maps a field's folded name to the field's place in a pod template.
IN_METADATA: dict[str, Path] = {key: ("metadata", key) for key in ("labels", "annotations")}
IN_POD_SPEC: dict[str, Path] = {fold_name(key): ("spec", key) for key in POD_SPEC.fields}
IN_CONTAINER: dict[str, Path] = {
    **{fold_name(key): container_path(MAIN_CONTAINER, key) for key in _CONTAINER_FIELDS},
    "resourcerequirements": container_path(MAIN_CONTAINER, "resources"),
}
IN_BLOCK: dict[str, Path] = {
    **IN_CONTAINER,
    **{fold_name(key): ("spec", key) for key in _POD_FIELDS},
    **{fold_name(key): ("spec", "affinity", key) for key in AFFINITIES},
    "podlabels": ("metadata", "labels"),
    "podannotations": ("metadata", "annotations"),
    "podsecuritycontext": ("spec", "securityContext"),
    "podtolerations": ("spec", "tolerations"),
    "priorityclass": ("spec", "priorityClassName"),
    "containersecuritycontext": container_path(MAIN_CONTAINER, "securityContext"),
}


def fields_in(block: Shape, path: Path, table: dict[str, Path], prefix: str = "") -> list[Field]:
    """Return the block's fields whose names, after the prefix, are in the table, and whose schemas suit a pod."""
    pod_paths = {}
    for key in block.fields:
        name = fold_name(key)
        if name.startswith(prefix) and name.removeprefix(prefix) in table:
            pod_paths[key] = table[name.removeprefix(prefix)]
    # Tolerations as text show that the operator takes YAML text. Without them, a nodeSelector that is text is taken to
    # be in some other notation.
    takes_text = any(
        pod_path == ("spec", "tolerations") and block.fields[key].kind == "string"
        for key, pod_path in pod_paths.items()
    )
    fields = [_field((*path, key), pod_path, block.fields[key], takes_text) for key, pod_path in pod_paths.items()]
    return [field for field in fields if field]


def _field(path: Path, pod_path: Path, schema: Shape, takes_text: bool) -> Field | None:
    """Return the field in the form that its schema shows, or None if the schema does not suit the pod's field."""
    pod_field = pod_path[-1]
    if pod_field == "securityContext" and schema.fields:
        is_for_container = schema.fields.keys() & _CONTAINER_SECURITY_FIELDS
        pod_path = container_path(MAIN_CONTAINER, "securityContext") if is_for_container else ("spec", pod_field)
    field = Field(path, PLAIN, (Slot("", pod_path),), schema=schema)
    if pod_field == "nodeSelector" and "matchLabels" in schema.fields:
        return field._replace(path=(*path, "matchLabels"), schema=schema.fields["matchLabels"])
    if pod_field == "imagePullSecrets" and schema.item.kind == "string":
        return field._replace(form=NAMES)
    if schema.kind == "string" and takes_text and (pod_field in PLACEMENT_FIELDS or pod_path[0] == "metadata"):
        return field._replace(form=TEXT)
    return field if _can_hold(schema, field.shape) else None


def _can_hold(schema: Shape, pod_shape: Shape) -> bool:
    """Tell whether a field with this schema can hold a value of a pod field's shape."""
    if schema.kind == "any":
        return True
    if pod_shape.kind == "list":
        return schema.kind == "list" and _can_hold(schema.item, pod_shape.item)
    if pod_shape.kind == "map":
        return schema.kind == "map" and schema.keeps_unknown_fields and schema.item.kind in ("string", "any")
    if pod_shape.kind in ("boolean", "integer"):
        return schema.kind == pod_shape.kind
    if pod_shape.kind != "struct":
        return schema.kind in ("string", "choice")
    if schema.kind == "map":
        return schema.keeps_unknown_fields and schema.item.kind == "any"
    # Operators leave fields out and add some of their own, so it is enough that most of the fields are the pod's.
    return 2 * len(schema.fields.keys() & pod_shape.fields.keys()) > len(schema.fields)
