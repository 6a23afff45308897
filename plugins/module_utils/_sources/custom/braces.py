"""Keeps users' text from being taken for Jinja by an Ansible operator, which evaluates every text in its resource.

When a field is rewritten, the Jinja tags that its author left there stay tags. Every other brace that would open a tag
is written as an escape, so it reaches the pod as text.
"""

from __future__ import annotations

import re
import uuid
from collections.abc import Callable
from typing import Any

from ..._errors import PodspecError
from ..._objects.kinds import dig

# Where a text lies within a value: the keys above it, and the names of the list entries above it.
Place = tuple[str, ...]

TAG_OPENING = re.compile(r"\{(?=[{%#])")
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", re.DOTALL)
# YAML and Python both read this escape as an opening brace, and Jinja does not.
_ESCAPED_BRACE = r"\x7b"
# This marker follows each brace that is plain text, so that the brace can be found again after parsing or serializing.
_TEXT_MARKER = uuid.uuid4().hex


def serialize_safely(value: Any, serialize: Callable[[Any], str], former: Any, parse: Callable[[Any], Any]) -> str:
    """Return the value as `serialize` writes it, with every brace escaped that is not part of the author's own Jinja.

    `former` is what the field has held until now, and `parse` reads that. A text counts as the author's if the field
    had the same text at the same place.
    """
    if isinstance(former, str):
        # A text whose braces an earlier run escaped must not pass for the author's, so make it differ.
        former = former.replace(_ESCAPED_BRACE, _ESCAPED_BRACE + _TEXT_MARKER)
    authors_texts = texts_in(parse(former))

    def mark_braces(place: Place, text: str) -> str:
        return text if (place, text) in authors_texts else TAG_OPENING.sub("{" + _TEXT_MARKER, text)

    serialized = serialize(_map_texts(value, mark_braces))
    kept_tags = [tag for _place, text in authors_texts & texts_in(value) for tag in _TAG.findall(text)]
    if any(tag not in serialized for tag in kept_tags):
        raise PodspecError(
            "it holds a Jinja tag whose quotes or escapes would not survive a rewrite; "
            "put the tag's result in the resource instead"
        )
    return serialized.replace("{" + _TEXT_MARKER, _ESCAPED_BRACE)


def texts_in(value: Any) -> set[tuple[Place, str]]:
    """Return every text in the value, keys included, each with its place."""
    texts: set[tuple[Place, str]] = set()

    def collect(place: Place, text: str) -> str:
        texts.add((place, text))
        return text

    _map_texts(value, collect)
    return texts


def _map_texts(value: Any, change: Callable[[Place, str], str], place: Place = ()) -> Any:
    """Return a copy of the value in which `change` has replaced every text, keys included."""
    if isinstance(value, dict):
        return {_map_texts(key, change, place): _map_texts(item, change, (*place, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_texts(entry, change, (*place, str(dig(entry, "name")))) for entry in value]
    return change(place, value) if isinstance(value, str) else value
