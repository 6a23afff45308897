"""What a run makes of one object, in the terms of its pods."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..._errors import PodspecError
from ..._objects.reference import Manifest
from ..._plan.edit import Edit
from ..._predict.comparison import unmet_changes
from ..._record.record import SPELLING
from ..._report.diffs import field_of
from ..._report.rows import Action, Row
from ..._schema.changes import Change, changes_between, path_key
from ..._wording import abridged
from .request import Request
from .subjects import Subject


@dataclass
class Outcome:
    """One subject after the run.

    Attributes:
        subject: The object.
        edit: The merge of its settings, or None if no component selects it.
        own_result: The object as it is rendered with this owner's settings.
        result: The object as the deployer will get it, with the settings of later owners too.
    """

    subject: Subject
    edit: Edit | None
    own_result: Manifest
    result: Manifest

    @property
    def settings(self) -> Sequence[Change]:
        """The changes that this run's settings make."""
        return self.edit.setting_changes if self.edit else ()

    @cached_property
    def changes(self) -> list[Change]:
        """The changes that the deployer will see."""
        return self._changes_between(self.subject.item.current or self.subject.item.beneath, self.result)

    @cached_property
    def former_settings(self) -> list[Change]:
        """The changes that this owner and later ones had generated before the run."""
        item = self.subject.item
        return self._changes_between(item.beneath, item.current or item.beneath)

    @cached_property
    def taken_back(self) -> set[str]:
        """The fields that lose a former setting."""
        lost = {path_key(change.path) for change in self.former_settings}
        lost -= {path_key(change.path) for change in self.settings if lost}
        return fields_of([change for change in self.changes if lost and path_key(change.path) in lost])

    @property
    def row(self) -> Row:
        """Its row, before the preflight."""
        subject = self.subject
        action = Action.UNCHANGED if not self.changes else Action.CHANGED if self.settings else Action.RESTORED
        return Row.of(subject.named, action, self.changes)._replace(
            file=subject.item.file,
            taken_back=sorted(self.taken_back),
            deployer=f"Flux {subject.release.name}" if subject.release else "",
        )

    def overridden(self) -> list[Change]:
        """Return the settings that a later owner replaces."""
        source = self.subject.source
        if self.own_result == self.result:
            return []
        unmet_at_first = unmet_changes(self.settings, source.get(self.own_result), source.shape)
        unmet = unmet_changes(self.settings, source.get(self.result), source.shape)
        return [change for change in unmet if change not in unmet_at_first]

    def _changes_between(self, before: Manifest, after: Manifest) -> list[Change]:
        source = self.subject.source
        changes = () if before == after else changes_between(source.shape, source.get(before), source.get(after))
        return [change for change in changes if change.path[0] != SPELLING]


def fields_of(changes: Sequence[Change]) -> set[str]:
    """Return the fields of a pod or a container that the changes are in."""
    return {field_of(change) for change in changes if not change.is_bookkeeping}


def refuse_unrelated_task(outcomes: Sequence[Outcome], request: Request) -> None:
    """Raise if a task that names no owner would take back what another such task has written."""
    lost = [f"{field} of {outcome.subject.ref}" for outcome in outcomes for field in sorted(outcome.taken_back)]
    if request.names_owner or request.is_undo or not lost:
        return
    if not any(fields_of(outcome.former_settings) & fields_of(outcome.settings) for outcome in outcomes):
        option = f"{request.prefix}owner"
        raise PodspecError(
            f"This task would take back {abridged(lost, 4)}, which an earlier task has written under the same owner, "
            f"`default`. To keep both, give this task an `{option}` of its own. To replace the earlier settings, set "
            f"`{option}: default`"
        )
