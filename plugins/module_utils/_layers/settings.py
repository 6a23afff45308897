"""Gathers everything that one owner asks of one object."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .._errors import Warn
from .._wording import type_name
from .layers import Layer, is_empty, read_layers
from .reader import BLANK, LayerReader
from .strategy import stack_strategies
from .where import Where


class Settings(NamedTuple):
    """What one owner asks of one object.

    Attributes:
        layers: The layers for all of the object's pods.
        parts: For a custom resource, the layers for each named part. They are merged over `layers`.
        container: The main container, for a pod that does not make clear which container that is.
        is_recorded: Whether the settings come from the undo record. The pod may have lost a container since then.
        strategy: A patch for the workload's update strategy.
        on_nodes: The node selectors by which the object was selected, from `on_nodes` and `pinned_to`.
        parts_left_alone: For a custom resource, the parts that get only their own layers, and not `layers`.
    """

    layers: list[Layer]
    parts: dict[str, list[Layer]] = {}
    container: str | None = None
    is_recorded: bool = False
    strategy: dict[str, Any] | None = None
    on_nodes: Sequence[str] = ()
    parts_left_alone: Sequence[str] = ()

    @property
    def all_layers(self) -> list[Layer]:
        """Return the layers for all the pods, and those for each part."""
        return [*self.layers, *(layer for layers in self.parts.values() for layer in layers)]

    @property
    def is_empty(self) -> bool:
        """Return whether there is nothing to merge."""
        return not (self.layers or self.strategy or any(self.parts.values()))


def stack_settings(all_settings: Iterable[Settings]) -> Settings:
    """Return the layers, parts and strategies of several settings as one, with the later ones on top."""
    layers: list[Layer] = []
    parts: dict[str, list[Layer]] = {}
    strategy = None
    for settings in all_settings:
        layers += settings.layers
        for part, part_layers in settings.parts.items():
            parts.setdefault(part, []).extend(part_layers)
        strategy = stack_strategies(strategy, settings.strategy)
    return Settings(layers, parts, strategy=strategy)


def read_parts(value: Any, name: str, warn: Warn, ignore: Any = (), replace: Any = ()) -> dict[str, list[Layer]]:
    """Return the layers for each part of a custom resource, from the option `name`, which maps parts to settings."""
    parts = LayerReader(warn).parsed(value, Where(name))
    if parts is BLANK or is_empty(parts):
        return {}
    if not isinstance(parts, dict):
        raise Where(name).error(f"expected a mapping from a part's name to its settings, got {type_name(parts)}")
    return {str(part): read_layers(layers, f"{name}.{part}", warn, ignore, replace) for part, layers in parts.items()}
