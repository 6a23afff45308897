"""Jinja in a resource that Ansible reads: the tags that a field's author left stay, and all others become text."""

from __future__ import annotations

import re
import uuid
from collections.abc import Callable
from typing import Any

from ..._errors import PodspecError
from ..._objects.kinds import dig

Place = tuple[str, ...]  # The keys above a text, and the names of the list entries.

OPENING = re.compile(r"\{(?=[{%#])")
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", re.DOTALL)
_ESCAPE = r"\x7b"  # YAML and Python both read it as a brace.
_IS_TEXT = uuid.uuid4().hex  # Follows a brace that is text, on its way through a parser or a writer.


def source_of(value: Any, write: Callable[[Any], str], former: Any, read: Callable[[Any], Any]) -> str:
    """What `write` makes of the value, safe from the operator. `former` is the field until now, which `read` parses."""
    theirs = texts_in(read(former.replace(_ESCAPE, _ESCAPE + _IS_TEXT) if isinstance(former, str) else former))
    marked = _mapped(value, lambda place, text: text if (place, text) in theirs else OPENING.sub("{" + _IS_TEXT, text))
    source = write(marked)
    if any(tag not in source for _place, text in theirs & texts_in(value) for tag in _TAG.findall(text)):
        raise PodspecError(
            "it holds a Jinja tag whose quotes or escapes would not survive a rewrite; "
            "put the tag's result in the resource instead"
        )
    return source.replace("{" + _IS_TEXT, _ESCAPE)


def texts_in(value: Any) -> set[tuple[Place, str]]:
    found: set[tuple[Place, str]] = set()

    def noted(place: Place, text: str) -> str:
        found.add((place, text))
        return text

    _mapped(value, noted)
    return found


def _mapped(value: Any, change: Callable[[Place, str], str], place: Place = ()) -> Any:
    """A copy with each text changed, keys too."""
    if isinstance(value, dict):
        return {_mapped(key, change, place): _mapped(item, change, (*place, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_mapped(item, change, (*place, str(dig(item, "name")))) for item in value]
    return change(place, value) if isinstance(value, str) else value
