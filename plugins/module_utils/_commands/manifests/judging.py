"""Has the preflight judge the objects as the deployer will write them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._checkout.destination import Item
from ..._cluster.access import ClusterAccess
from ..._cluster.errors import tolerating
from ..._deployers.markers import is_made_anew
from ..._errors import no_warning
from ..._findings.breaks_deploy import BREAKS_DEPLOY
from ..._findings.check import Preflight
from ..._findings.finding import Finding
from ..._findings.overridden import OVERRIDDEN
from ..._objects.kinds import is_workload
from ..._plan.checks import check_for, checked_edits, warn_of_idle_accept, with_object_findings
from ..._plan.edit import Edit
from ..._plan.manifest_edit import manifest_edit, named_manifest
from ..._predict.comparison import fields_text, unmet_changes
from ..._predict.manifest import COMPANIONS
from ..._report.rows import Action, Row
from ..._sources.context import Context
from .outcome import Outcome
from .request import Request


def judged_rows(
    access: ClusterAccess, request: Request, context: Context, outcomes: Sequence[Outcome], items: Sequence[Item]
) -> list[Row]:
    """Return a row for each subject that is selected or changes. `items` are all the objects in the files."""
    outcomes = [outcome for outcome in outcomes if outcome.edit or outcome.changes]
    rows = [outcome.row for outcome in outcomes]
    if request.check.mode is Preflight.SKIP:
        return rows
    edits = [_edit(access, context, outcome) for outcome in outcomes]
    companions = [
        manifest_edit(item.beneath, request.only_namespace or "default", None, context, True, no_warning)
        for item in items
        if item.beneath["kind"] in COMPANIONS and not is_workload(item.beneath)
    ]
    check = check_for(access, edits, request.check)
    edits = with_object_findings(access, checked_edits(access, [*edits, *companions], check)[: len(edits)], check)
    warn_of_idle_accept(access, edits, check)
    return [_with_judgement(row, edit.row) for row, edit in zip(rows, edits)]


def _with_judgement(row: Row, judged: Row) -> Row:
    row = row._replace(placements=judged.placements, own_findings=judged.own_findings)
    return row.failed(judged.problem) if judged.problem else row


def _edit(access: ClusterAccess, context: Context, outcome: Outcome) -> Edit:
    subject, source = outcome.subject, outcome.subject.source
    edit = outcome.edit or manifest_edit(subject.named, subject.namespace, None, context, True, no_warning)
    # Admission must not be blamed for what a later owner replaces, nor for a reference that kustomize renames.
    unmet = unmet_changes(outcome.settings, source.get(outcome.result), source.shape)
    return edit._replace(
        row=edit.row if outcome.changes else edit.row._replace(action=Action.UNCHANGED),
        result=named_manifest(outcome.result, subject.namespace),
        pod_changes=outcome.changes,
        is_undo=bool(outcome.changes) and not outcome.settings,
        setting_changes=[change for change in outcome.settings if change not in unmet],
        findings=list(_findings(access, outcome)),
    )


def _findings(access: ClusterAccess, outcome: Outcome) -> Iterator[Finding]:
    if overridden := outcome.overridden():
        yield OVERRIDDEN.finding(
            f"The settings of a later owner replace {fields_text(overridden)}. To fix: change them under that owner."
        )
    if outcome.changes and _is_immutable(access, outcome):
        yield BREAKS_DEPLOY.finding(
            f"The {outcome.subject.ref.kind} exists, and its pods cannot be changed, so the next deploy would be "
            "refused. To fix: delete it before that deploy, or leave it out."
        )


def _is_immutable(access: ClusterAccess, outcome: Outcome) -> bool:
    manifest = outcome.result
    if is_workload(manifest) and manifest["kind"] in ("Job", "Pod") and not is_made_anew(manifest):
        with tolerating(403, 404):
            return bool(access.reader.get_object(outcome.subject.ref, manifest["apiVersion"]))
    return False
