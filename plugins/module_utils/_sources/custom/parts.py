"""Decides which parts of a resource get which layers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..._errors import PodspecError
from ..._layers.layers import Layer
from ..._wording import abridged, suggestion
from .layout import Part


def own_layers(parts: Sequence[Part], named: dict[str, list[Layer]], is_recorded: bool) -> dict[str, list[Layer]]:
    """The parts to set, each with the layers that `named` has for it. A longer key's come later.

    Keys from the undo record may name parts that the resource has lost since.
    """
    own: dict[str, list[Layer]] = {part.name: [] for part in parts if not (part.switch or part.obstacle)}
    meant = {key: _meant_by(key, parts) for key in sorted(named, key=lambda key: (len(words_of(key)), key))}
    for key, found in meant.items():
        free = [part for part in found if not part.obstacle]
        chosen = [part for part in free if len(free) == 1 or len(words_of(key)) >= len(words_of(part.switch))]
        if not chosen and not is_recorded:
            raise PodspecError(f"parts: {_problem(key, found, parts)}")
        own.update({part.name: own.get(part.name, []) for part in chosen})
    return {
        part.name: [layer for key, found in meant.items() if part in found for layer in named[key]]
        for part in parts
        if part.name in own
    }


def _meant_by(key: str, parts: Sequence[Part]) -> list[Part]:
    words = words_of(key)
    return [part for part in parts if words and [*words_of(part.name), "spec"][: len(words)] == words]


def _problem(key: str, found: list[Part], parts: Sequence[Part]) -> str:
    if free := [part.name for part in found if not part.obstacle]:
        return f"{key!r} could switch on any of {abridged(free)}; name those that you mean"
    if found:
        return f"{found[0].name} cannot be set: {found[0].obstacle}"
    prefixes = [part.name[: end.end()] for part in parts for end in re.finditer(r"\]|\w(?=[.\[]|$)", part.name)]
    return f"there is no part {key!r}; {suggestion(key, prefixes)}"


def words_of(name: str) -> list[str]:
    return re.findall(r"[^.\[\]]+", name)
