"""Takes a reversible JSON patch off an object that has been deployed with it."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

from .._objects.reference import Manifest
from .._schema.changes import is_contained
from .entries import name_of
from .json_patch import Operation, is_secret

# This stands for a former value that a patch does not name, because it may be a secret.
_UNKNOWN = "(the chart's own value)"


class _NotAppliedError(Exception):
    """The object lacks what the patch would have left."""


def without_patch(manifest: Manifest, operations: list[Operation]) -> Manifest | None:
    """Return the object as it was before the patch, or None if it does not show the patch's results."""
    manifest = deepcopy(manifest)
    try:
        for operation, previous in reversed(list(zip(operations, [{}, *operations]))):
            if operation["op"] != "test":
                _take_back(manifest, operation, previous if previous.get("op") == "test" else {})
    except (_NotAppliedError, LookupError, TypeError, ValueError):
        return None
    return manifest


def _take_back(manifest: Manifest, operation: Operation, test: Operation) -> None:
    steps = [step.replace("~1", "/").replace("~0", "~") for step in operation["path"].split("/")[1:]]
    holder: Any = manifest
    for step in steps[:-1]:
        holder = holder[int(step) if isinstance(holder, list) else step]
    if isinstance(holder, list):
        _take_back_in_list(holder, steps[-2], steps[-1], operation, test)
        return
    _require(_holds(holder.get(steps[-1]), operation.get("value")))
    written = holder.pop(steps[-1], None)
    if test.get("path") == operation["path"]:
        if test["value"] is not None:
            holder[steps[-1]] = deepcopy(test["value"])
    elif written is None or is_secret(tuple(steps), written):
        holder[steps[-1]] = [_UNKNOWN] if steps[-1] in ("args", "command") else _UNKNOWN


def _take_back_in_list(entries: list[Any], list_name: str, step: str, operation: Operation, test: Operation) -> None:
    if step == "-":
        del entries[max(index for index, entry in enumerate(entries) if _holds(entry, operation["value"]))]
    elif operation["op"] == "move":
        _require(test["value"] in (name_of(entries[int(step)]), entries[int(step)]))
        entries.insert(int(operation["from"].rpartition("/")[2]), entries.pop(int(step)))
    elif operation["op"] == "remove":
        is_whole = test["path"] == operation["path"]
        identity = test["value"] if is_whole else {test["path"].rpartition("/")[2]: test["value"]}
        # A duplicate of the removed entry may remain earlier in the list.
        _require(not any(_is_entry(entry, identity) for entry in entries[int(step) :]))
        entries.insert(int(step), deepcopy(identity) if is_whole else _entry_with_secret(list_name, identity))
    else:
        _require(_holds(entries.pop(int(step)), operation["value"]))
        if operation["op"] == "replace":
            entries.insert(int(step), _entry_with_secret(list_name, {"name": operation["value"]["name"]}))


def _entry_with_secret(list_name: str, identity: dict[str, Any]) -> dict[str, Any]:
    """Return a stand-in for an entry that a patch only names. A later patch will only name it too."""
    return {**identity, **({"value": _UNKNOWN} if list_name == "env" else {"args": [_UNKNOWN]})}


def _is_entry(entry: Any, identity: Any) -> bool:
    """Return whether a list's entry is the one that a patch means: by its name, or else by all of its fields."""
    return name_of(entry) == name_of(identity) if name_of(identity) else bool(entry == identity)


def _holds(value: Any, expected: Any) -> bool:
    """Return whether the value is the expected one. A live object has the API server's defaults too."""
    return is_contained(expected, value)


def _require(condition: bool) -> None:
    if not condition:
        raise _NotAppliedError
