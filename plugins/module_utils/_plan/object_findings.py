"""The findings about a written object itself, as opposed to those that the predictor has about its workloads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._cluster.access import ClusterAccess
from .._findings.finding import Finding
from .._findings.not_judged import NOT_JUDGED
from .._findings.overridden import OVERRIDDEN
from .._objects.reference import Manifest, ObjectRef
from .._predict.admission.replaced import describe_replaced, replaced_settings
from .._sources.context import Context
from .._sources.registry import is_custom, source_of
from .deployer_findings import deployer_findings
from .edit import Edit


def object_findings(
    access: ClusterAccess, edits: Sequence[Edit], node_pools: Sequence[Any], judges_unchanged: bool = False
) -> list[list[Finding]]:
    """Return the findings for each edit. A setting that is overridden is found even if the object needs no write.

    `judges_unchanged` is for a task that also judges the pods of objects which stay as they are.
    """
    context = Context(access.reader, [edit.result for edit in edits])
    planned = {edit.row.ref: edit.result for edit in edits}
    return [
        [*of_deployer, *_overridden(edit, planned), *_not_judged(edit, context, judges_unchanged)]
        for edit, of_deployer in zip(edits, deployer_findings(access, edits, node_pools))
    ]


def _overridden(edit: Edit, planned: Mapping[ObjectRef, Manifest]) -> Iterator[Finding]:
    if not edit.setting_changes:
        return
    shape, stored = edit.source.shape, edit.source.get(edit.result)
    replaced = replaced_settings(shape, edit.setting_changes, stored)
    if replaced:
        yield OVERRIDDEN.finding(
            f"The API server would store it with other values in {describe_replaced(shape, replaced, stored)}. "
            "To fix: change the mutating policy or webhook that does this, or leave out what the cluster drops."
        )
    kept = [change for change in edit.setting_changes if change not in replaced]
    for override in edit.source.overrides(edit.result, planned):
        if hidden := replaced_settings(shape, kept, override.view):
            yield OVERRIDDEN.finding(
                f"{override.by} has its own values, so its pods do not get "
                f"{describe_replaced(shape, hidden, override.view)}. To fix: give that resource the settings too."
            )


def _not_judged(edit: Edit, context: Context, judges_unchanged: bool) -> Iterator[Finding]:
    if not is_custom(edit.result) or not (edit.row.action.is_write or judges_unchanged):
        return
    # A resource without settings has been planned as a plain manifest, without a look at its schema.
    source = edit.source if edit.source.has_pods or edit.source.is_unknown else source_of(edit.result, context)
    if source.is_unknown or (edit.source.has_pods and (edit.pod_changes or not edit.write)):
        yield from map(NOT_JUDGED.finding, source.why_not_judged(edit.result))
