"""Reads an OpenAPI v3 schema, of a built-in kind or of a custom resource, as a shape."""

from __future__ import annotations

from typing import Any

from .shapes import Shape

# OpenAPI calls these strings or objects, which says too little or too much about them.
_SCALARS = {"Quantity": "quantity", "IntOrString": "int-or-string", "Time": "string", "FieldsV1": "any"}


def read_schema(schema: dict[str, Any], named: dict[str, Any] | None = None) -> Shape:
    """`named` holds the schemas that a `$ref` may point to. A custom resource's schema has its types inline."""
    known: dict[str, Shape] = {}

    def read(node: Any, reference: str = "") -> Shape:
        node, name = node if isinstance(node, dict) else {}, reference.rpartition(".")[2]
        if target := (node.get("allOf") or [node])[0].get("$ref", "").rpartition("/")[2]:
            return known.get(target) or read((named or {}).get(target), target)
        if name in _SCALARS or node.get("x-kubernetes-int-or-string"):
            return Shape(_SCALARS.get(name, "int-or-string"))
        if node.get("type") == "array":
            item = read(node.get("items"))
            keys = node.get("x-kubernetes-list-map-keys", ())
            return Shape("list", element=item, keys={key: item.child(key).default or None for key in keys})
        if node.get("properties"):
            # Known before its fields are read, since a type may contain itself.
            known[reference] = shape = Shape("struct", name, required=tuple(node.get("required", ())))
            shape.fields = {key: read(field) for key, field in node["properties"].items()}
            shape.default, shape.keeps_unknown_fields = node.get("default"), _is_open(node)
            return shape
        if node.get("type") == "object":
            values = read(node.get("additionalProperties"))
            return Shape("map", element=values, default=node.get("default"), keeps_unknown_fields=_is_open(node))
        kind = "choice" if "enum" in node else node.get("type", "any")
        return Shape(kind, choices=tuple(node.get("enum", ())), default=node.get("default"))

    return read(schema)


def _is_open(node: dict[str, Any]) -> bool:
    return bool(node.get("x-kubernetes-preserve-unknown-fields") or node.get("additionalProperties"))
