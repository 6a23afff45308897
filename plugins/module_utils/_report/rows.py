"""The one record of what a task says about an object. The table, the diff, the page and the result are made from it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._findings.departures import Departure
from .._findings.finding import Finding
from .._findings.placement import Placement, Verdict
from .._objects.reference import Manifest, ObjectRef
from .._schema.changes import Change
from .._sources.coverage import Coverage
from .._text_enum import TextEnum
from .diffs import Diff, diff_of, field_of
from .last_change import LastChange


class Action(TextEnum):
    """What a run did to an object, or in check mode would do."""

    UNCHANGED = "unchanged"
    CHANGED = "changed"
    CREATED = "created"
    RESTORED = "restored"
    DELETED = "deleted"
    # The owner has left the undo record, and its values stay.
    KEPT = "kept"
    # A drain has moved a workload's pods off its nodes.
    MOVED = "moved"
    # The node is cordoned, but its drain has not finished.
    CORDONED = "cordoned"
    DRAINED = "drained"
    UNCORDONED = "uncordoned"
    FAILED = "failed"
    NOT_STARTED = "not_started"
    ROLLED_BACK = "rolled_back"
    # The write got no answer, and the object could not be read back.
    UNCONFIRMED = "unconfirmed"

    @property
    def is_write(self) -> bool:
        """Whether the object has been written, or is planned to be."""
        of_drain = (Action.MOVED, Action.CORDONED, Action.DRAINED, Action.UNCORDONED)
        return self in (Action.CHANGED, Action.CREATED, Action.RESTORED, Action.DELETED, Action.KEPT, *of_drain)


class Setting(NamedTuple):
    """One field that an owner has set on an object. Its values have their secrets hidden."""

    owner: str
    role: str | None
    time: str | None
    field: str
    before: Any = None
    after: Any = None
    # Whether the object still holds the value. It is None for a definition, whose values are not recorded.
    in_force: bool | None = None
    # The deployer that declares this value itself by now, if there is one.
    declared_by: str | None = None


class Fingerprint(NamedTuple):
    """A digest of one object's changes. It may follow from hidden values, so it is never shown."""

    digest: str
    # A write may also change only the undo record or the fields' ownership.
    changes_fields: bool
    has_hidden_values: bool


class Row(NamedTuple):
    """One object in a task's report."""

    ref: ObjectRef
    api_version: str
    action: Action
    # The fields of the pod that change.
    fields: Sequence[str] = ()
    diff: Diff | None = None
    # A custom resource has a placement for each of its parts. A workload has one, under the empty name.
    placements: Mapping[str, Placement] = {}
    # What went wrong and how to fix it, in one line.
    problem: str = ""
    # Which of a custom resource's pods the settings reach.
    coverage: Coverage | None = None
    batch: int | None = None
    # Something that is no failure but worth a line, such as pods that stay.
    note: str = ""
    # This is counted only after a wait, or for the page.
    pods_by_pool: Mapping[str, int] | None = None
    deleted_pods: Sequence[str] = ()
    # The file that holds the object's manifest.
    file: str | None = None
    # What the object's undo record says that each owner has set.
    settings: Sequence[Setting] = ()
    # After a wait: the object still holds the settings, and all of its pods are ready and show them.
    verified: bool | None = None
    # These findings are about the object itself, and belong to none of its placements.
    own_findings: Sequence[Finding] = ()
    # These fields lose a setting that the owner gave earlier.
    taken_back: Sequence[str] = ()
    # Whatever deploys the object, with its repository and path where they can be read.
    deployer: str = ""
    fingerprint: Fingerprint | None = None
    last_change: LastChange | None = None
    # In a drain, a workload's row says how its pods leave, and a node's row names the pods that are still on it.
    departures: Sequence[Departure] = ()
    pods_left: Sequence[str] = ()

    @classmethod
    def of(cls, manifest: Manifest, action: Action, changes: Sequence[Change] = ()) -> Row:
        """Return the row of an object that gets these changes."""
        ref = ObjectRef.of(manifest)
        shown = [change for change in changes if not change.is_bookkeeping]
        diff = diff_of(ref, shown, is_new=action is Action.CREATED) if action.is_write else None
        return cls(ref, manifest.get("apiVersion", ""), action, list(dict.fromkeys(map(field_of, shown))), diff)

    def failed(self, problem: object) -> Row:
        """Return the row as that of an object which was not written because of this problem."""
        in_one_line = " ".join(str(problem).removeprefix(f"{self.ref}: ").split())
        return self._replace(action=Action.FAILED, problem=in_one_line)

    def placed(self, placements: Mapping[str, Placement]) -> Row:
        """Return the row with the preflight's placements. It has failed if one of them is refused."""
        row = self._replace(placements=dict(placements))
        refusals = dict.fromkeys(placement.refusal for placement in placements.values() if placement.refusal)
        return row.failed(" ".join(refusals)) if refusals else row

    def with_own_findings(self, findings: Sequence[Finding], refusal: str) -> Row:
        """Return the row with the findings about its object. It has failed if they are refused."""
        row = self._replace(own_findings=list(findings))
        return row.failed(f"{self.problem} {refusal}") if refusal else row

    def not_started(self) -> Row:
        """Return a planned row as it stands before its write."""
        return self._replace(action=Action.NOT_STARTED) if self.action.is_write else self

    @property
    def verdict(self) -> Verdict | None:
        """The worst verdict among its parts, or None if it was not judged."""
        verdicts = (placement.verdict for placement in self.placements.values())
        return max(verdicts, key=lambda verdict: verdict.gravity, default=None)

    @property
    def findings(self) -> list[Finding]:
        """The findings of all its parts, and then its own. Those of a resource's part start with the part's name."""
        of_parts = [
            finding._replace(message=f"{part}: {finding.message}") if part else finding
            for part, placement in self.placements.items()
            for finding in placement.findings
        ]
        return [*of_parts, *self.own_findings]


def joined_sentences(*sentences: str) -> str:
    """Join the sentences that are not empty, with a full stop between them."""
    *leading, last = [sentence for sentence in sentences if sentence] or [""]
    return " ".join([*(f"{sentence.rstrip('.')}." for sentence in leading), last])
