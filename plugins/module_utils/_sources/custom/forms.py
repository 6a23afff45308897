"""The forms in which a field may hold a value: as it is, as a list of names, or as YAML text.

An Ansible operator evaluates Jinja in any text of the resource, and pastes the outcome into YAML.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..._errors import PodspecError
from ..._layers.scalars import TEXT_KINDS
from ..._schema.changes import Path, path_text
from ..._schema.shapes import Shape
from ..._wording import type_name
from ..._yaml import Unquoted, as_boolean, parse_documents, with_yaml_types
from .braces import OPENING, source_of, texts_in
from .paths import value_in, with_value

_PLAIN_WORD = re.compile(r"[A-Za-z/][-A-Za-z0-9_./]*")


class Form:
    """A value as Kubernetes has it. `raw` is what the resource holds, and `former` what it held until now."""

    def stored_in(self, path: Path) -> Path:
        """Return the path of the resource's field that holds the value."""
        return path

    def place(self, path: Path) -> str:
        return path_text(("spec", *path))

    def raw(self, spec: dict[str, Any], path: Path) -> Any:
        return value_in(spec, path)

    def with_raw(self, spec: dict[str, Any], path: Path, raw: Any) -> dict[str, Any]:
        return with_value(spec, path, raw)

    def read(self, shape: Shape, raw: Any) -> Any:
        return raw

    def write(self, shape: Shape, value: Any, former: Any) -> Any:
        return value

    def nothing(self, shape: Shape) -> Any:
        """A value that adds nothing to the pod, and yet keeps the operator from using a fallback or a default."""
        return {"nodeAffinity": {}} if shape.name == "Affinity" else [] if shape.kind == "list" else {}

    def can_restore(self, raw: Any) -> bool:
        return True


class Templated(Form):
    """A value that an Ansible operator reads. It has no escapes, and some are pasted in Python's spelling."""

    def write(self, shape: Shape, value: Any, former: Any) -> Any:
        if any(OPENING.search(text) or "\\" in repr(text) for _place, text in texts_in(value) - texts_in(former)):
            raise PodspecError(
                "the operator would alter text that holds {{, {%, {#, a backslash, a line break or both kinds of "
                "quote; put it in an env variable and refer to that"
            )
        return value


class Names(Templated):
    def read(self, shape: Shape, raw: Any) -> Any:
        return [{"name": name} for name in (raw if isinstance(raw, list) else [raw]) if name]

    def write(self, shape: Shape, value: Any, former: Any) -> Any:
        return [entry["name"] for entry in super().write(shape, value, self.read(shape, former))]


@dataclass(frozen=True)
class Text(Form):
    """Written as block YAML, which an operator can append to a list of its own."""

    first_line: str = ""
    empty: str = ""

    def read(self, shape: Shape, raw: Any) -> Any:
        if raw is not None and not isinstance(raw, str):
            raise PodspecError(f"it holds {type_name(raw)}, and the operator takes YAML text there")
        return read_text(shape, raw or "")

    def write(self, shape: Shape, value: Any, former: Any) -> Any:
        text = source_of(value, lambda each: "\n".join(_lines(each)) + "\n", former or "", partial(read_text, shape))
        return self.first_line + text

    def nothing(self, shape: Shape) -> Any:
        return self.empty or ("[]\n" if shape.kind == "list" else "{}\n")


PLAIN, TEMPLATED, NAMES, TEXT = Form(), Templated(), Names(), Text()


def read_text(shape: Shape, text: str) -> Any:
    """YAML or JSON text, typed by the schema. Unlike a layer, it is neither checked nor respelt."""
    documents = parse_documents(text)
    expected = list if shape.kind == "list" else dict
    if documents[1:] or not all(isinstance(each, expected) for each in documents):
        raise PodspecError(f"the text does not hold {type_name(expected())}")
    return _typed(shape, documents[0]) if documents else None


def _typed(shape: Shape, value: Any) -> Any:
    if shape.kind == "any":
        return with_yaml_types(value)
    if isinstance(value, dict):
        return {key: _typed(shape.child(key), item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(shape.item, item) for item in value]
    is_text = isinstance(value, Unquoted) and shape.kind in (*TEXT_KINDS, "choice", "quantity")
    return str(value) if is_text else with_yaml_types(value)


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
