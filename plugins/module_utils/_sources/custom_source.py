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
from .custom.layout import Layout
from .custom.relation import NO_RELATION, Relation
from .custom.resource import CustomResource
from .custom.sites import Hints, layout_from, template_site
from .operators.installation import installed_layout, read_installation
from .operators.tables import HINTS, RELATIONS, TABLES
from .source import PodSource


def custom_source(manifest: Manifest, context: Context, is_bundled: bool) -> PodSource:
    """Return the pod source of a custom resource."""
    spec = manifest.get("spec") or {}
    if not isinstance(spec, dict):
        raise PodspecError(f"{display_name(manifest)}: spec is {type_name(spec)}; give a mapping")
    group_and_kind = manifest["apiVersion"].rpartition("/")[0], manifest["kind"]
    if table := TABLES.get(group_and_kind):
        installation = read_installation(table, manifest, context)
        return CustomResource(manifest, partial(installed_layout, table, installation), context, is_bundled)
    hints, relation = HINTS.get(group_and_kind, Hints()), RELATIONS.get(group_and_kind, NO_RELATION)
    return _source_from_schema(manifest, hints, relation, context, is_bundled)


def _source_from_schema(
    manifest: Manifest, hints: Hints, relation: Relation, context: Context, is_bundled: bool
) -> PodSource:
    schema = None if hints.sites else context.schema(manifest)
    if hints.sites:
        sites = hints.sites
    elif schema:
        sites = find_sites(schema)
    else:
        sites = [template_site(("template",), is_guess=True)]

    def layout_of(resource: Manifest) -> Layout:
        layout = layout_from(sites, hints, resource)
        # Only the stored resource is sure to have the status, which may name the resource that it inherits from.
        with_status = {**manifest, "spec": resource.get("spec")}
        return relation.inherit(layout, with_status, context) if relation.inherit else layout

    if layout_of(manifest).parts:
        return CustomResource(manifest, layout_of, context, is_bundled, relation)
    return PodSource() if schema and not _allows_anything(schema) else _UnknownSource()


def _allows_anything(schema: Shape) -> bool:
    """Tell whether the schema lets `spec` hold anything, and so cannot prove that the resource has no pods."""
    return not schema.child("spec").fields and schema.fields.get("spec", schema).keeps_unknown_fields


class _UnknownSource(PodSource):
    """The source of a custom resource that may have pods, while nothing tells where."""

    is_unknown = True

    def check_record(self, changes: Sequence[Change]) -> None:
        """Raise if there are recorded changes, since their fields cannot be found."""
        if changes:
            raise PodspecError("the cluster publishes no schema for it now, so its settings cannot be found; run again")

    def why_not_judged(self, result: Manifest) -> list[str]:
        """Return that the resource's pods, if it has any, cannot be found."""
        return ["No schema tells whether it holds pods, so none were judged. To fix: give its CRD a schema."]
