"""Parses YAML and JSON text within limits, and keeps each unquoted scalar as it was typed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from ._errors import PodspecError, Warn
from ._limits import MAX_DEPTH, MAX_SIZE, TOO_BIG, TOO_DEEP, is_too_deep

# A managed host without PyYAML can still import this file and read JSON.
try:
    import yaml
except ImportError:
    HAS_YAML = False
else:
    HAS_YAML = True

# Aliases may make a text of more than MAX_SIZE this many times larger.
_MAX_EXPANSION = 16
NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_STANDARD_TAG = "tag:yaml.org,2002:"
_RETYPE_NO_BREAK_SPACES = "retype the no-break spaces, which come with text copied from a web page"
# Each pair is a pattern to look for near a syntax error, and the fix to suggest if it is there.
_SYNTAX_FIXES = (
    (r"^\s*```", "remove the Markdown fence"),
    (r"(^|\s)//", "JSON has no comments; remove the one that starts with //"),
    (r"\xa0", _RETYPE_NO_BREAK_SPACES),
    (r"\t", "indent with spaces, not tabs"),
)


class Unquoted(str):
    """An unquoted scalar as it was typed. Its field decides its type, so a label `1.10` does not become 1.1."""

    __slots__ = ()


def parse_documents(text: str, max_size: float = MAX_SIZE, warn: Warn | None = None) -> list[Any]:
    """Return the documents in YAML or JSON text, without the empty ones.

    Numbers and unquoted YAML words stay `Unquoted`. A key that is given twice with different values is an error. With
    `warn`, any repeated key is a warning instead, and its last value counts.
    """
    if len(text.encode(errors="surrogatepass")) > max_size:
        raise PodspecError(f"the text {TOO_BIG}")
    # Ansible's file lookup leaves a byte order mark in the text.
    text = text.removeprefix("\ufeff")
    if _is_python_source_with_date(text):
        raise PodspecError("Ansible has turned a value with an unquoted date into Python source; quote the date")
    # JSON is tried first, because YAML refuses some valid JSON, such as an escaped emoji.
    with suppress(ValueError):
        return _parse_json(text, warn)
    if not HAS_YAML:
        raise PodspecError("the text is not valid JSON, and reading YAML needs PyYAML on this host")
    max_expanded_size = max(MAX_SIZE, min(max_size, _MAX_EXPANSION * len(text)))
    try:
        return _Composer(text, max_expanded_size, warn).documents()
    except (yaml.YAMLError, UnicodeError) as error:
        raise PodspecError(_syntax_message(error, text)) from None


def load_documents(text: str) -> list[Any]:
    """Return the documents in text of any size, with the types that YAML gives their scalars."""
    return [with_yaml_types(document) for document in parse_documents(text, max_size=float("inf"))]


def with_yaml_types(value: Any, depth: int = 0) -> Any:
    """Return a copy in which every `Unquoted` has the type that YAML gives it. Dates stay text, as in Kubernetes."""
    if depth > MAX_DEPTH:
        raise PodspecError(f"the value {TOO_DEEP}")
    if isinstance(value, dict):
        return {key: with_yaml_types(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [with_yaml_types(item, depth + 1) for item in value]
    return _typed_scalar(str(value)) if isinstance(value, Unquoted) else value


def compose_documents(text: str) -> list[Any]:
    """Return PyYAML's nodes, which know their lines, for the documents that `parse_documents` has found in the text.

    The list is empty for the rare JSON that YAML refuses.
    """
    try:
        return [node for node in yaml.compose_all(text, yaml_loader()) if not node.tag.endswith(":null")]
    except yaml.YAMLError:
        return []


def yaml_loader() -> Any:
    """Return PyYAML's safe loader: the fast one in C, unless PyYAML was built without it."""
    return getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def as_boolean(word: str) -> bool | None:
    """Return the boolean that a word such as `yes` or `Off` stands for, or None."""
    return _BOOLEANS.get(word.lower())


def _is_python_source_with_date(text: str) -> bool:
    """Return whether this is the repr of a structure with a date, which older Ansible leaves as text."""
    return text.startswith(("{'", "[{'")) and bool(re.search(r"(\[|', |': )datetime\.date(time)?\([0-9]", text))


def _parse_json(text: str, warn: Warn | None) -> list[Any]:
    try:
        document = json.loads(
            text,
            parse_int=Unquoted,
            parse_float=Unquoted,
            parse_constant=Unquoted,
            object_pairs_hook=partial(_checked_mapping, warn=warn),
        )
    except RecursionError:
        raise PodspecError(f"the text {TOO_DEEP}") from None
    if is_too_deep(document):
        raise PodspecError(f"the text {TOO_DEEP}")
    return [] if document is None else [document]


