"""Parses and spells Kubernetes quantities, such as 500m and 2Gi, in exact arithmetic."""

from __future__ import annotations

import math
import re
from fractions import Fraction
from functools import lru_cache

from .._errors import PodspecError

_BINARY_SIZES = {"Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40, "Pi": 2**50, "Ei": 2**60}
_DECIMAL_POWERS = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_DECIMAL_UNITS = {power: unit for unit, power in _DECIMAL_POWERS.items()}
_NUMBER = r"([+-]?(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40}))"
QUANTITY = re.compile(_NUMBER + r"([KMGTPE]i|[numkMGTPE]?|[eE][+-]?[0-9]{1,2})")
_LARGEST = 2**63 - 1


@lru_cache(maxsize=4096)
def parse_quantity(quantity: str | int | float) -> Fraction:
    """Return the amount that a quantity stands for, in cores, bytes or pieces."""
    number, unit = _number_and_unit(str(quantity))
    if unit in _BINARY_SIZES:
        return Fraction(number) * _BINARY_SIZES[unit]
    return Fraction(number) * Fraction(10) ** _power_of_ten(unit)


def canonical_quantity(quantity: str | int | float) -> str:
    """Return the quantity as the API server spells it in a resource list, so that a second run finds no change."""
    amount = parse_quantity(quantity)
    if not 0 <= amount <= _LARGEST:
        raise PodspecError(f"{quantity} is out of range; give an amount from 0 to below 8Ei")
    number, unit = _number_and_unit(str(quantity))
    if unit and not isinstance(quantity, str):
        # The exponent of a float, as in 1e-05, is Python's spelling and not the user's.
        return format_quantity(amount)
    if _is_stored_verbatim(number, unit):
        return number + unit
    if unit in _BINARY_SIZES or unit in _DECIMAL_POWERS:
        return format_quantity(amount, binary=unit in _BINARY_SIZES)
    digits, exponent = _digits_and_exponent(amount)
    return f"{digits}e{exponent}" if exponent else str(digits)


def format_quantity(amount: Fraction | int, binary: bool = False) -> str:
    """Return the shortest exact spelling of an amount, after rounding up to a thousandth as the API server does.

    With `binary`, a unit such as Mi is used if one fits exactly.
    """
    amount = Fraction(math.ceil(amount * 1000), 1000)
    if binary and amount:
        for unit, size in reversed(_BINARY_SIZES.items()):
            if amount % size == 0:
                return f"{amount // size}{unit}"
    digits, exponent = _digits_and_exponent(amount)
    return f"{digits}{_DECIMAL_UNITS[exponent]}"


def _digits_and_exponent(amount: Fraction) -> tuple[int, int]:
    """Return the amount as the smallest whole number times a power of ten whose exponent is a multiple of three."""
    digits, exponent = math.ceil(amount * 1000), -3
    if not digits:
        return 0, 0
    while digits % 1000 == 0 and exponent < _DECIMAL_POWERS["E"]:
        digits, exponent = digits // 1000, exponent + 3
    return digits, exponent


def _is_stored_verbatim(number: str, unit: str) -> bool:
    """Return whether the API server keeps this spelling. It keeps some that are not canonical, such as 1.125."""
    whole, _point, decimals = number.lstrip("+-0").partition(".")
    if unit in _BINARY_SIZES or not whole:
        return False
    digits, power = whole + decimals, _power_of_ten(unit) - len(decimals)
    return power >= -3 and power % 3 == 0 and len(digits) <= 18 and not digits.endswith("000")


def _power_of_ten(unit: str) -> int:
    """Return the power of ten for a decimal unit such as `k`, or for an exponent such as `e3`."""
    return _DECIMAL_POWERS[unit] if unit in _DECIMAL_POWERS else int(unit[1:])


def _number_and_unit(text: str) -> tuple[str, str]:
    match = QUANTITY.fullmatch(text.strip())
    if not match:
        raise PodspecError(f"{text[:50]!r} is not a quantity; {_suggested_fix(text.strip())}")
    return match[1], match[2]


def _suggested_fix(text: str) -> str:
    """Return how to write what the user probably meant by `500 m`, `2GB` or `1,5`."""
    if spaced := re.fullmatch(_NUMBER + r"\s+(m|k|[KMGTPE]i|[MGTPE])", text):
        return f"write {spaced[1]}{spaced[2]}"
    if in_bytes := re.fullmatch(_NUMBER + r"\s*([kmgtpe])(i?)b?", text, re.IGNORECASE):
        number, letter, is_binary = in_bytes[1], in_bytes[2].upper(), bool(in_bytes[3])
        if is_binary:
            return f"write {number}{letter}i"
        return f"write {number}{letter}i (powers of 1024) or {number}{letter.replace('K', 'k')} (powers of 1000)"
    if re.match(r"[0-9]+,[0-9]", text):
        return "use a point for decimals, and no thousands separator"
    return "write a number with an optional unit, such as 500m, 2 or 512Mi"
