"""The contents of the undo record. docs/internals/undo-record.md describes how they are stored."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._layers.settings import Settings
from .._schema.changes import Change

# Under this key a source records how its text fields were written, so that undo can restore them to the letter.
SPELLING = "$spelling"
# A mapping with only this key stands for a value of which the record keeps just a digest.
DIGEST = "$sha256"


class Owner(NamedTuple):
    """A named user of the collection, with the settings that it has given to one object.

    Attributes:
        name: The name from the `owner` option.
        role: The role that chose the name, if the user did not. It keeps that owner apart from a user's of that name.
        settings: What is merged into the object for this owner.
        definition_outline: The keys of the definition that this owner last applied, without their values.
        time: When this owner last wrote the object. None if the record does not hold the owner's settings.
        replayed_changes: What is replayed in place of a merge, if the record does not hold the owner's settings.
    """

    name: str
    role: str | None = None
    settings: Settings = Settings([])
    definition_outline: dict[str, Any] | None = None
    time: str | None = None
    replayed_changes: Sequence[Change] = ()

    @property
    def key(self) -> tuple[str, str | None]:
        """Return what tells this owner from every other owner of the object."""
        return self.name, self.role

    @property
    def is_idle(self) -> bool:
        """Return whether this owner asks nothing of the object."""
        return self.settings.is_empty and not self.definition_outline and not self.replayed_changes


class Revision(NamedTuple):
    """A pod template that one of our writes replaced, and that `kubectl rollout undo` may bring back.

    Attributes:
        digest: The digest of the whole template.
        changes: Our changes that the write took away, each with a digest as its `after`.
        owner: The name of the owner whose write that was, if it is known.
    """

    digest: str
    changes: Sequence[Change]
    owner: str | None = None


class Record(NamedTuple):
    """Everything that the collection stores on one object.

    Attributes:
        owners: The owners, in the order in which they first wrote.
        changes: The changes from the original to what all the owners together made of it.
        earlier: The revisions that our writes replaced, newest first.
        fields_to_disown: Restored fields that the API server still lists under our field manager, as FieldsV1.
    """

    owners: Sequence[Owner] = ()
    changes: Sequence[Change] = ()
    earlier: Sequence[Revision] = ()
    fields_to_disown: dict[str, Any] | None = None


def digest(value: Any) -> str:
    """Return a short hash of a value, which does not depend on the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def digest_of_recorded(value: Any) -> str:
    """Return the digest of a value from the record, where the value may be stored as its digest already."""
    if isinstance(value, dict) and DIGEST in value:
        return value[DIGEST]
    return digest(value)
