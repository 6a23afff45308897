"""Kubernetes quantities, in exact arithmetic."""

from __future__ import annotations

import math
import re
from fractions import Fraction
from functools import lru_cache

from .._errors import PodspecError

_BINARY = {unit: 1024**power for power, unit in enumerate(("Ki", "Mi", "Gi", "Ti", "Pi", "Ei"), 1)}
_DECIMAL = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_NUMBER = r"([+-]?(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40}))"
_QUANTITY = re.compile(_NUMBER + r"([KMGTPE]i|[numkMGTPE]?|[eE][+-]?[0-9]{1,2})")
_LARGEST = 2**63 - 1


@lru_cache(maxsize=4096)
def parse_quantity(quantity: str | int | float) -> Fraction:
    """The amount in cores, bytes or pieces."""
    number, unit = _split(str(quantity))
    return Fraction(number) * (_BINARY.get(unit) or Fraction(10) ** _power_of_ten(unit))


def canonical_quantity(quantity: str | int | float) -> str:
    """The spelling that the API server stores in a resource list."""
    amount = parse_quantity(quantity)
    if not 0 <= amount <= _LARGEST:
        raise PodspecError(f"{quantity} is out of range; give an amount from 0 to below 8Ei")
    number, unit = _split(str(quantity))
    if unit and not isinstance(quantity, str):  # A float's own exponent (1e-05) is Python's spelling.
        return format_quantity(amount)
    if _is_stored_verbatim(number, unit):
        return number + unit
    if unit in _BINARY or unit in _DECIMAL:
        return format_quantity(amount, binary=unit in _BINARY)
    digits, exponent = _thousands(amount)
    return f"{digits}e{exponent}" if exponent else str(digits)


def format_quantity(amount: Fraction | int, binary: bool = False) -> str:
    """The shortest exact spelling, after rounding up to a thousandth as the API server does."""
    amount = Fraction(math.ceil(amount * 1000), 1000)
    if binary and amount:
        for unit, size in reversed(_BINARY.items()):
            if amount % size == 0:
                return f"{amount // size}{unit}"
    digits, exponent = _thousands(amount)
    return f"{digits}{next(unit for unit, power in _DECIMAL.items() if power == exponent)}"


def _thousands(amount: Fraction) -> tuple[int, int]:
    digits, exponent = math.ceil(amount * 1000), -3
    while digits and digits % 1000 == 0 and exponent < _DECIMAL["E"]:
        digits, exponent = digits // 1000, exponent + 3
    return (digits, exponent) if digits else (0, 0)


def _is_stored_verbatim(number: str, unit: str) -> bool:
    """The API server takes some spellings for canonical that are not, such as 1.125, and keeps them."""
    whole, _point, decimals = number.lstrip("+-0").partition(".")
    if unit in _BINARY or not whole:
        return False
    digits, power = whole + decimals, _power_of_ten(unit) - len(decimals)
    return power >= -3 and power % 3 == 0 and len(digits) <= 18 and not digits.endswith("000")


def _power_of_ten(unit: str) -> int:
    return _DECIMAL[unit] if unit in _DECIMAL else int(unit[1:])


def _split(text: str) -> tuple[str, str]:
    match = _QUANTITY.fullmatch(text.strip())
    if not match:
        raise PodspecError(f"{text[:50]!r} is not a quantity; {_mend(text.strip())}")
    return match[1], match[2]


def _mend(text: str) -> str:
    if match := re.fullmatch(_NUMBER + r"\s+(m|k|[KMGTPE]i|[MGTPE])", text):
        return f"write {match[1]}{match[2]}"
    if match := re.fullmatch(_NUMBER + r"\s*([kmgtpe])(i?)b?", text, re.IGNORECASE):
        number, letter = match[1], match[2].upper()
        decimal = "" if match[3] else f" (powers of 1024) or {number}{letter.replace('K', 'k')} (powers of 1000)"
        return f"write {number}{letter}i{decimal}"
    if re.match(r"[0-9]+,[0-9]", text):
        return "use a point for decimals, and no thousands separator"
    return "write a number with an optional unit, such as 500m, 2 or 512Mi"
