"""What the command needs of a place that it writes to, be that a kustomization or plain files."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from .._objects.reference import Manifest
from .files import FileChange


@dataclass(eq=False)
class Item:
    """An object that a deployer gets from the path."""

    file: str
    # The owner's settings are merged into this. It lacks whatever the owner has generated earlier.
    beneath: Manifest
    # This is what the deployer would get today. It is None if the kustomization does not build as it is.
    current: Manifest | None


class Desired(NamedTuple):
    """What an object is to become."""

    manifest: Manifest
    # The merge depends on these fields, so the patch must fail if they change.
    read_fields: Collection[str] = ()
    # These comments go into the generated file. They keep the object selected once its pods have left the nodes that
    # `on_nodes` or `pinned_to` has named.
    reminders: Sequence[str] = ()


class Planned(NamedTuple):
    """The changes to the files, and what the deployer will get for each item once they are made."""

    file_changes: list[FileChange]
    # These lack the settings of later owners.
    own_results: list[Manifest]
    results: list[Manifest]


class Destination(Protocol):
    """A kustomization, or some plain files, as one owner sees them."""

    items: list[Item]
    reminders: set[str]
    # The next run starts from the same objects as this one, and so can take settings back.
    keeps_originals: bool

    def plan(self, wanted: Sequence[Desired]) -> Planned:
        """Return the changes that give each item what is wanted of it. Raise if they would render anything else."""
