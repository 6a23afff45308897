"""Checks the syntax of labels, and parses label selectors as kubectl takes them."""

from __future__ import annotations

import re
from typing import Any

from .._errors import PodspecError
from .selectors import is_number

_NAME = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")
_DNS_NAME = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_NAME_RULE = "up to 63 letters, digits, '-', '_' or '.', starting and ending with a letter or digit"
_OPERATOR_HINT = (
    "operator-sdk renames every key of a custom resource to snake_case: set snakeCaseParameters: false in "
    "watches.yaml, read the raw _<group>_<kind>_spec variable, or give the value as text"
)
# This matches one requirement and the comma after it: `key`, `!key`, `key=value` or `key in (values)`.
_REQUIREMENT = re.compile(
    r"(?P<negated>!\s*)?(?P<key>[^\s,=!()<>]+)"
    r"(\s*(?P<sign>==|=|!=|<|>)\s*(?P<value>[^\s,=!()]*)|\s+(?P<word>in|notin)\s*\((?P<values>[^()]*)\))?\s*(,\s*|\Z)"
)


def is_dns_name(text: str) -> bool:
    """Return whether the text is a DNS name, as most objects' names and a label key's prefix must be."""
    return len(text) <= 253 and bool(_DNS_NAME.fullmatch(text))


def check_label_key(key: str) -> None:
    """Refuse a label key that the API server would refuse."""
    prefix, slash, name = key.rpartition("/")
    if "_" in prefix or name.startswith("_"):
        guess = f" Did you mean {prefix.replace('_', '-')}/{name}?" if "_" in prefix else ""
        raise PodspecError(
            f"{key[:320]!r} is not a valid key: '_' cannot start its name or be in its prefix.{guess} {_OPERATOR_HINT}"
        )
    if slash and not is_dns_name(prefix):
        raise PodspecError(f"{key[:320]!r} is not a valid key; the part before '/' must be a lower-case DNS name")
    if not _NAME.fullmatch(name):
        raise PodspecError(f"{key[:320]!r} is not a valid key; after an optional prefix and '/', use {_NAME_RULE}")


def check_label_value(value: str) -> None:
    """Refuse a label value that the API server would refuse."""
    if value and not _NAME.fullmatch(value):
        raise PodspecError(f"{value[:80]!r} is not a valid label value; use {_NAME_RULE}")


def parse_selector(text: str) -> dict[str, Any]:
    """Return the LabelSelector for text in kubectl's syntax, such as `a=b,c!=d,e in (f,g),h,!i,j>1`."""
    text = text.strip()
    position = 0
    expressions = []
    while position < len(text):
        match = _REQUIREMENT.match(text, position)
        if not match or (match["negated"] and _has_values(match)):
            raise PodspecError(f"{text[:200]!r} is not a label selector; write it like app=web,tier in (a,b),!canary")
        expressions.append(_expression(match))
        position = match.end()
    return {"matchExpressions": expressions}


def _has_values(match: re.Match[str]) -> bool:
    return bool(match["sign"] or match["word"])


def _expression(match: re.Match[str]) -> dict[str, Any]:
    """Return the entry of `matchExpressions` for one matched requirement."""
    check_label_key(match["key"])
    if not _has_values(match):
        return {"key": match["key"], "operator": "DoesNotExist" if match["negated"] else "Exists"}
    values = [match["value"]] if match["sign"] else [value.strip() for value in match["values"].split(",")]
    for value in values:
        check_label_value(value)
    if match["sign"] in ("<", ">"):
        if not is_number(values[0]):
            raise PodspecError(f"{match['key']}{match['sign']}{values[0]} compares with text; give a whole number")
        return {"key": match["key"], "operator": "Gt" if match["sign"] == ">" else "Lt", "values": values}
    excludes = match["sign"] == "!=" or match["word"] == "notin"
    return {"key": match["key"], "operator": "NotIn" if excludes else "In", "values": values}
