"""How one kind of custom resource bears on the pods of another, which no schema can tell."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..._objects.reference import Manifest, ObjectRef
from ..context import Context
from .layout import Layout

# Returns the layout with the values that the resource inherits from another.
Inherit = Callable[[Layout, Manifest, Context], Layout]
# Returns the resource once for each other resource that overrides it, with that one's values in place of its own.
# It is given the objects as the run leaves them, and returns None if the other resources cannot be listed.
Overridden = Callable[[Manifest, Context, Mapping[ObjectRef, Manifest]], "dict[ObjectRef, Manifest] | None"]


class Relation(NamedTuple):
    """What a kind takes from another kind, and what another kind takes away from it."""

    # The other kind's name in the plural, for messages.
    others: str = ""
    inherit: Inherit | None = None
    overridden: Overridden | None = None


NO_RELATION = Relation()
