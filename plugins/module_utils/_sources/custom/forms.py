"""The forms in which a resource's field may hold a pod's value: as it is, as a list of names, or as YAML text."""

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
from .braces import TAG_OPENING, serialize_safely, texts_in
from .paths import value_in, with_value

_PLAIN_WORD = re.compile(r"[A-Za-z/][-A-Za-z0-9_./]*")


class Form:
    """How a field spells a pod's value. This base class is for a field that holds the value as Kubernetes has it.

    In all forms, `raw` is what the resource's field holds, and `value` is what that means for the pod.
    """

    def stored_in(self, path: Path) -> Path:
        """Return the path of the resource's field that holds the value."""
        return path

    def place(self, path: Path) -> str:
        """Return the field's place in the resource, for a message."""
        return path_text(("spec", *path))

    def raw(self, spec: dict[str, Any], path: Path) -> Any:
        """Return what the field holds, or None if it is absent."""
        return value_in(spec, path)

    def with_raw(self, spec: dict[str, Any], path: Path, raw: Any) -> dict[str, Any]:
        """Return a copy of the spec in which the field holds `raw`. None removes the field."""
        return with_value(spec, path, raw)

    def read(self, shape: Shape, raw: Any) -> Any:
        """Return the value that `raw` stands for."""
        return raw

    def write(self, shape: Shape, value: Any, former: Any) -> Any:
        """Return what the field must hold to stand for the value. `former` is what it has held until now."""
        return value

    def explicit_empty(self, shape: Shape) -> Any:
        """Return content that adds nothing to the pod, yet keeps the operator from using a fallback or a default."""
        if shape.name == "Affinity":
            return {"nodeAffinity": {}}
        return [] if shape.kind == "list" else {}

    def can_restore(self, raw: Any) -> bool:
        """Tell whether an undo takes effect if it puts this earlier content back."""
        return True


class Templated(Form):
    """A structured value that an Ansible operator evaluates as Jinja, and may paste into YAML in Python's spelling."""

    def write(self, shape: Shape, value: Any, former: Any) -> Any:
        """Return the value, or raise if it has new text that the operator would alter. This form has no escapes."""
        new_texts = [text for _place, text in texts_in(value) - texts_in(former)]
        if any(TAG_OPENING.search(text) or "\\" in repr(text) for text in new_texts):
            raise PodspecError(
                "the operator would alter text that holds {{, {%, {#, a backslash, a line break or both kinds of "
                "quote; put it in an env variable and refer to that"
            )
        return value


class Names(Templated):
    """A list of plain names that stands for a list of `{name: NAME}`, as in imagePullSecrets."""

    def read(self, shape: Shape, raw: Any) -> Any:
        """Return an entry for each name. A single name counts as a list of one."""
        names = raw if isinstance(raw, list) else [raw]
        return [{"name": name} for name in names if name]

    def write(self, shape: Shape, value: Any, former: Any) -> Any:
        """Return the names of the entries."""
        return [entry["name"] for entry in super().write(shape, value, self.read(shape, former))]


@dataclass(frozen=True)
class Text(Form):
    """YAML text. It is written in block style, so that an operator can append it to a list of its own."""

    # This line is written in front of the value.
    first_line: str = ""
    # The text for an empty value, where `[]` or `{}` would not do.
    empty: str = ""

    def read(self, shape: Shape, raw: Any) -> Any:
        """Parse the text."""
        if raw is not None and not isinstance(raw, str):
            raise PodspecError(f"it holds {type_name(raw)}, and the operator takes YAML text there")
        return read_text(shape, raw or "")

    def write(self, shape: Shape, value: Any, former: Any) -> Any:
        """Return the value as YAML text, with its braces escaped from the operator's Jinja."""
        return self.first_line + serialize_safely(value, _block_yaml, former or "", partial(read_text, shape))

    def explicit_empty(self, shape: Shape) -> Any:
        """Return text that is not blank and still adds nothing to the pod."""
        return self.empty or ("[]\n" if shape.kind == "list" else "{}\n")


PLAIN, TEMPLATED, NAMES, TEXT = Form(), Templated(), Names(), Text()


def read_text(shape: Shape, text: str) -> Any:
    """Parse YAML or JSON text, and give its scalars the types of the shape. Return None for blank text.

    Unlike a layer, the text is not checked, and its keys keep their spelling.
    """
    documents = parse_documents(text)
    if not documents:
        return None
    expected_type = list if shape.kind == "list" else dict
    if len(documents) > 1 or not isinstance(documents[0], expected_type):
        raise PodspecError(f"the text does not hold {type_name(expected_type())}")
    return _with_types(shape, documents[0])


def _with_types(shape: Shape, value: Any) -> Any:
    """Give unquoted scalars their YAML types, except where the shape wants text: a label `1.10` stays as typed."""
    if shape.kind == "any":
        return with_yaml_types(value)
    if isinstance(value, dict):
        return {key: _with_types(shape.child(key), item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_types(shape.item, entry) for entry in value]
    is_text = isinstance(value, Unquoted) and shape.kind in (*TEXT_KINDS, "choice", "quantity")
    return str(value) if is_text else with_yaml_types(value)


def _block_yaml(value: Any) -> str:
    """Return the value as block YAML. Unlike PyYAML, this never folds a line or uses quotes that take no escapes."""
    return "\n".join(_yaml_lines(value)) + "\n"


def _yaml_lines(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            if isinstance(item, (dict, list)) and item:
                yield f"{_yaml_scalar(key)}:"
                yield from (f"  {line}" for line in _yaml_lines(item))
            else:
                yield f"{_yaml_scalar(key)}: {_yaml_scalar(item)}"
    elif isinstance(value, list) and value:
        for entry in value:
            first_line, *further_lines = _yaml_lines(entry)
            yield f"- {first_line}"
            yield from (f"  {line}" for line in further_lines)
    else:
        yield _yaml_scalar(value)


def _yaml_scalar(value: Any) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    looks_like_another_type = as_boolean(value) is not None or value.lower() in ("null", "y", "n")
    if _PLAIN_WORD.fullmatch(value) and not looks_like_another_type:
        return value
    # Every escape that Python writes is also one of YAML's.
    return '"' + value.encode("unicode_escape").decode().replace('"', r"\"") + '"'
