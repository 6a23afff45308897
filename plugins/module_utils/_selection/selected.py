"""An object that a task has selected, and the settings that its components give it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._layers.layers import Layer
from .._layers.settings import Settings, stack_settings
from .._objects.reference import Manifest, ObjectRef
from .._sources.registry import is_custom
from .components import Component
from .nodes import recorded_text
from .selector import Selector


class Match(NamedTuple):
    """A component that selects an object, with the component's position in the list."""

    position: int
    component: Component
    # The component has matched a workload that the object owns, and not the object itself.
    is_followed: bool = False
    # The component does not select these parts of a custom resource.
    parts_left_alone: Sequence[str] = ()


class SelectedObject(NamedTuple):
    """An object that a task is about: live, defined, or both."""

    ref: ObjectRef
    api_version: str
    matches: list[Match]
    live: Manifest | None = None
    definition: Manifest | None = None
    # A definition that its component excludes is applied all the same, but the task's defaults do not go to it.
    takes_defaults: bool = True

    @property
    def manifest(self) -> Manifest:
        """Its definition, or else the live object."""
        return self.definition or self.live or {}

    @property
    def selectors(self) -> list[Selector]:
        """The selectors that have matched its own name and labels."""
        return [match.component.selector for match in self.matches if not match.is_followed]

    def settings_over(self, defaults: Sequence[Layer], reach_every_part: bool = False) -> Settings:
        """Return the settings of its components, stacked in their order on top of the task's defaults.

        The defaults go to the parts that some component selects. With `reach_every_part` they go to all of them.
        """
        defaults = list(defaults) if self.takes_defaults else []
        components = [match.component for match in self.matches]
        settings = stack_settings([Settings(defaults), *(component.settings for component in components)])
        node_selectors = [entry for component in components for entry in component.selector.node_selectors.items()]
        settings = settings._replace(on_nodes=sorted({recorded_text(key, labels) for key, labels in node_selectors}))
        if not is_custom(self.manifest):
            return settings._replace(parts={})
        # A part that one component leaves alone gets no shared layers, so the others' layers become that part's own.
        parts = dict(settings.parts)
        parts_left_alone = sorted({part for match in self.matches for part in match.parts_left_alone})
        for part in parts_left_alone:
            selecting = [match.component for match in self.matches if part not in match.parts_left_alone]
            layers = list(defaults) if selecting or reach_every_part else []
            for component in selecting:
                layers += component.settings.layers
            if layers:
                parts[part] = [*layers, *parts.get(part, ())]
        return settings._replace(parts=parts, parts_left_alone=parts_left_alone)