def _typed_scalar(word: str) -> Any:
    if re.fullmatch(r"[-+]?0[0-7]{1,30}", word):
        # File modes are written in octal, as in `defaultMode: 0644`.
        return int(word, 8)
    if re.fullmatch(r"[-+]?(0|[1-9][0-9]{0,30}|0x[0-9a-fA-F]{1,30}|0o[0-7]{1,30})", word):
        return int(word, 0)
    if re.fullmatch(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", word):
        return float(word)
    boolean = as_boolean(word)
    return word if boolean is None else boolean


def _checked_mapping(pairs: list[tuple[str, Any]], warn: Warn | None, place: str = "") -> dict[str, Any]:
    """Return the pairs as a mapping, and report a key that is given twice."""
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping and warn:
            warn(f"the key {key!r} is given twice{place}; the last one counts, as in kubectl")
        elif key in mapping and mapping[key] != value:
            raise PodspecError(f"the key {key!r} is given twice with different values; keep one")
        mapping[key] = value
    return mapping


def _syntax_message(error: Exception, text: str) -> str:
    """Return a message for PyYAML's error. PyYAML's own message quotes the line, which may hold a secret."""
    mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
    if mark is None or problem is None:
        return "the text holds a control character or is not UTF-8; save it as UTF-8"
    if "nesting" in problem:
        # Newer libyaml has a depth limit of its own, and may reach it first because it reads ahead.
        return f"the text {TOO_DEEP}"
    nearby_lines = text.splitlines()[max(mark.line - 1, 0) : mark.line + 1]
    fix = _syntax_fix("\n".join(nearby_lines))
    return f"the text is not valid YAML or JSON at line {mark.line + 1}, column {mark.column + 1} ({problem}); {fix}"


def _syntax_fix(nearby_text: str) -> str:
    for pattern, fix in _SYNTAX_FIXES:
        if re.search(pattern, nearby_text, re.MULTILINE):
            return fix
    return "check the indentation, and quote text that holds a comma, a colon or a brace"


class _Composer:
    """Builds plain data from PyYAML's parser events, so that the limits apply before anything large is built."""

    def __init__(self, text: str, max_size: float, warn: Warn | None) -> None:
        self._events: Iterator[Any] = yaml.parse(text, yaml_loader())
        self._max_size = max_size
        self._warn = warn
        self._size = 0
        self._anchored_values_and_sizes: dict[str, tuple[Any, int]] = {}

    def documents(self) -> list[Any]:
        """Return the text's documents, without the empty ones."""
        documents = [self._value(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        return [document for document in documents if document is not None]

    def _value(self, event: Any, depth: int) -> Any:
        """Return the value that starts with this event, and consume the rest of its events."""
        if depth > MAX_DEPTH:
            raise PodspecError(f"the text {TOO_DEEP}")
        if isinstance(event, yaml.AliasEvent):
            return self._aliased_value(event)
        if event.tag and event.tag != "!unsafe" and not event.tag.startswith(_STANDARD_TAG):
            raise PodspecError(
                f"line {_line(event)} has a YAML tag, which text cannot carry; quote text that starts with !"
            )
        size_before = self._size
        self._count_size(len(getattr(event, "value", "")) or 1)
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._items(event, depth)
        else:
            value = self._mapping(self._items(event, depth), _line(event))
        if event.anchor:
            self._anchored_values_and_sizes[event.anchor] = (value, self._size - size_before)
        return value

    def _aliased_value(self, alias: Any) -> Any:
        if alias.anchor not in self._anchored_values_and_sizes:
            raise PodspecError(f"line {_line(alias)} has an alias with no anchor; quote text that starts with *")
        value, size = self._anchored_values_and_sizes[alias.anchor]
        self._count_size(size)
        return value

    def _items(self, start: Any, depth: int) -> list[Any]:
        """Return the entries of a list, or the keys and values of a mapping in turn."""
        items = []
        previous = start
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            # In {a: b,c} YAML reads c as a key whose value is null, and in a layer that null would remove something.
            if start.flow_style and _is_missing_value(event, previous):
                raise yaml.MarkedYAMLError(problem="a key has no ': ' after it", problem_mark=event.start_mark)
            previous = event
            items.append(self._value(event, depth + 1))
        return items

    def _mapping(self, keys_and_values: list[Any], line: int) -> dict[str, Any]:
        """Return the mapping, with its own keys over those that it inherits through `<<`."""
        own_pairs = []
        inherited: dict[str, Any] = {}
        for key, value in zip(keys_and_values[::2], keys_and_values[1::2]):
            parents = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(parent, dict) for parent in parents):
                for parent in reversed(parents):
                    inherited.update(parent)
            elif isinstance(key, Unquoted) and "\xa0" in key:
                raise PodspecError(f"the mapping at line {line} has a mangled key; {_RETYPE_NO_BREAK_SPACES}")
            elif isinstance(key, str):
                own_pairs.append((str(key), value))
            else:
                raise PodspecError(f"line {line} has a key that is not text; quote text that starts with {{{{")
        return {**inherited, **_checked_mapping(own_pairs, self._warn, f" in the mapping at line {line}")}

    def _count_size(self, size: int) -> None:
        self._size += size
        if self._size > self._max_size:
            raise PodspecError(f"the text {TOO_BIG}")


def _scalar(event: Any) -> Any:
    is_quoted_or_block = bool(event.style)
    if is_quoted_or_block or event.tag in ("!unsafe", "tag:yaml.org,2002:str"):
        return event.value
    return None if event.value in NULLS else Unquoted(event.value)


def _is_missing_value(event: Any, previous: Any) -> bool:
    """Return whether the parser invented this empty scalar, for a key that has not even a colon after it."""
    return getattr(event, "value", None) == "" and event.end_mark.index == previous.end_mark.index


def _line(event: Any) -> int:
    return event.start_mark.line + 1
