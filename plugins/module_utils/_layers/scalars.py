"""One value, typed by the field that it lands in."""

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

TEXT_KINDS = frozenset(("string", "annotation", "label", "label-key", "env-value"))
_DIGITS = re.compile(r"\s*[-+]?[0-9]{1,19}\s*")


def read_scalar(shape: Shape, value: Any) -> Any:
    if shape.kind in ("integer", "file-mode"):
        return _integer(value, shape.kind == "file-mode")
    if shape.kind == "boolean":
        return _boolean(value)
    if shape.kind == "quantity":
        return _quantity(value)
    if shape.kind == "int-or-string":
        return str(value) if isinstance(value, str) and not _DIGITS.fullmatch(value) else _integer(value, False)
    if shape.kind == "env-value" and isinstance(value, float) and math.isfinite(value):
        return format(Decimal(repr(value)), "f")
    text = as_text(value)
    if shape.kind == "label":
        check_label_value(text)
    elif shape.kind == "label-key" and text:
        check_label_key(text)
    return _choice(text, shape.choices) if shape.choices else text


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (str, int)):
        return str(value)
    if isinstance(value, (dict, list)):
        raise PodspecError(f"expected text, got {type_name(value)}; give one value, or quote it to keep it as text")
    kind = "a float" if isinstance(value, float) else type_name(value)
    raise PodspecError(f"YAML read this as {kind}, which has lost its spelling; quote it")


def as_key(key: Any) -> str:
    if isinstance(key, bool) or not isinstance(key, (str, int)):
        raise PodspecError(f"YAML read the key {key} as {type_name(key)}; quote it")
    return str(key)


def _choice(text: str, choices: tuple[str, ...]) -> str:
    for choice in choices:
        # To kubectl, NoSchedule- means the opposite of NoSchedule.
        if fold_name(choice) == fold_name(text.strip()) and not text.endswith("-"):
            return choice
    raise PodspecError(f"{text[:80]!r} is not a valid value; {suggestion(text, choices)}")


def _integer(value: Any, is_file_mode: bool) -> int:
    if isinstance(value, Unquoted) or (is_file_mode and isinstance(value, str)):
        value = with_yaml_types(Unquoted(value))
    if (isinstance(value, str) and _DIGITS.fullmatch(value)) or (isinstance(value, float) and value.is_integer()):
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
