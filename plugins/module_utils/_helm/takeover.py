"""Hands to a release the fields that `apply` has written, where the release's settings now give those fields.

Helm 4 applies on the server, and is refused wherever it would change a field that another manager owns.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._cluster.access import ClusterAccess
from .._findings.check import NO_CHECK
from .._objects.reference import Manifest, ObjectRef
from .._plan.edit import Edit
from .._plan.field_managers import fields_given_by
from .._plan.pace import PACE_OPTIONS, Pace
from .._plan.patches import without_server_fields
from .._plan.plan import Plan
from .._plan.planner import edit_goals, plan_run
from .._plan.write import planned_write
from .._report.rows import Action, Row
from .._sources.context import Context
from .documents import named
from .records import Rendered


class TakeoverGoal(NamedTuple):
    """We no longer own those fields of an object that the release is about to set. No value changes."""

    ref: ObjectRef
    api_version: str
    rendered: Manifest
    # The fields of the pod, or of its containers, that the release's settings change.
    field_names: Sequence[str]

    @property
    def definition(self) -> None:
        """A takeover defines no object."""

    def edit(self, _access: ClusterAccess, _context: Context, live: Manifest | None) -> Edit | None:
        """Return the edit that changes only `managedFields`, if we own any of these fields."""
        if not live:
            return None
        current = without_server_fields(live)
        if fields := fields_given_by(self.rendered, self.field_names, live):
            return Edit(Row.of(current, Action.KEPT), current, planned_write(live, current, current, fields))
        return Edit(Row.of(current, Action.UNCHANGED), current)


def plan_takeover(access: ClusterAccess, rendered: Rendered, namespace: str) -> Plan:
    """Plan to give up the fields that the release's settings change. This is a query."""
    field_names = {row.ref: row.fields for row in rendered.rows if row.fields}
    manifests = [named(manifest, namespace) for manifest in rendered.manifests]
    goals = [
        TakeoverGoal(ref, manifest["apiVersion"], manifest, field_names[ref])
        for manifest, ref in zip(manifests, map(ObjectRef.of, manifests))
        if ref in field_names
    ]
    context = Context(access.reader)
    # An object that cannot be read here, such as one whose kind the chart has yet to install, is left to Helm.
    edits = [edit for edit in edit_goals(access, context, goals) if edit.write]
    return plan_run(access, context, goals, edits, NO_CHECK, Pace(retries=PACE_OPTIONS["retries"]["default"]))
