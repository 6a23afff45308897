"""Readers for the values in a Policy. Each takes a value and its path, and gives it the type a scheduler demands."""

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

MAX_WEIGHT = 2**31 - 1  # Larger ones wrap around without a word.

_PYTHON_LITERAL = r"""[('"]|[\[{].*('|\b(True|False|None)\b)"""
_STRIPPED_OF_QUOTES = r"\[?\{\w+:[^\s'\"]+"


def is_unset(value: Any) -> bool:
    """Inventories and older templating spell null in all these ways."""
    return value is None or (isinstance(value, str) and value.strip() in ("", "null", "None", "~"))


def one_document(text: str, path: str) -> Any:
    try:
        documents = parse_documents(text)
    except PodspecError as error:
        raise PodspecError(f"{path}: {error}") from None
    if len(documents) > 1:
        raise PodspecError(f"{path}: the text holds {len(documents)} YAML documents; keep one")
    return documents[0] if documents else None


def from_text(value: Any, path: str) -> Any:
    """Text may be JSON, YAML, a Python literal as INI inventories give, or names with commas between them."""
    if not isinstance(value, str):
        return value
    if is_unset(value):
        return None
    text = value.removeprefix("\ufeff").strip()
    if re.fullmatch(r"\w[\w\s,]*", text):
        return re.findall(r"\w+", text)
    if re.match(_PYTHON_LITERAL, text, re.DOTALL) and len(text) <= MAX_SIZE:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return from_text(ast.literal_eval(text), path)  # A list in a pair of quotes too many is text again.
    if re.fullmatch(_STRIPPED_OF_QUOTES, text):
        raise PodspecError(
            f"{path}: the keys have run into their values; put a space after each colon. "
            "On an INI host line, which strips quotes, wrap the whole list in double quotes"
        )
    return one_document(value, path)


def list_of(read: Reader, may_be_empty: bool = False) -> Reader:
    """One item may stand in place of the list."""

    def read_list(value: Any, path: str) -> list[Any]:
        items = value if isinstance(value, (list, tuple)) else [value]
        if not items and not may_be_empty:
            raise PodspecError(f"{path}: the list is empty; give at least one entry")
        return [read(item, f"{path}[{index}]") for index, item in enumerate(items)]

    return read_list


def mapping_of(fields: Mapping[str, Reader], required: Sequence[str] = ()) -> Reader:
    """Keys may be in any case, or snake_case. They come out as `fields` spells and orders them, without the nulls."""
    spellings = {name.lower(): name for name in fields}

    def read_mapping(value: Any, path: str) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise PodspecError(f"{path}: expected a mapping with {', '.join(fields)}, got {type_name(value)}")
        given: dict[str, Any] = {}
        for key, item in value.items():
            name = spellings.get(str(key).replace("_", "").lower())
            if name is None:
                raise _unknown_key(str(key), fields, path)
            if given.setdefault(name, item) != item:
                raise PodspecError(f"{path}: {name} is given in two spellings with different values; keep one")
        given = {name: item for name, item in given.items() if item not in (None, "")}
        for name in required:
            if name not in given:
                raise PodspecError(f"{path}: {name} is missing; add it")
        return {name: read(given[name], f"{path}.{name}") for name, read in fields.items() if name in given}

    return read_mapping


def _unknown_key(key: str, fields: Mapping[str, Reader], path: str) -> PodspecError:
    if ":" in key:
        return PodspecError(
            f"{path}: {key.partition(':')[0][:80]!r} has run into its value; put a space after the colon"
        )
    return PodspecError(f"{path}: unknown key {key[:80]!r}; {suggestion(key, fields)}")


def integer_in(lowest: int, highest: int) -> Reader:
    def read_integer(value: Any, path: str) -> int:
        is_scalar = isinstance(value, (str, int, float)) and not isinstance(value, bool)
        match = re.fullmatch(r"([-+]?[0-9]{1,20})(\.0)?", str(value).strip()) if is_scalar else None
        if not match or not lowest <= int(match[1]) <= highest:
            got = repr(str(value)[:40]) if is_scalar else type_name(value)
            raise PodspecError(f"{path}: expected a whole number from {lowest} to {highest}, got {got}")
        return int(match[1])

    return read_integer


def boolean(value: Any, path: str) -> bool:
    answer = as_boolean(str(value).strip())
    if answer is None:
        raise PodspecError(f"{path}: expected true or false, got {type_name(value)}")
    return answer


def text(value: Any, path: str) -> str:
    if not isinstance(value, str):
        mend = "give one value" if isinstance(value, (list, dict)) else "quote it"
        raise PodspecError(f"{path}: expected text, got {type_name(value)}; {mend}")
    return value.strip()


def label_key(value: Any, path: str) -> str:
    key = text(value, path)
    if "=" in key:
        raise PodspecError(f"{path}: {key[:80]!r} holds a value, and a Policy looks at keys only; give the key alone")
    try:
        check_label_key(key)
    except PodspecError as error:
        raise PodspecError(f"{path}: {error}") from None
    return key
