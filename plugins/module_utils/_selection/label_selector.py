"""Reads a label selector, in any of the ways in which users write one."""

from __future__ import annotations

from typing import Any

from .._errors import Warn
from .._layers.layers import is_empty
from .._layers.reader import BLANK, LayerReader
from .._layers.where import Where
from .._merge.values import merge_value
from .._schema.labels import parse_selector
from .._schema.shapes import fold_name, shape_of

LabelSelector = dict[str, Any]

_WOULD_MATCH_MORE = "it is empty, so the selector would match more than it says; give a value, or remove it"


def read_label_selector(value: Any, where: Where, warn: Warn, may_compare: bool = False) -> LabelSelector:
    """Return the LabelSelector for kubectl's syntax, a list of such texts, a mapping of labels or a LabelSelector.

    Every requirement narrows a selector, so one that an unset variable has left empty is an error.
    """
    if isinstance(value, list) and all(isinstance(text, str) for text in value):
        value = ",".join(value)
    if isinstance(value, str) and ":" not in value:
        selector = _from_text(value, where)
    else:
        selector = _from_structure(value, where, warn)
    if not selector or not any(selector.values()):
        raise where.error("the selector is empty, so it would match everything; name a label")
    operators = {requirement["operator"] for requirement in selector.get("matchExpressions", ())}
    if not may_compare and operators & {"Gt", "Lt"}:
        raise where.error("a LabelSelector that is stored cannot compare numbers; list the values with `in (...)`")
    return selector


def _from_text(text: str, where: Where) -> LabelSelector:
    if text.rstrip().endswith(","):
        raise where.error("its last requirement is empty; give one, or remove it with its comma")
    return where.call(parse_selector, text)


def _from_structure(value: Any, where: Where, warn: Warn) -> Any:
    reader, shape = LayerReader(warn), shape_of("LabelSelector")
    value = reader.parsed(value, where)
    if not isinstance(value, dict) or not any(fold_name(str(key)) in shape.spellings for key in value):
        value = {"matchLabels": value}
    else:
        _refuse_empty_requirements(value, reader, where)
    patch = reader.read(shape, value, where)
    # In a layer, null removes a label. Here it would remove a requirement.
    for key, label_value in (patch.get("matchLabels") or {}).items():
        if label_value is None:
            raise where.key(key).error(_WOULD_MATCH_MORE)
    return merge_value(shape, None, patch, where)


def _refuse_empty_requirements(selector: dict[Any, Any], reader: LayerReader, where: Where) -> None:
    """Raise for the empty values of a LabelSelector that the reader of layers would pass over."""
    for key, value in selector.items():
        here = where.key(str(key))
        requirements = _parsed_unless_empty(value, reader, here)
        for position, entry in enumerate(requirements if isinstance(requirements, list) else ()):
            expression = _parsed_unless_empty(entry, reader, here.entry(position))
            if isinstance(expression, dict) and fold_name(str(expression.get("operator"))) in ("in", "notin"):
                _parsed_unless_empty(expression.get("values"), reader, here.entry(position).key("values"))


def _parsed_unless_empty(value: Any, reader: LayerReader, where: Where) -> Any:
    parsed = reader.parsed(value, where)
    if parsed is BLANK or is_empty(parsed):
        raise where.error(_WOULD_MATCH_MORE)
    return parsed
