"""What the cluster shows of the operator version that is installed, and a table's layout fitted to that version.

A table knows the fields of every version of its operator. The installed CRD and the resource's workloads tell which of
them count here.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._layers.layers import CONTAINER_LISTS
from ..._objects.kinds import dig, display_name, pod_template
from ..._objects.reference import Manifest
from ..._schema.changes import Path, paths_overlap
from ..._schema.selectors import requirement_text, requirements_of
from ..._schema.shapes import Shape
from ..context import Context
from ..coverage import Unreached
from ..custom.finder import find_sites
from ..custom.layout import Field, Layout, Objection, Part
from ..custom.matching import Matches, match_workloads, pod_labels
from ..custom.sites import Hints, layout_from
from .operator_sdk import MANAGED_BY


class Installation(NamedTuple):
    """One resource as it is stored, with its kind's schema and the workloads that its operator has made."""

    resource: Manifest
    context: Context
    # The schema of `spec`. It is None if it cannot be read or lists no fields, and the table then decides alone.
    spec_schema: Shape | None
    owned_workloads: Sequence[Manifest]
    # The namespace's workloads that carry the operator's label, for this resource or for another.
    labelled_workloads: Sequence[Manifest]

    def lacks(self, *path: str) -> bool:
        """Tell whether the CRD is known not to list this field below `spec`.

        A CRD that keeps unknown fields still lacks such a field, since its operator does not read the value.
        """
        schema = self.spec_schema
        for key in path:
            if not schema or not schema.fields:
                return False
            if key not in schema.fields:
                return True
            schema = schema.fields[key]
        return False

    def lists(self, *path: str) -> bool:
        """Tell whether the CRD is known to list this field below `spec`."""
        return self.spec_schema is not None and not self.lacks(*path)

    def match(self, parts: Sequence[Part]) -> Matches:
        """Sort the resource's workloads into these parts."""
        return match_workloads(self.resource, parts, self.labelled_workloads, self.owned_workloads)

    def with_live_containers(self, parts: Sequence[Part]) -> list[Part]:
        """Return the parts with the containers that their workloads have, in place of those that the table lists."""
        by_part = self.match(parts).by_part
        return [_with_containers_of(by_part[part.name][0], part) if part.name in by_part else part for part in parts]


class OperatorTable(NamedTuple):
    """What the collection knows about an operator that is written in Ansible."""

    name: str  # The operator puts this name into the label `app.kubernetes.io/managed-by`.
    layout: Callable[[Manifest, Installation], Layout]
    # This objection holds for every part, so it also holds for a part that only the CRD shows.
    objection: Objection | None = None


def read_installation(table: OperatorTable, resource: Manifest, context: Context) -> Installation:
    """Read the resource's schema and its workloads."""
    schema = context.schema(resource)
    spec_schema = schema.child("spec") if schema and schema.child("spec").fields else None
    namespace = dig(resource, "metadata", "namespace")
    owned: list[Manifest] = []
    labelled: list[Manifest] = []
    for kind in ("Deployment", "StatefulSet") if namespace else ():
        owned += context.ownership.owned_by(resource, kind) or ()
        neighbours = context.items("apps/v1", kind, namespace)
        labelled += [workload for workload in neighbours if pod_labels(workload).get(MANAGED_BY) == table.name]
    return Installation(resource, context, spec_schema, owned, labelled)


def installed_layout(table: OperatorTable, installation: Installation, manifest: Manifest) -> Layout:
    """Return the table's layout for the manifest, fitted to the operator version that is installed."""
    layout = table.layout(manifest, installation)
    fields = [
        field._replace(is_ignored=True) if _is_unlisted(field, installation) else field for field in layout.fields
    ]
    layout = _with_further_parts(layout._replace(fields=fields), table, installation, manifest)
    matches = installation.match(layout.parts)
    # A block cannot start new pods if the part's pods are there already.
    parts = [part._replace(missing_block="") if part.name in matches.by_part else part for part in layout.parts]
    return layout._replace(parts=parts, unreached=[*map(_as_unreached, matches.strays), *layout.unreached])


def _is_unlisted(field: Field, installation: Installation) -> bool:
    return installation.lacks(*map(str, field.form.stored_in(field.path)))


def _with_further_parts(layout: Layout, table: OperatorTable, installation: Installation, manifest: Manifest) -> Layout:
    """Add the parts that the CRD has and the table does not know, as they are found for any other operator."""
    schema = installation.context.schema(installation.resource)
    if not schema or not installation.spec_schema:
        return layout
    known_paths = [field.path for field in layout.fields]
    sites = [site for site in find_sites(schema) if not site.is_guess and not _overlaps(site.fields, known_paths)]
    further = layout_from(sites, Hints(), manifest)
    return layout._replace(
        parts=[*layout.parts, *(part._replace(objection=table.objection) for part in further.parts)],
        fields=[*layout.fields, *further.fields],
        seeds={**layout.seeds, **further.seeds},
    )


def _overlaps(fields: Sequence[Field], paths: Sequence[Path]) -> bool:
    return any(paths_overlap(field.path, path) for field in fields for path in paths)


def _with_containers_of(workload: Manifest, part: Part) -> Part:
    spec = pod_template(workload)["spec"]
    names = {key: [container["name"] for container in spec.get(key) or ()] for key in CONTAINER_LISTS}
    return part._replace(containers=names["containers"], init_containers=names["initContainers"])


def _as_unreached(workload: Manifest) -> Unreached:
    requirements = requirements_of(workload["spec"]["selector"])
    return Unreached(display_name(workload), ",".join(map(requirement_text, requirements)))
