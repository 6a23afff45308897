"""What a task asks a selection for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .components import Component


class SelectionRequest(NamedTuple):
    """The options that say which objects a task is about.

    Attributes:
        components: The task's components.
        namespaces: The namespaces of the components that name none.
        owner: The name under which the task's settings are recorded.
        prefix: What the user writes before an option's name.
        has_defaults: Whether the task has settings for every object that is selected.
        is_undo: Whether the task takes its settings back.
        prunes: Whether the task also restores the owner's objects that are not selected.
    """

    components: list[Component]
    namespaces: Sequence[str]
    owner: str
    prefix: str
    has_defaults: bool = False
    is_undo: bool = False
    prunes: bool = False
