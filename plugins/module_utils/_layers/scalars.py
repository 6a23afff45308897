"""Gives a scalar the type of the field that it is for."""

from __future__ import annotations

import math
import re
from decimal import Decimal
from typing import Any

from .._errors import PodspecError
from .._schema.labels import check_label_key, check_label_value
from .._schema.quantity import canonical_quantity
from .._schema.shapes import Shape, fold_name
from .._wording import suggestion, type_name
from .._yaml import Unquoted, as_boolean, with_yaml_types

# In a field of one of these kinds, blank text is a value. In any other field it means "nothing to add".
TEXT_KINDS = frozenset(("string", "annotation", "label", "label-key", "unpinned-key", "env-value"))
_DIGITS = re.compile(r"\s*[-+]?[0-9]{1,19}\s*")


def read_scalar(shape: Shape, value: Any) -> Any:
    """Return the value with the type and the spelling that a field of this shape needs."""
    if shape.kind in ("integer", "file-mode"):
        return _integer(value, is_file_mode=shape.kind == "file-mode")
    if shape.kind == "boolean":
        return _boolean(value)
    if shape.kind == "quantity":
        return _quantity(value)
    if shape.kind == "int-or-string":
        is_text = isinstance(value, str) and not _DIGITS.fullmatch(value)
        return str(value) if is_text else _integer(value)
    if shape.kind == "env-value" and isinstance(value, float) and math.isfinite(value):
        # str() would give a very small or very large number an exponent.
        return format(Decimal(repr(value)), "f")
    text = as_text(value)
    if shape.kind == "label":
        check_label_value(text)
    elif shape.kind == "label-key" and text:
        check_label_key(text)
    elif shape.kind == "unpinned-key":
        _check_unpinned_key(text)
    return _choice(text, shape.choices) if shape.choices else text


def as_text(value: Any) -> str:
    """Return text, a boolean or a whole number as text. A float is refused, because 1.10 has become 1.1 by now."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (str, int)):
        return str(value)
    if isinstance(value, (dict, list)):
        raise PodspecError(f"expected text, got {type_name(value)}; give one value, or quote it to keep it as text")
    kind = "a float" if isinstance(value, float) else type_name(value)
    raise PodspecError(f"YAML read this as {kind}, which has lost its spelling; quote it")


def as_key(key: Any) -> str:
    """Return a mapping's key as text. A key that has lost its spelling is refused, such as `ON` read as true."""
    if isinstance(key, bool) or not isinstance(key, (str, int)):
        raise PodspecError(f"YAML read the key {key} as {type_name(key)}; quote it")
    return str(key)


def _check_unpinned_key(text: str) -> None:
    key, sign, _value = text.partition("=")
    if not text.strip():
        raise PodspecError("it is empty; give a node label's key, or remove the entry")
    if sign:
        raise PodspecError(f"unpin takes a label's key without a value; write {key[:320].rstrip('! ')}")
    check_label_key(text)


def _choice(text: str, choices: tuple[str, ...]) -> str:
    """Return the choice that the text names, in any case or spelling."""
    for choice in choices:
        # A dash at the end is no matter of spelling: to kubectl, `NoSchedule-` removes the taint.
        if fold_name(choice) == fold_name(text.strip()) and not text.endswith("-"):
            return choice
    raise PodspecError(f"{text[:80]!r} is not a valid value; {suggestion(text, choices)}")


def _integer(value: Any, is_file_mode: bool = False) -> int:
    if isinstance(value, Unquoted) or (is_file_mode and isinstance(value, str)):
        # A file mode is octal even in quotes, as in "0644".
        value = with_yaml_types(Unquoted(value))
    is_digits = isinstance(value, str) and _DIGITS.fullmatch(value)
    is_whole_float = isinstance(value, float) and value.is_integer()
    if is_digits or is_whole_float:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int) or abs(value) >= 2**63:
        raise PodspecError(f"expected a whole number such as 300, got {_shown(value)}")
    return value


def _boolean(value: Any) -> bool:
    boolean = as_boolean(value.strip()) if isinstance(value, str) else value
    if not isinstance(boolean, bool):
        raise PodspecError(f"expected true or false, got {_shown(value)}")
    return boolean


def _quantity(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        raise PodspecError(f"expected a quantity such as 500m or 512Mi, got {type_name(value)}")
    return canonical_quantity(value)


def _shown(value: Any) -> str:
    return repr(value)[:50] if isinstance(value, (str, float)) else type_name(value)
