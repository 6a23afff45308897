"""Keeps env values and Secrets' data out of everything that is shown."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

HIDDEN = "(hidden)"
_SHORTEST_SECRET = 4
# The API server quotes a refused object as JSON or as a Go struct, and Helm may quote that again.
_QUOTED_OBJECT = re.compile(r'Invalid value: "?[\w.\[\]*&(]*\{.*\}[\])"]*: ', re.DOTALL)
_QUOTED_VARIABLE = re.compile(r"""(\b[nN]ame(\\*"|):(\\*")[^"]*",\s?\\*"?[vV]alue\2:\3).*?(?<!\\)(\3)""")


def redacted_value(kind: str, path: Iterable[Any], value: Any) -> Any:
    """A copy of the value that stands at this path in an object of this kind."""
    if kind == "Secret" and next(iter(path)) != "metadata":
        return HIDDEN
    if isinstance(value, dict):
        hidden = {"value": HIDDEN} if {"name", "value"} <= value.keys() else {}
        return {**{key: redacted_value(kind, path, item) for key, item in value.items()}, **hidden}
    return [redacted_value(kind, path, item) for item in value] if isinstance(value, list) else value


def redacted_message(text: str, secrets: Iterable[str] = ()) -> str:
    """Blanking a short value such as `1` wherever it stands would ruin the message, so those go only beside a name."""
    if "may not change fields" in text:  # For a Pod, a diff of its spec follows the first line.
        text = text.partition("\n")[0]
    text = _QUOTED_VARIABLE.sub(rf"\1{HIDDEN}\4", _QUOTED_OBJECT.sub("Invalid value: ", text))
    for secret in sorted(secrets, key=len, reverse=True):
        for spelling in (json.dumps(secret, ensure_ascii=False)[1:-1], secret):
            if len(secret) >= _SHORTEST_SECRET and spelling in text:
                text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(spelling)}(?![A-Za-z0-9])", HIDDEN, text)
    return text


def secrets_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and isinstance(value.get("env"), list):
        yield from (each["value"] for each in value["env"] if isinstance(each.get("value"), str))
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, (list, tuple)) else ():
        yield from secrets_in(item)
