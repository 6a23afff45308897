"""A cache that threads can share."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

Value = TypeVar("Value")


class Once:
    """Computes the value of a key once. Threads that want the same key wait for the first, and others go ahead."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Lock] = {}

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Return the key's value, and compute it first if there is none. An error is not remembered."""
        with self._locks.setdefault(key, Lock()):
            if key not in self._values:
                self._values[key] = compute()
            return self._values[key]

    def peek(self, key: Hashable) -> Any:
        """Return the key's value if it has been computed, and otherwise None."""
        return self._values.get(key)
