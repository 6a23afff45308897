"""Writes values as YAML in which text stays text for PyYAML, kubectl and kustomize alike."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

# These are names, paths and quantities. Anything else is quoted, since some parser may take it for a number or a date.
_PLAIN = re.compile(
    r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[A-Za-z/][-\w./~]*|[0-9]+(?:[mkMGTP]|[KMGTPE]i)", re.ASCII
)


class Style(NamedTuple):
    """How a file indents and quotes."""

    indent: int = 2
    # A list's dashes stand this far to the right of its key.
    dash_indent: int = 2
    quote: str = '"'


def scalar_text(value: Any, quote: str = '"', always_quotes: bool = False) -> str:
    """Return a scalar, or an empty mapping or list, on one line."""
    if not isinstance(value, str):
        return json.dumps(value)
    if _PLAIN.fullmatch(value) and not always_quotes:
        return value
    if quote == "'" and value.isprintable():
        return "'{}'".format(value.replace("'", "''"))
    return "".join(map(_escaped, json.dumps(value, ensure_ascii=False)))


def flow_text(value: Any, quote: str = '"') -> str:
    """Return any value on one line."""
    if isinstance(value, dict):
        pairs = (f"{scalar_text(key, quote)}: {flow_text(item, quote)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(flow_text(item, quote) for item in value)}]"
    return scalar_text(value, quote)


def is_inline(value: Any) -> bool:
    """Return whether a block mapping has the value on its key's own line."""
    return not (value if isinstance(value, (dict, list)) else _is_literal(value))


def value_lines(value: Any, style: Style) -> tuple[str, list[str]]:
    """Return what follows a key's colon, and the lines below, which are indented from the key."""
    if is_inline(value):
        return f" {scalar_text(value, style.quote)}", []
    if isinstance(value, str):
        return " |-", indented(value.split("\n"), style.indent)
    return "", indented(list(block_lines(value, style)), style.indent if isinstance(value, dict) else style.dash_indent)


def block_lines(value: dict[str, Any] | list[Any], style: Style) -> Iterator[str]:
    """Yield the lines of a mapping or a list that is not empty."""
    if isinstance(value, dict):
        for key, item in value.items():
            after_colon, lines = value_lines(item, style)
            yield f"{scalar_text(key, style.quote)}:{after_colon}"
            yield from lines
        return
    for item in value:
        is_block = isinstance(item, (dict, list)) and item
        first, *rest = block_lines(item, style) if is_block else [scalar_text(item, style.quote)]
        yield f"- {first}"
        yield from indented(rest, 2)


def indented(lines: list[str], width: int) -> list[str]:
    """Return the lines with spaces in front. An empty line stays empty."""
    return [" " * width + line if line else line for line in lines]


def _is_literal(value: Any) -> bool:
    """Return whether this is text of several lines that a `|-` block holds exactly."""
    return isinstance(value, str) and "\n" in value and value == value.strip() and value.replace("\n", "").isprintable()


def _escaped(character: str) -> str:
    """Escape what JSON may hold as it is, but YAML would refuse or take for a line end."""
    return character if character.isprintable() or ord(character) > 0xFFFF else f"\\u{ord(character):04x}"
