"""A goal says what is wanted of one object, whatever that object holds at the moment."""

from __future__ import annotations

from typing import Protocol

from .._cluster.access import ClusterAccess
from .._objects.reference import Manifest, ObjectRef
from .._sources.context import Context
from .edit import Edit


class Goal(Protocol):
    """A goal is a NamedTuple of plain data, so that it can travel in a plan."""

    @property
    def ref(self) -> ObjectRef:
        """The object that the goal is about."""

    @property
    def api_version(self) -> str:
        """The version in which the object is read and written."""

    @property
    def definition(self) -> Manifest | None:
        """The whole manifest of the object, if the goal has one. Other objects of the run may depend on it."""

    def edit(self, access: ClusterAccess, context: Context, live: Manifest | None) -> Edit | None:
        """Return the edit that takes the live object to the goal, or None if the goal no longer applies to it."""
