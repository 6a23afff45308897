"""Sends several requests to the API server at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from .._errors import PodspecError
from .errors import ApiError

Item = TypeVar("Item")
Result = TypeVar("Result")

# With a distant API server, a hundred dry runs then take seven round trips.
REQUESTS_AT_ONCE = 16


def at_once(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result | PodspecError]:
    """Call the function on several items at a time, and return the result or the error of every item, in order.

    Once a request has used up its retries, the items that have not started get the same error. Otherwise every one of
    them would wait for a server that is down.
    """
    outages: list[ApiError] = []

    def attempt(item: Item) -> Result | PodspecError:
        try:
            return outages[0] if outages else function(item)
        except PodspecError as error:
            if isinstance(error, ApiError) and error.is_transient:
                outages.append(error)
            return error

    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        return list(pool.map(attempt, items))


def all_at_once(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Do as `at_once` does, but raise the first error."""
    results = []
    for result in at_once(function, items):
        if isinstance(result, PodspecError):
            raise result
        results.append(result)
    return results
