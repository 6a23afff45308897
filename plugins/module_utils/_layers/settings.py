"""What one owner wants of one object."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .._errors import Warn
from .._wording import type_name
from .layers import Layer, is_empty, read_layers
from .reader import BLANK, LayerReader
from .strategy import stacked_strategy
from .where import Where


class Settings(NamedTuple):
    layers: list[Layer]
    parts: dict[str, list[Layer]] = {}  # For a custom resource: by part, over `layers`.
    container: str | None = None  # The main container, where the pod itself leaves that open.
    is_recorded: bool = False  # From the undo record: the object may since have lost a container that they name.
    strategy: dict[str, Any] | None = None
    on_nodes: Sequence[str] = ()  # The node selectors by which the object was picked.

    @property
    def is_empty(self) -> bool:
        return not (self.layers or self.strategy or any(self.parts.values()))


def stack_settings(all_settings: Iterable[Settings]) -> Settings:
    """Each over the one before."""
    layers: list[Layer] = []
    parts: dict[str, list[Layer]] = {}
    strategy = None
    for each in all_settings:
        layers += each.layers
        parts.update({part: [*parts.get(part, ()), *own] for part, own in each.parts.items()})
        strategy = stacked_strategy(strategy, each.strategy)
    return Settings(layers, parts, strategy=strategy)


def read_parts(value: Any, name: str, warn: Warn, ignore: Any = (), replace: Any = ()) -> dict[str, list[Layer]]:
    given = LayerReader(warn).parsed(value, Where(name))
    if given is BLANK or is_empty(given):
        return {}
    if not isinstance(given, dict):
        raise Where(name).error(f"expected a mapping from a part's name to its settings, got {type_name(given)}")
    return {str(part): read_layers(each, f"{name}.{part}", warn, ignore, replace) for part, each in given.items()}
