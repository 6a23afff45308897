"""Writes the table that drives the merge, from the API server's OpenAPI."""

from __future__ import annotations

import re

from ansible_collections.podspec.core.plugins.module_utils._schema.openapi import read_schema
from ansible_collections.podspec.core.plugins.module_utils._schema.shapes import Shape
from tools.binaries import ROOT
from tools.control_plane import control_plane
from tools.kube import Kube

TABLE = ROOT / "plugins/module_utils/_schema/table.py"
_ROOT_TYPE = "io.k8s.api.core.v1.PodTemplateSpec"
# ansible-test refuses longer lines.
_WIDTH = 160
_FILE = '''"""The types under PodTemplateSpec in Kubernetes {version}. Written by `make schema`: do not edit.

A type is its name and its fields, up to a semicolon. `[]T` is a list and `[a,b]T` one keyed by the fields a and b, with
`=` before a key's default. `{{}}T` is a mapping with free keys, `A|B` an enumeration, and `!` marks a required field.
"""

# ruff: noqa: E501
TABLE = """
{rows}
"""
'''


def render_table(kube: Kube) -> str:
    """Return the text of `table.py` for the Kubernetes version of this API server."""
    schemas = kube.request("GET", "/openapi/v3/api/v1")["components"]["schemas"]
    rows: dict[str, str] = {}
    _notation(read_schema({"$ref": _ROOT_TYPE}, schemas), rows)
    version = kube.request("GET", "/version")
    text = _wrapped("; ".join(f"{name} {fields}" for name, fields in sorted(rows.items())))
    return _FILE.format(version=f"{version['major']}.{version['minor']}", rows=text)


def _notation(shape: Shape, rows: dict[str, str]) -> str:
    """Return a shape in the table's notation, and add the types that it refers to to `rows`."""
    if shape.kind == "list":
        keys = ",".join(f"{key}={default}" if default else key for key, default in shape.keys.items())
        return f"[{keys}]{_notation(shape.item, rows)}"
    if shape.kind == "map":
        return "{}" + _notation(shape.item, rows)
    if shape.kind == "choice":
        # Without a bar, a single choice would be read as the name of a type.
        return f"{shape.choices[0]}|" if len(shape.choices) == 1 else "|".join(shape.choices)
    if shape.kind == "struct" and shape.name not in rows:
        fields = []
        for name, field in shape.fields.items():
            required_mark = "!" if name in shape.required else ""
            fields.append(f"{name}:{_notation(field, rows)}{required_mark}")
        rows[shape.name] = " ".join(fields)
    return shape.name or shape.kind


def _wrapped(text: str) -> str:
    """Break the text into lines before a space or a bar, so that removing the line breaks restores it."""
    lines = [""]
    for piece in re.split(r"(?=[ |])", text):
        if len(lines[-1] + piece) > _WIDTH:
            lines.append("")
        lines[-1] += piece
    return "\n".join(lines)


if __name__ == "__main__":
    with control_plane() as plane:
        TABLE.write_text(render_table(plane.kube))
