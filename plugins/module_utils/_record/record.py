"""What the undo record holds. docs/undo-record.md has its format."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._layers.settings import Settings
from .._schema.changes import Change

# Under this key a source may say how its values are written, so that undo can restore a text to the letter.
SPELLING = "$spelling"
DIGEST = "$sha256"


class Owner(NamedTuple):
    name: str
    role: str | None = None  # Set by a role with a fixed name for its owner, which a user might choose too.
    settings: Settings = Settings([])
    definition_outline: dict[str, Any] | None = None  # The outline of the definition that was last applied.
    time: str | None = None
    replayed_changes: Sequence[Change] = ()  # In place of settings, for an owner that has not written since version 1.

    @property
    def key(self) -> tuple[str, str | None]:
        return self.name, self.role

    @property
    def is_idle(self) -> bool:
        return self.settings.is_empty and not self.definition_outline and not self.replayed_changes


class Revision(NamedTuple):
    """A state that one of our writes replaced, and that `kubectl rollout undo` may bring back."""

    digest: str
    changes: Sequence[Change]  # Those that held until that write, each with a digest for its `after`.


class Record(NamedTuple):
    owners: Sequence[Owner] = ()  # In the order in which they first wrote.
    changes: Sequence[Change] = ()  # From the original to what all the owners together made of it.
    earlier: Sequence[Revision] = ()  # Newest first.
    fields_to_disown: dict[str, Any] | None = (
        None  # Restored fields whose ownership is yet to be given up, as FieldsV1.
    )
    is_migrated: bool = False


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def digest_of_recorded(value: Any) -> str:
    """A recorded value may be a digest already."""
    return value[DIGEST] if isinstance(value, dict) and DIGEST in value else digest(value)
