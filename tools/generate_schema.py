"""Writes the table that drives the merge, from the API server's OpenAPI."""

from __future__ import annotations

import json
from typing import Any

from tools.binaries import ROOT
from tools.control_plane import control_plane
from tools.kube import Kube

TABLE = ROOT / "plugins/module_utils/_schema/table.py"
_ROOT_TYPE = "io.k8s.api.core.v1.PodTemplateSpec"
_SCALARS = {"Quantity": "quantity", "IntOrString": "int-or-string", "Time": "string", "FieldsV1": "any"}
_HEADER = '''"""The types under PodTemplateSpec in Kubernetes {version}. Written by `make schema`: do not edit.

`[]T` is a list and `[a,b]T` one keyed by the fields a and b, with `=` before a key's default.
`{{}}T` is a mapping with free keys, `A|B` an enumeration, and a closing `!` marks a required field.
"""

# fmt: off
# ruff: noqa: E501
TYPES = {{
'''


def render_table(kube: Kube) -> str:
    schemas = kube.request("GET", "/openapi/v3/api/v1")["components"]["schemas"]
    types: dict[str, dict[str, str]] = {}

    def describe(field: dict[str, Any]) -> str:
        if reference := _reference(field):
            return visit(reference)
        if field["type"] == "array":
            entry = schemas.get(_reference(field["items"]), {}).get("properties", {})
            defaults = {key: entry[key].get("default") for key in field.get("x-kubernetes-list-map-keys", ())}
            keys = ",".join(f"{key}={default}" if default else key for key, default in defaults.items())
            return f"[{keys}]{describe(field['items'])}"
        if field["type"] == "object":
            return "{}" + describe(field["additionalProperties"])
        return "|".join(field["enum"]) + "|" * (len(field["enum"]) == 1) if "enum" in field else field["type"]

    def visit(reference: str) -> str:
        name, schema = reference.rpartition(".")[2], schemas[reference]
        if name not in _SCALARS and name not in types:
            types[name] = {
                key: describe(field) + "!" * (key in schema.get("required", ()))
                for key, field in schema["properties"].items()
            }
        return _SCALARS.get(name, name)

    visit(_ROOT_TYPE)
    version = kube.request("GET", "/version")
    rows = "".join(f'    "{name}": {json.dumps(fields)},\n' for name, fields in sorted(types.items()))
    return _HEADER.format(version=f"{version['major']}.{version['minor']}") + rows + "}\n"


def _reference(field: dict[str, Any]) -> str:
    return field.get("allOf", [field])[0].get("$ref", "").rpartition("/")[2]


if __name__ == "__main__":
    with control_plane() as plane:
        TABLE.write_text(render_table(plane.kube))
