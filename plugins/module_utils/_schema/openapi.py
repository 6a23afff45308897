"""Reads an OpenAPI v3 schema, of a built-in kind or of a custom resource, as a shape."""

from __future__ import annotations

from typing import Any

from .shapes import Shape

# OpenAPI describes these types as plain strings or objects, which says too little or too much about them.
_SPECIAL_TYPES = {"Quantity": "quantity", "IntOrString": "int-or-string", "Time": "string", "FieldsV1": "any"}


def read_schema(schema: dict[str, Any], named: dict[str, Any] | None = None) -> Shape:
    """Return the shape that an OpenAPI schema describes.

    `named` holds the schemas that a `$ref` may point to. A custom resource needs none, because its types are inline.
    """
    return _SchemaReader(named or {}).read(schema)


class _SchemaReader:
    """Reads schemas that may refer to each other, and builds each named struct only once."""

    def __init__(self, named_schemas: dict[str, Any]) -> None:
        self._named_schemas = named_schemas
        self._structs: dict[str, Shape] = {}

    def read(self, schema: Any, full_name: str = "") -> Shape:
        """Return the shape of a schema. A named schema has a `full_name` such as `io.k8s.api.core.v1.PodSpec`."""
        if not isinstance(schema, dict):
            schema = {}
        if reference := _referenced_name(schema):
            return self._structs.get(reference) or self.read(self._named_schemas.get(reference), reference)
        name = full_name.rpartition(".")[2]
        if name in _SPECIAL_TYPES:
            return Shape(_SPECIAL_TYPES[name])
        if schema.get("x-kubernetes-int-or-string"):
            return Shape("int-or-string")
        if schema.get("type") == "array":
            return self._list(schema)
        if schema.get("properties"):
            return self._struct(schema, name, full_name)
        if schema.get("type") == "object":
            return self._map(schema)
        kind = "choice" if "enum" in schema else schema.get("type", "any")
        return Shape(kind, choices=tuple(schema.get("enum", ())), default=schema.get("default"))

    def _list(self, schema: dict[str, Any]) -> Shape:
        item = self.read(schema.get("items"))
        keys = schema.get("x-kubernetes-list-map-keys", ())
        return Shape("list", element=item, keys={key: item.child(key).default or None for key in keys})

    def _struct(self, schema: dict[str, Any], name: str, full_name: str) -> Shape:
        shape = Shape("struct", name, required=tuple(schema.get("required", ())))
        # The shape is remembered before its fields are read, because a type may contain itself.
        self._structs[full_name] = shape
        shape.fields = {key: self.read(field) for key, field in schema["properties"].items()}
        shape.default = schema.get("default")
        shape.keeps_unknown_fields = _keeps_unknown_fields(schema)
        return shape

    def _map(self, schema: dict[str, Any]) -> Shape:
        return Shape(
            "map",
            element=self.read(schema.get("additionalProperties")),
            default=schema.get("default"),
            keeps_unknown_fields=_keeps_unknown_fields(schema),
        )


def _referenced_name(schema: dict[str, Any]) -> str:
    """Return the name that the schema refers to, or empty text. Kubernetes wraps most references in `allOf`."""
    holder = schema["allOf"][0] if schema.get("allOf") else schema
    return holder.get("$ref", "").rpartition("/")[2]


def _keeps_unknown_fields(schema: dict[str, Any]) -> bool:
    return bool(schema.get("x-kubernetes-preserve-unknown-fields") or schema.get("additionalProperties"))
