"""The files and objects that a task did not judge."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .._objects.reference import ObjectRef
from .rows import Row


class Skipped(NamedTuple):
    """A file or an object that was not judged, with the reason."""

    reason: str
    kind: str | None = None
    namespace: str | None = None
    name: str | None = None
    file: str | None = None

    @classmethod
    def of(cls, ref: ObjectRef, reason: str, file: str | None = None) -> Skipped:
        """Return the record of an object that was not judged."""
        return cls(reason, ref.kind, ref.namespace, ref.name, file)

    @property
    def label(self) -> str:
        """The file, the object or both, as messages name them."""
        object_name = f"{self.kind} {self.namespace}/{self.name}" if self.kind else None
        return ": ".join(filter(None, (self.file, object_name)))


def labels_by_reason(skipped: Sequence[Skipped]) -> dict[str, list[str]]:
    """Return the labels of the skipped items under each reason."""
    labels = defaultdict(list)
    for item in skipped:
        labels[item.reason].append(item.label)
    return labels


def without_rows(skipped: Sequence[Skipped], rows: Sequence[Row]) -> list[Skipped]:
    """Leave out the objects that have a row too, whose finding gives the reason."""
    names = {(row.ref.kind, row.ref.namespace, row.ref.name) for row in rows}
    return [item for item in skipped if (item.kind, item.namespace, item.name) not in names]
