"""YAML and JSON text, read within limits and without losing what was typed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import Any

from ._errors import PodspecError, Warn
from ._limits import MAX_DEPTH, MAX_SIZE, TOO_BIG, TOO_DEEP

# kubernetes.core needs PyYAML too. Hosts without it can still import this file and read JSON.
try:
    import yaml
except ImportError:
    HAS_YAML = False
else:
    HAS_YAML = True

_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_NO_BREAK_SPACE = "retype the no-break spaces, which come with text copied from a web page"
_SYNTAX_MENDS = (
    (r"^\s*```", "remove the Markdown fence"),
    (r"(^|\s)//", "JSON has no comments; remove the one that starts with //"),
    (r"\xa0", _NO_BREAK_SPACE),
    (r"\t", "indent with spaces, not tabs"),
    ("", "check the indentation, and quote text that holds a comma, a colon or a brace"),
)


class Unquoted(str):
    """An unquoted scalar as it was typed. The field that it lands in decides its type."""

    __slots__ = ()


def parse_documents(text: str, max_size: float = MAX_SIZE, warn: Warn | None = None) -> list[Any]:
    """The text's documents, without the empty ones. Numbers, booleans and other unquoted words stay `Unquoted`.

    A key that is given twice is an error, or with `warn` a warning.
    """
    if len(text.encode(errors="replace")) > max_size:
        raise PodspecError(f"the text {TOO_BIG}")
    text = text.removeprefix("\ufeff")
    if text.startswith(("{'", "[{'")) and re.search(r"(\[|', |': )datetime\.date(time)?\([0-9]", text):
        raise PodspecError("Ansible has turned a value with an unquoted date into Python source; quote the date")
    # JSON first: YAML refuses some of it, such as escaped emoji.
    with suppress(ValueError, RecursionError):
        unique = partial(_unique, warn=warn)
        document = json.loads(
            text, parse_int=Unquoted, parse_float=Unquoted, parse_constant=Unquoted, object_pairs_hook=unique
        )
        return [] if document is None else [document]
    if not HAS_YAML:
        raise PodspecError("the text is not valid JSON, and reading YAML needs PyYAML on this host")
    try:
        return _Composer(text, max(MAX_SIZE, min(max_size, 16 * len(text))), warn).documents()
    except (yaml.YAMLError, UnicodeError) as error:
        raise PodspecError(_syntax_message(error, text)) from None


def load_documents(text: str) -> list[Any]:
    """The documents of a manifest file, typed by YAML's own rules."""
    return [with_yaml_types(document) for document in parse_documents(text, max_size=float("inf"))]


