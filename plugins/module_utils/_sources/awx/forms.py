"""A value in the form that its field takes, written so that the operator passes it on unchanged.

The operator is an Ansible play: it evaluates Jinja in any text of the resource, and pastes the outcome into YAML.
"""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ..._errors import PodspecError, type_name
from ..._layers.scalars import TEXT_KINDS
from ..._schema.shapes import TEMPLATE, Shape
from ..._text import Bare, as_boolean, parse_documents, resolved
from .braces import OPENING, source_of, texts_in

_PLAIN_WORD = re.compile(r"[A-Za-z/][-A-Za-z0-9_./]*")


def read_text(shape: Shape, text: str) -> Any:
    """YAML or JSON text, typed by the schema. Unlike a layer, it is neither checked nor respelt."""
    documents = parse_documents(text)
    expected = list if shape.kind == "list" else dict
    if documents[1:] or not all(isinstance(each, expected) for each in documents):
        raise PodspecError(f"the text does not hold {type_name(expected())}")
    return _typed(shape, documents[0]) if documents else None


def write_text(shape: Shape, value: Any, former: str = "") -> str:
    """Block YAML, which the operator can append to a list of its own."""
    return source_of(value, lambda each: "\n".join(_lines(each)) + "\n", former, partial(read_text, shape))


def read_override(value: Any) -> dict[str, Any] | None:
    """The job pod override in a value of extra_settings. None for an empty text, which AWX takes for "no setting"."""
    if isinstance(value, str):
        try:
            # The source stands in a YAML block, whose indentation further lines must carry.
            value = ast.literal_eval(value.strip().replace("\n    ", "\n") or "None")
        except (ValueError, TypeError, SyntaxError, RecursionError):
            raise PodspecError("the value is not a quoted Python string") from None
    if isinstance(value, str):
        return (read_text(TEMPLATE, value) or {}) if value else None
    if value is not None and not isinstance(value, dict):
        raise PodspecError(f"the value is {type_name(value)}, not a pod")
    return value


def write_override(override: dict[str, Any], former: Any = None) -> str:
    """A one-line Python string that holds JSON."""
    return source_of(override, lambda each: repr(json.dumps(each)), former, read_override)


def check_plain(value: Any, former: Any) -> None:
    """A field that is not text has no escapes, and the operator pastes some lists in Python's spelling."""
    if any(OPENING.search(text) or "\\" in repr(text) for _place, text in texts_in(value) - texts_in(former)):
        raise PodspecError(
            "the operator would alter text that holds {{, {%, {#, a backslash, a line break or both kinds of quote; "
            "put it in an env variable and refer to that"
        )


def _typed(shape: Shape, value: Any) -> Any:
    if shape.kind == "any":
        return resolved(value)
    if isinstance(value, dict):
        return {key: _typed(shape.child(key), item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(shape.item, item) for item in value]
    is_text = isinstance(value, Bare) and shape.kind in (*TEXT_KINDS, "choice", "quantity")
    return str(value) if is_text else resolved(value)


def _lines(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            if isinstance(item, (dict, list)) and item:
                yield f"{_scalar(key)}:"
                yield from (f"  {line}" for line in _lines(item))
            else:
                yield f"{_scalar(key)}: {_scalar(item)}"
    elif isinstance(value, list) and value:
        for item in value:
            yield from (f"{'  ' if index else '- '}{line}" for index, line in enumerate(_lines(item)))
    else:
        yield _scalar(value)


def _scalar(value: Any) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    if _PLAIN_WORD.fullmatch(value) and as_boolean(value) is None and value.lower() not in ("null", "y", "n"):
        return value
    # Python's escapes are all YAML's too.
    return '"' + value.encode("unicode_escape").decode().replace('"', r"\"") + '"'
