"""Reads a node or a node pool as users describe one, with a name, labels, taints and sizes."""

from __future__ import annotations

from typing import Any

from .._schema.shapes import POD_SPEC, Shape
from .._wording import suggestion, type_name
from .layers import is_empty
from .reader import LayerReader
from .where import Where

TAINT_KEYS = ("key", "value", "effect")
# Labels are written like a node selector, and a taint like the toleration for that taint.
_COMMON_SHAPES = {"labels": POD_SPEC.fields["nodeSelector"], "taints": POD_SPEC.fields["tolerations"]}


def read_node(reader: LayerReader, entry: Any, where: Where, **own_shapes: Shape) -> dict[str, Any]:
    """Return a node's description, with `taints` and those of its other keys that are not empty.

    The description may have `labels`, `taints` and the keys in `own_shapes`.
    """
    shapes = {**own_shapes, **_COMMON_SHAPES}
    if not isinstance(entry, dict):
        raise where.error(f"expected a mapping such as {{name: gpu, labels: {{pool: gpu}}}}; got {type_name(entry)}")
    for key in entry:
        if key not in shapes:
            raise where.error(f"unknown key {key!r}; {suggestion(str(key), shapes)}")
    node = {key: reader.read(shapes[key], value, where.key(key)) for key, value in entry.items() if not is_empty(value)}
    for key, value in node.items():
        if isinstance(value, dict):
            _refuse_patch_syntax(value, where.key(key))
    return {**node, "taints": [_as_taint(toleration, where.key("taints")) for toleration in node.get("taints", ())]}


def _refuse_patch_syntax(mapping: dict[str, Any], where: Where) -> None:
    """Refuse the nulls and directives that the reader accepts for layers, since a node is not merged with anything."""
    for key, value in mapping.items():
        if value is None or key.startswith("$"):
            raise where.error(f"{key} does not describe a node; give it a value, or leave it out")


def _as_taint(toleration: dict[str, Any], where: Where) -> dict[str, Any]:
    taint = {key: toleration[key] for key in TAINT_KEYS if toleration.get(key)}
    if "key" not in taint or "effect" not in taint:
        raise where.error("a taint needs a key and an effect; write key=value:NoSchedule")
    return taint