def with_yaml_types(value: Any, depth: int = 0) -> Any:
    """A copy in which every `Unquoted` has the type that YAML gives it. Dates stay text, as Kubernetes reads them."""
    if depth > MAX_DEPTH:
        raise PodspecError(f"the value {TOO_DEEP}")
    if isinstance(value, dict):
        return {key: with_yaml_types(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [with_yaml_types(item, depth + 1) for item in value]
    return _typed(str(value)) if isinstance(value, Unquoted) else value


def line_of(text: str, steps: Sequence[str | int]) -> int | None:
    """Where a key or an entry stands, or else the nearest thing that holds it. The first step picks the document."""
    line = None
    with suppress(yaml.YAMLError, IndexError, KeyError, TypeError, ValueError):
        documents = yaml.compose_all(text, yaml_loader())
        inside: Any = [each for each in documents if not each.tag.endswith(":null")]
        for step in steps:
            start, node = (
                {key.value: (key, item) for key, item in inside}[step] if isinstance(step, str) else [inside[step]] * 2
            )
            line, inside = start.start_mark.line + 1, node.value
    return line


def yaml_loader() -> Any:
    """PyYAML may have been built without its fast one."""
    return getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def as_boolean(word: str) -> bool | None:
    return {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}.get(word.lower())


def _typed(word: str) -> Any:
    if re.fullmatch(r"[-+]?0[0-7]{1,30}", word):
        return int(word, 8)  # File modes, as in defaultMode: 0644.
    if re.fullmatch(r"[-+]?(0|[1-9][0-9]{0,30}|0x[0-9a-fA-F]{1,30}|0o[0-7]{1,30})", word):
        return int(word, 0)
    if re.fullmatch(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", word):
        return float(word)
    boolean = as_boolean(word)
    return word if boolean is None else boolean


def _unique(pairs: list[tuple[str, Any]], warn: Warn | None, place: str = "") -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping and warn:
            warn(f"the key {key!r} is given twice{place}; the last one counts, as in kubectl")
        elif key in mapping and mapping[key] != value:
            raise PodspecError(f"the key {key!r} is given twice with different values; keep one")
        mapping[key] = value
    return mapping


def _syntax_message(error: Exception, text: str) -> str:
    """PyYAML's own message quotes the line, which may hold a secret."""
    mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
    if mark is None or problem is None:
        return "the text holds a control character or is not UTF-8; save it as UTF-8"
    if "nesting" in problem:  # Newer libyaml has a limit of its own, and reads ahead of ours.
        return f"the text {TOO_DEEP}"
    lines = text.splitlines()[max(mark.line - 1, 0) : mark.line + 1]
    mend = next(mend for sign, mend in _SYNTAX_MENDS if re.search(sign, "\n".join(lines), re.MULTILINE))
    return f"the text is not valid YAML or JSON at line {mark.line + 1}, column {mark.column + 1} ({problem}); {mend}"


class _Composer:
    """Builds plain data from parser events, so that limits apply before anything large is built."""

    def __init__(self, text: str, max_size: float, warn: Warn | None) -> None:
        self._events: Iterator[Any] = yaml.parse(text, yaml_loader())
        self._max_size = max_size
        self._warn = warn
        self._size = 0
        self._anchors: dict[str, tuple[Any, int]] = {}

    def documents(self) -> list[Any]:
        found = [self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        return [document for document in found if document is not None]

    def _node(self, event: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise PodspecError(f"the text {TOO_DEEP}")
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise PodspecError(f"line {line} has an alias with no anchor; quote text that starts with *")
            value, size = self._anchors[event.anchor]
            self._grow(size)
            return value
        if event.tag and event.tag != "!unsafe" and not event.tag.startswith("tag:yaml.org,2002:"):
            raise PodspecError(f"line {line} has a YAML tag, which text cannot carry; quote text that starts with !")
        start = self._size
        self._grow(len(getattr(event, "value", "")) or 1)
        value = self._scalar(event) if isinstance(event, yaml.ScalarEvent) else self._collection(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - start)
        return value

    def _scalar(self, event: Any) -> Any:
        if event.style or event.tag in ("!unsafe", "tag:yaml.org,2002:str"):
            return event.value
        return None if event.value in _NULLS else Unquoted(event.value)

    def _collection(self, start: Any, depth: int) -> Any:
        items: list[Any] = []
        previous = start
        for event in takewhile(lambda each: not isinstance(each, yaml.CollectionEndEvent), self._events):
            # In {a: b,c} YAML reads c as a key with the value null, which here would remove something.
            if (
                start.flow_style
                and getattr(event, "value", 0) == ""
                and event.end_mark.index == previous.end_mark.index
            ):
                raise yaml.MarkedYAMLError(problem="a key has no ': ' after it", problem_mark=event.start_mark)
            previous = event
            items.append(self._node(event, depth + 1))
        if isinstance(start, yaml.SequenceStartEvent):
            return items
        pairs, inherited = [], {}
        for key, value in zip(items[::2], items[1::2]):
            parents = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(parent, dict) for parent in parents):
                inherited.update({name: item for parent in reversed(parents) for name, item in parent.items()})
            elif isinstance(key, Unquoted) and "\xa0" in key:
                raise PodspecError(
                    f"the mapping at line {start.start_mark.line + 1} has a mangled key; {_NO_BREAK_SPACE}"
                )
            elif isinstance(key, str):
                pairs.append((str(key), value))
            else:
                line = start.start_mark.line + 1
                raise PodspecError(f"line {line} has a key that is not text; quote text that starts with {{{{")
        return {**inherited, **_unique(pairs, self._warn, f" in the mapping at line {start.start_mark.line + 1}")}

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > self._max_size:
            raise PodspecError(f"the text {TOO_BIG}")
