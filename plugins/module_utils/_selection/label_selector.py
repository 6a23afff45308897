"""A label selector, in any of the ways that users write one."""

from __future__ import annotations

from typing import Any

from .._errors import Warn
from .._layers.reader import LayerReader
from .._layers.where import Where
from .._merge.values import merge_value
from .._schema.labels import parse_selector
from .._schema.shapes import fold_name, shape_of


def read_label_selector(value: Any, where: Where, warn: Warn, may_compare: bool = False) -> dict[str, Any]:
    """A LabelSelector from kubectl's syntax, a list of such texts, a mapping of labels or a LabelSelector."""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = ",".join(value)
    selector = (
        where.call(parse_selector, value)
        if isinstance(value, str) and ":" not in value
        else _structured_selector(value, where, warn)
    )
    if not selector or not any(selector.values()):
        raise where.error("the selector is empty, so it would match everything; name a label")
    if not may_compare and any(each["operator"] in ("Gt", "Lt") for each in selector.get("matchExpressions", ())):
        raise where.error("a LabelSelector that is stored cannot compare numbers; list the values with `in (...)`")
    return selector


def _structured_selector(value: Any, where: Where, warn: Warn) -> Any:
    reader, shape = LayerReader(warn), shape_of("LabelSelector")
    value = reader.parsed(value, where)
    if not (isinstance(value, dict) and any(fold_name(str(key)) in shape.spellings for key in value)):
        value = {"matchLabels": value}
    return merge_value(shape, None, reader.read(shape, value, where), where)
