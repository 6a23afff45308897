"""Which workloads follow from a run's edits: those that it writes, and those that operators make of its resources."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._errors import Warn
from .._objects.kinds import is_workload, pod_template
from .._objects.reference import Manifest, ObjectRef
from .._predict.candidate import Candidate
from .._report.rows import Action
from .edit import Edit


class Consequence(NamedTuple):
    """An object for the predictor, with the edit that brings it about."""

    candidate: Candidate
    edit: Edit
    # The part of the custom resource that the workload runs. It is empty for an object that is written itself.
    part: str = ""
    # The run also writes this workload itself, with the same result, in this edit.
    same_as: Edit | None = None


def consequences_of(edits: Sequence[Edit], warn: Warn, with_unchanged_parts: bool = False) -> list[Consequence]:
    """Return what the predictor must judge for these edits. Every task that checks or asks goes through this."""
    direct_edits = {edit.row.ref: edit for edit in edits if is_workload(edit.result)}
    written = {ref: edit.result for ref, edit in direct_edits.items()}
    consequences = []
    for edit in edits:
        has_new_parts = with_unchanged_parts or edit.row.action is Action.CREATED
        for expected in edit.source.outcome(edit.result, has_new_parts, warn, written):
            twin = direct_edits.get(ObjectRef.of(expected.manifest)) if expected.part else None
            same_as = twin if twin and _has_same_pods(twin.result, expected.manifest) else None
            is_undo = edit.is_undo and (same_as is None or same_as.is_undo)
            settings = expected.settings if expected.part else edit.setting_changes or None
            candidate = Candidate(
                expected.manifest,
                expected.staying,
                expected.operator_crash,
                edit.row.ref,
                () if is_undo else settings,
            )
            consequences.append(Consequence(candidate, edit, expected.part, same_as))
    return _without_doubles(consequences)


def _without_doubles(consequences: list[Consequence]) -> list[Consequence]:
    """Handle the workloads that are written both directly and through their resource.

    Where the two agree, one judgement serves both. Where they differ, the direct write goes last: the predictor takes
    the first version of a workload as part of the run, and judges a later one by itself.
    """
    through_resource = {ObjectRef.of(item.candidate.manifest) for item in consequences if item.part}
    agreeing = {item.same_as.row.ref for item in consequences if item.same_as}
    kept = [item for item in consequences if item.edit.row.ref not in agreeing]
    return sorted(kept, key=lambda item: item.edit.row.ref in through_resource)


def _has_same_pods(workload: Manifest, other: Manifest) -> bool:
    return pod_template(workload) == pod_template(other)
