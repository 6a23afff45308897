"""Chooses what tells a custom resource's layout: its operator's table, its schema, or the object itself."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from .._errors import PodspecError
from .._objects.kinds import display_name
from .._objects.reference import Manifest
from .._schema.changes import Change
from .._schema.shapes import Shape
from .._wording import type_name
from .context import Context
from .custom.finder import find_sites
from .custom.resource import CustomResource
from .custom.sites import Hints, layout_from, template_site
from .operators.tables import TABLES
from .source import PodSource


def custom_source(manifest: Manifest, context: Context, is_bundled: bool) -> PodSource:
    if not isinstance(spec := manifest.get("spec") or {}, dict):
        raise PodspecError(f"{display_name(manifest)}: spec is {type_name(spec)}; give a mapping")
    table = TABLES.get((manifest["apiVersion"].rpartition("/")[0], manifest["kind"]), Hints())
    if not isinstance(table, Hints):
        return CustomResource(manifest, table, context, is_bundled)
    schema = None if table.sites else context.schema(manifest)
    sites = table.sites or (find_sites(schema) if schema else [template_site(("template",), is_guess=True)])
    layout_of = partial(layout_from, sites, table)
    if layout_of(manifest).parts:
        return CustomResource(manifest, layout_of, context, is_bundled)
    # A schema that allows anything proves nothing.
    return PodSource() if schema and (schema.child("spec").fields or not _is_open(schema)) else _Unknown()


def _is_open(schema: Shape) -> bool:
    return schema.fields.get("spec", schema).keeps_unknown_fields


class _Unknown(PodSource):
    is_unknown = True

    def check_record(self, changes: Sequence[Change]) -> None:
        if changes:
            raise PodspecError("the cluster publishes no schema for it now, so its settings cannot be found; run again")
