"""One owner's edit among the others'. Owners stack in the order in which they first wrote."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .._errors import PodspecError
from .._schema.changes import ORDER, Change, Path, changes_between
from .._schema.shapes import Shape
from .annotation import Entry
from .replay import in_live_order, is_terms, redo, undo, value_at


class OwnerStack:
    """Takes every owner's changes off a live value, and puts them back with one owner's made afresh."""

    def __init__(self, shape: Shape, live: Any, record: list[Entry], owner: str) -> None:
        self._shape, self._live = shape, live
        self.pristine = live
        held: list[Entry] = []
        for entry in reversed(record):
            self.pristine, changes = undo(shape, self.pristine, entry.changes)
            held.insert(0, entry._replace(changes=changes))
        self._was = redo(shape, self.pristine, [change for entry in held for change in entry.changes])
        place = next((index for index, entry in enumerate(held) if entry.owner == owner), len(held))
        self.below, self.above = held[:place], held[place + 1 :]
        self._lapsed = [
            change
            for entry, remaining in zip(record, held)
            if entry.owner == owner
            for change in entry.changes
            if change not in remaining.changes
            and value_at(shape, self.pristine, change.path) not in (None, change.before)
        ]
        self._others = self.below + self.above
        self._base = self.pristine
        self._meant: list[Change] = []
        self._claims: list[Change] = []

    def rebuild(self, pristine: Any, edit: Callable[[Any], Any]) -> Any:
        """The value to write. `below` and `above` then hold the other owners' entries for it."""
        self._base, self.below = self._replayed(pristine, self.below)
        edited = edit(self._base)
        self._meant = list(changes_between(self._shape, self._base, edited))
        if self.below:
            # What a lower owner has set already must stay when that owner leaves. The edit may need its containers.
            with suppress(PodspecError):
                self._claims = self._met(list(changes_between(self._shape, pristine, edit(pristine))), self._base)
        result, self.above = self._replayed(edited, self.above)
        return in_live_order(self._shape, self._live, self._was, result)

    def own_changes(self, stored: Any) -> list[Change]:
        """What to record, given what the API server makes of the value: its defaults and admission's rewrites."""
        for entry in reversed(self.above):
            stored = undo(self._shape, stored, entry.changes)[0]
        areas = [_area(change.path) for change in self._meant]
        made = [each for each in changes_between(self._shape, self._base, stored) if _area(each.path) in areas]
        # The stored order also shows where others have put their entries since. Only the edit's own order is ours.
        orders = [change for change in self._meant if change.path[-1] == ORDER]
        return [*orders, *(change for change in made if change.path[-1] != ORDER), *self._met(self._claims, stored)]

    def entries(self, own: Entry | None) -> list[Entry]:
        """The new record. An owner with nothing to undo stays in it only to keep its place below another."""
        entries = [*self.below, *([own] if own else []), *self.above]
        while entries and not (entries[-1].changes or entries[-1].manifest):
            entries.pop()
        return entries

    def left_as_edited(self, result: Any) -> list[Path]:
        """This owner's fields that someone has edited since, and that the result leaves to them."""
        paths = (change.path for change in self._lapsed)
        return [
            path for path in paths if value_at(self._shape, result, path) == value_at(self._shape, self._live, path)
        ]

    def others_changed(self) -> bool:
        """Whether the rebuild has changed what another owner's undo must restore."""
        return not all(map(Entry.says_the_same, self._others, self.below + self.above))

    def overruled(self) -> list[tuple[str, Path]]:
        """This owner's fields on which a later owner has the last word."""
        own = [each.path for each in self._meant if not each.is_bookkeeping]
        return [
            (entry.owner, change.path)
            for entry in self.above
            for change in entry.changes
            if change.path in own and change.before != change.after and not is_terms(self._shape, change)
        ]

    def _replayed(self, value: Any, entries: list[Entry]) -> tuple[Any, list[Entry]]:
        replayed = []
        for entry in entries:
            before, value = value, redo(self._shape, value, entry.changes)
            changes = [*changes_between(self._shape, before, value), *self._met(entry.changes, before)]
            replayed.append(entry._replace(changes=changes))
        return value, replayed

    def _met(self, changes: list[Change], value: Any) -> list[Change]:
        """The changes whose result the value holds already, as claims that replace nothing."""
        return [
            change._replace(before=change.after)
            for change in changes
            if (change.before == change.after or not change.is_bookkeeping)
            and value_at(self._shape, value, change.path) == change.after
        ]


def _area(path: Path) -> Path:
    """A field of the pod, or of one of its containers."""
    return path[:4] if path[1:2] in (("containers",), ("initContainers",)) else path[:2]
