"""Readers for the values in a Policy.

A reader takes a value as the user wrote it, and the path by which errors name it. It returns the value with the type
that a scheduler demands.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from .._errors import PodspecError
from .._limits import MAX_SIZE
from .._schema.labels import check_label_key
from .._wording import suggestion, type_name
from .._yaml import as_boolean, parse_documents

Reader = Callable[[Any, str], Any]

# A scheduler silently wraps a larger weight around.
MAX_WEIGHT = 2**31 - 1

# Text may be Python if it starts with a quote or a parenthesis, or has single quotes or Python's constants in it.
_PYTHON_LITERAL = r"""[('"]|[\[{].*('|\b(True|False|None)\b)"""
# An INI host line turns [{"name":"HostName"}] into [{name:HostName}].
_STRIPPED_OF_QUOTES = r"\[?\{\w+:[^\s'\"]+"


def is_unset(value: Any) -> bool:
    """Return whether a value is null, in any of the ways in which inventories and older templating spell null."""
    return value is None or (isinstance(value, str) and value.strip() in ("", "null", "None", "~"))


def one_document(text: str, path: str) -> Any:
    """Return the only YAML or JSON document in a text, or None if the text has none."""
    try:
        documents = parse_documents(text)
    except PodspecError as error:
        raise PodspecError(f"{path}: {error}") from None
    if len(documents) > 1:
        raise PodspecError(f"{path}: the text holds {len(documents)} YAML documents; keep one")
    return documents[0] if documents else None


def from_text(value: Any, path: str) -> Any:
    """Return the data that a text stands for. A value that is not text is returned as it is.

    The text may be JSON, YAML, a Python literal as INI inventories give, or names with commas between them.
    """
    if not isinstance(value, str):
        return value
    if is_unset(value):
        return None
    text = value.removeprefix("\ufeff").strip()
    if re.fullmatch(r"\w[\w\s,]*", text):
        return re.findall(r"\w+", text)
    if re.match(_PYTHON_LITERAL, text, re.DOTALL) and len(text) <= MAX_SIZE:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            # A list inside an extra pair of quotes evaluates to text, which must be read in turn.
            return from_text(ast.literal_eval(text), path)
    if re.fullmatch(_STRIPPED_OF_QUOTES, text):
        raise PodspecError(
            f"{path}: the keys have run into their values; put a space after each colon. "
            "On an INI host line, which strips quotes, wrap the whole list in double quotes"
        )
    return one_document(value, path)


def list_of(read: Reader, may_be_empty: bool = False) -> Reader:
    """Return a reader for a list whose items `read` reads. A single item may stand in place of the list."""

    def read_list(value: Any, path: str) -> list[Any]:
        items = value if isinstance(value, (list, tuple)) else [value]
        if not items and not may_be_empty:
            raise PodspecError(f"{path}: the list is empty; give at least one entry")
        return [read(item, f"{path}[{index}]") for index, item in enumerate(items)]

    return read_list


def mapping_of(fields: Mapping[str, Reader], required: Sequence[str] = ()) -> Reader:
    """Return a reader for a mapping, given a reader for each field.

    The user's keys may be in any case, or in snake_case. The result spells and orders them as `fields` does, and leaves
    out those whose value is null or empty text.
    """
    spellings = {name.lower(): name for name in fields}

    def read_mapping(value: Any, path: str) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise PodspecError(f"{path}: expected a mapping with {', '.join(fields)}, got {type_name(value)}")
        items: dict[str, Any] = {}
        for key, item in value.items():
            name = spellings.get(str(key).replace("_", "").lower())
            if name is None:
                raise _unknown_key(str(key), fields, path)
            if items.setdefault(name, item) != item:
                raise PodspecError(f"{path}: {name} is given in two spellings with different values; keep one")
        items = {name: item for name, item in items.items() if item not in (None, "")}
        for name in required:
            if name not in items:
                raise PodspecError(f"{path}: {name} is missing; add it")
        return {name: read(items[name], f"{path}.{name}") for name, read in fields.items() if name in items}

    return read_mapping


def _unknown_key(key: str, fields: Mapping[str, Reader], path: str) -> PodspecError:
    if ":" in key:
        return PodspecError(
            f"{path}: {key.partition(':')[0][:80]!r} has run into its value; put a space after the colon"
        )
    return PodspecError(f"{path}: unknown key {key[:80]!r}; {suggestion(key, fields)}")


def integer_in(lowest: int, highest: int) -> Reader:
    """Return a reader for a whole number from `lowest` to `highest`, which may be written as text."""

    def read_integer(value: Any, path: str) -> int:
        expectation = f"{path}: expected a whole number from {lowest} to {highest}"
        if isinstance(value, bool) or not isinstance(value, (str, int, float)):
            raise PodspecError(f"{expectation}, got {type_name(value)}")
        match = re.fullmatch(r"([-+]?[0-9]{1,20})(\.0)?", str(value).strip())
        if not match or not lowest <= int(match[1]) <= highest:
            raise PodspecError(f"{expectation}, got {str(value)[:40]!r}")
        return int(match[1])

    return read_integer


def boolean(value: Any, path: str) -> bool:
    """Read true or false, in any of their usual spellings."""
    answer = as_boolean(str(value).strip())
    if answer is None:
        raise PodspecError(f"{path}: expected true or false, got {type_name(value)}")
    return answer


def text(value: Any, path: str) -> str:
    """Read text, without the white space around it."""
    if not isinstance(value, str):
        fix = "give one value" if isinstance(value, (list, dict)) else "quote it"
        raise PodspecError(f"{path}: expected text, got {type_name(value)}; {fix}")
    return value.strip()


def label_key(value: Any, path: str) -> str:
    """Read the key of a label."""
    key = text(value, path)
    if "=" in key:
        raise PodspecError(f"{path}: {key[:80]!r} holds a value, and a Policy looks at keys only; give the key alone")
    try:
        check_label_key(key)
    except PodspecError as error:
        raise PodspecError(f"{path}: {error}") from None
    return key
