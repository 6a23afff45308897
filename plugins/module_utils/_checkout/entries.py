"""Tells which entries of two versions of a list are the same, for lists of any schema."""

from __future__ import annotations

import json
from collections import Counter
from typing import Any

from .._redact import NAMING_KEYS


def naming_key(entry: Any) -> str | None:
    """Return the key that holds the name of a list's entry, if it has one."""
    return next((key for key in NAMING_KEYS if isinstance(entry, dict) and isinstance(entry.get(key), str)), None)


def name_of(entry: Any) -> str | None:
    """Return the name of a list's entry, if it has one."""
    key = naming_key(entry)
    return entry[key] if key else None


def identities(entries: list[Any]) -> list[tuple[str, int]]:
    """Return a distinct key for each entry: its name or else its content, and how often that has come before."""
    counts: Counter[str] = Counter()
    keys = []
    for entry in entries:
        key = name_of(entry) or json.dumps(entry, sort_keys=True)
        keys.append((key, counts[key]))
        counts[key] += 1
    return keys
