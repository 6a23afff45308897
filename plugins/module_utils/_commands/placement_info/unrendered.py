"""The row of a chart, or of a kustomization that cannot be rendered here."""

from __future__ import annotations

from ..._findings.not_judged import NOT_JUDGED
from ..._findings.placement import Placement, Verdict
from ..._manifest_files.folder import Unrendered
from ..._objects.reference import ObjectRef
from ..._report.rows import Action, Row


def unrendered_row(folder: Unrendered) -> Row:
    """Return a row which says that the folder was not judged, and why."""
    finding = NOT_JUDGED.finding(f"It was not judged, since {folder.reason}.")
    placement = Placement(Verdict.UNKNOWN, nodes=[], message=finding.message, findings=[finding])
    ref = ObjectRef("", folder.kind, None, folder.name)
    return Row(ref, "", Action.UNCHANGED, placements={"": placement}, file=folder.folder)
