"""A node or a pool as users describe one: a name, labels, taints and sizes."""

from __future__ import annotations

from typing import Any

from .._schema.shapes import POD_SPEC, Shape
from .._wording import suggestion, type_name
from .layers import is_empty
from .reader import LayerReader
from .where import Where

TAINT_KEYS = ("key", "value", "effect")
# A taint is written as the toleration for it is.
_SHAPES = {"labels": POD_SPEC.fields["nodeSelector"], "taints": POD_SPEC.fields["tolerations"]}


def read_node(reader: LayerReader, entry: Any, where: Where, **own_shapes: Shape) -> dict[str, Any]:
    """The keys that are given and not empty: `labels`, `taints`, and those of `own_shapes`."""
    shapes = {**own_shapes, **_SHAPES}
    if not isinstance(entry, dict):
        raise where.error(f"expected a mapping such as {{name: gpu, labels: {{pool: gpu}}}}; got {type_name(entry)}")
    for key in entry:
        if key not in shapes:
            raise where.error(f"unknown key {key!r}; {suggestion(str(key), shapes)}")
    given = {key: reader.read(shapes[key], item, where.key(key)) for key, item in entry.items() if not is_empty(item)}
    for key, mapping in given.items():
        # The reader also takes the nulls and directives of a layer.
        for name, value in mapping.items() if isinstance(mapping, dict) else ():
            if value is None or name.startswith("$"):
                raise where.key(key).error(f"{name} does not describe a node; give it a value, or leave it out")
    taints = [{key: each[key] for key in TAINT_KEYS if each.get(key)} for each in given.get("taints", ())]
    if not all("key" in taint and "effect" in taint for taint in taints):
        raise where.key("taints").error("a taint needs a key and an effect; write key=value:NoSchedule")
    return {**given, "taints": taints}
