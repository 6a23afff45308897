"""Reads a custom kind's schema from its CustomResourceDefinition."""

from __future__ import annotations

from collections.abc import Iterable

from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._schema.openapi import read_schema
from .._schema.shapes import Shape

CRD = "CustomResourceDefinition"


def is_crd(manifest: Manifest) -> bool:
    """Return whether a manifest is a CustomResourceDefinition."""
    return manifest.get("kind") == CRD


def schema_among(manifests: Iterable[Manifest], api_version: str, kind: str) -> Shape | None:
    """Return the schema that a CRD among the manifests gives to this kind, or None."""
    for crd in filter(is_crd, manifests):
        if dig(crd, "spec", "names", "kind") != kind:
            continue
        for version in crd["spec"].get("versions") or ():
            is_wanted = f"{crd['spec'].get('group')}/{dig(version, 'name')}" == api_version
            if is_wanted and (schema := dig(version, "schema", "openAPIV3Schema")):
                return read_schema(schema)
    return None
