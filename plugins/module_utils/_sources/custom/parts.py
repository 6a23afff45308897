"""Decides which parts of a resource get which layers."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ..._errors import PodspecError
from ..._layers.layers import Layer
from ..._layers.settings import Settings
from ..._wording import abridged, suggestion
from .layout import Part

# Matches the last character of each word in a part's name, such as `nodeSets[hot].podTemplate`.
_END_OF_WORD = re.compile(r"\]|\w(?=[.\[]|$)")


def own_layers(parts: Sequence[Part], settings: Settings, absent_parts: Mapping[str, str]) -> dict[str, list[Layer]]:
    """Return the parts to set, each with the layers that the option `parts` has for it.

    A key of that option is a part's name or the start of one, and a longer key's layers come later. A key that selects
    no part is an error, unless it comes from the undo record: the resource may have lost that part since.
    """
    keys = sorted(settings.parts, key=lambda key: (len(words_of(key)), key))
    matches = {key: _parts_starting_with(key, parts) for key in keys}
    names_to_set = {part.name for part in parts if part.is_set_by_default}
    for key, matching in matches.items():
        selected = _selected_by(key, matching)
        if not selected and not settings.is_recorded:
            raise PodspecError(f"parts: {_why_none_is_selected(key, matching, parts, absent_parts)}")
        names_to_set.update(part.name for part in selected)
    return {
        part.name: [layer for key in keys if part in matches[key] for layer in settings.parts[key]]
        for part in parts
        if part.name in names_to_set
    }


def words_of(name: str) -> list[str]:
    """Split a part's name at its dots and brackets."""
    return re.findall(r"[^.\[\]]+", name)


def _parts_starting_with(key: str, parts: Sequence[Part]) -> list[Part]:
    words = words_of(key)
    # A part that is a pod template may also be named with the `spec` that it holds.
    return [part for part in parts if words and [*words_of(part.name), "spec"][: len(words)] == words]


def _selected_by(key: str, matching: list[Part]) -> list[Part]:
    """Return the matching parts that a key sets. Of several, it makes only those missing blocks that it spells out."""
    settable = [part for part in matching if not part.obstacle]
    if len(settable) == 1:
        return settable
    return [part for part in settable if len(words_of(key)) >= len(words_of(part.missing_block))]


def _why_none_is_selected(
    key: str, matching: list[Part], parts: Sequence[Part], absent_parts: Mapping[str, str]
) -> str:
    if settable := [part.name for part in matching if not part.obstacle]:
        return f"{key!r} could add a block for any of {abridged(settable)}; name those that you mean"
    if matching:
        return f"{matching[0].name} cannot be set: {matching[0].obstacle}"
    if key in absent_parts:
        return f"there is no part {key!r}: {absent_parts[key]}"
    prefixes = [part.name[: end.end()] for part in parts for end in _END_OF_WORD.finditer(part.name)]
    return f"there is no part {key!r}; {suggestion(key, prefixes)}"
