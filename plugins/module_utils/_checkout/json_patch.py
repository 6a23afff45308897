"""Works out the JSON patch between two versions of an object, so that it stays right or fails when the first changes.

A merge patch cannot serve: it replaces tolerations, reorders containers and variables, and is silent about both.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from .._layers.layers import CONTAINER_LISTS
from .._layers.settings import Settings
from .._objects.kinds import is_workload
from .._objects.reference import Manifest
from .._objects.unknown_fields import Steps
from .._redact import redacted_value
from .._schema.shapes import PATCH, PREFERRED, REQUIRED
from .entries import identities, naming_key

Operation = dict[str, Any]

# Settings add to these mappings and lists, whatever else is in them.
_OPEN_MAPPINGS = (
    *("metadata", "labels", "annotations", "nodeSelector", "securityContext", "resources", "requests", "limits"),
    *("affinity", "nodeAffinity", "podAffinity", "podAntiAffinity"),
)
_OPEN_LISTS = (
    *("tolerations", "topologySpreadConstraints", PREFERRED, REQUIRED, "imagePullSecrets", "volumes"),
    *("env", "envFrom", "volumeMounts", *CONTAINER_LISTS, "postRenderers"),
)
# The merge combines each of a setting's terms with each of those that are there, so the result depends on all of them.
_COMBINED_LISTS = ("nodeSelectorTerms",)
_SIMPLE_KEY = re.compile(r"[A-Za-z][-\w]*", re.ASCII)
_ABSENT: Any = object()


class MaybeAbsent(dict[str, Any]):
    """An empty mapping that the API server fills in, so that the manifest behind a live object may have it or not."""


class Room(NamedTuple):
    """A mapping or a list that a patch adds to, and that must be created first if the object lacks it."""

    steps: Steps
    is_list: bool


class Patch(NamedTuple):
    """The operations for one object."""

    operations: list[Operation]
    rooms: list[Room]


def patch_between(before: Manifest, after: Manifest, read_fields: Collection[str], is_reversible: bool) -> Patch:
    """Return the patch that turns `before` into `after`. `read_fields` comes from `fields_read_by`.

    A patch that `is_reversible` needs no rooms, and tests each value that it replaces unless that may be a secret.
    """
    writer = _PatchWriter(before, read_fields, is_reversible)
    writer.compare((), before, after, is_tested=False)
    return Patch(writer.operations, list(dict.fromkeys(writer.rooms)))


def fields_read_by(settings: Settings) -> set[str]:
    """Return the names of the fields for which the merge gives another result if they gain or change an entry."""
    fields: set[str] = set()
    for layer in settings.all_layers:
        fields.update(_fields_taken_whole(layer.settings, ""))
        if "autopilot" in layer.settings:
            fields.update(("resources", *CONTAINER_LISTS))
        if layer.settings.get("container") == "*":
            fields.add("containers")
        if any(layer.amount_rules()):
            fields.add("resources")
    return fields


def pointer(steps: Steps) -> str:
    """Return the JSON pointer for some keys and indexes."""
    return "".join(f"/{str(step).replace('~', '~0').replace('/', '~1')}" for step in steps)


def is_secret(steps: Steps, value: Any) -> bool:
    """Return whether a value holds an env value or a command line, which a chart may have taken from a Secret."""
    return bool(redacted_value("", steps, value) != value)


def _fields_taken_whole(patch: Any, name: str) -> Iterator[str]:
    """Yield the names of the fields that a layer replaces, and of the lists whose every container it sets."""
    if isinstance(patch, dict):
        if patch.get(PATCH) == "replace" or (name in CONTAINER_LISTS and patch.get("name") == "*"):
            yield name
        for key, value in patch.items():
            yield from _fields_taken_whole(value, key)
    elif isinstance(patch, list):
        for entry in patch:
            yield from _fields_taken_whole(entry, name)


class _PatchWriter:
    """Collects the operations. Where a method takes `is_tested`, that says that a test covers the old value already."""

    def __init__(self, manifest: Manifest, read_fields: Collection[str], is_reversible: bool) -> None:
        self.operations: list[Operation] = []
        self.rooms: list[Room] = []
        self._is_built_in = is_workload(manifest)
        self._read_fields = read_fields
        self._is_reversible = is_reversible

    def compare(self, steps: Steps, before: Any, after: Any, is_tested: bool) -> None:
        """Add the operations that turn one value into another."""
        if before == after:
            return
        if isinstance(before, MaybeAbsent):
            self._write("add", steps, after)
        elif isinstance(before, dict) and isinstance(after, dict):
            self._compare_mappings(steps, before, after, is_tested)
        elif _has_entries(steps, before) and _has_entries(steps, after):
            self._compare_lists(steps, before, after, is_tested)
        elif after is _ABSENT and before and _has_parts(steps, before):
            # Whatever the base gains here must not go with it in silence.
            self.compare(steps, before, type(before)(), is_tested)
            self._write("test", steps, type(before)())
            self._write("remove", steps)
        elif before is _ABSENT and after and not is_tested and self._is_open(steps, after):
            self.compare(steps, type(after)(), after, is_tested)
        else:
            self._set(steps, before, after, is_tested)

    def _compare_mappings(self, steps: Steps, before: dict[str, Any], after: dict[str, Any], is_tested: bool) -> None:
        if not is_tested and _name(steps) in self._read_fields and not is_secret(steps, before):
            self._write("test", steps, before)
            is_tested = True
        # kustomize and the API server sort the keys, so a patch that is made again from their copy must not differ.
        for key in sorted({*before, *after}) if self._is_reversible else {**before, **after}:
            self.compare((*steps, key), before.get(key, _ABSENT), after.get(key, _ABSENT), is_tested)

    def _set(self, steps: Steps, before: Any, after: Any, is_tested: bool) -> None:
        parent = steps[:-1]
        # A scalar of a custom resource may be YAML text, or a default for its parts, that the merge has read.
        is_plain_field = self._is_built_in or _name(parent) in _OPEN_MAPPINGS
        is_independent = is_plain_field and not isinstance(before if after is _ABSENT else after, (dict, list))
        former = None if before is _ABSENT else before
        if (self._is_reversible or not (is_tested or is_independent)) and not (former and is_secret(steps, former)):
            self._write("test", steps, former)
        if after is _ABSENT:
            self._write("remove", steps)
            return
        if not is_tested and self._is_open(parent, {}):
            self.rooms.append(Room(parent, is_list=False))
        self._write("add", steps, after)

    def _compare_lists(self, steps: Steps, before: list[Any], after: list[Any], is_tested: bool) -> None:
        old_keys, new_keys = identities(before), identities(after)
        old, new = dict(zip(old_keys, before)), dict(zip(new_keys, after))
        is_read = _name(steps) in self._read_fields
        if is_read and not is_tested:
            self._test_members(steps, before)
        # Entries are edited before any of them moves, because the rooms in them are made before the patch runs.
        for index, key in enumerate(old_keys):
            if key in new and old[key] != new[key]:
                if not is_read:
                    self._test_entry((*steps, index), old[key])
                if _name(steps) == "env":
                    # A variable has either `value` or `valueFrom`, whichever of them the base has by then.
                    self._write("replace", (*steps, index), new[key])
                else:
                    self.compare((*steps, index), old[key], new[key], is_tested)
        for index, key in reversed(list(enumerate(old_keys))):
            if key not in new:
                self._test_entry((*steps, index), old[key], is_whole=self._is_reversible)
                self._write("remove", (*steps, index))
        order = [key for key in old_keys if key in new]
        for index, key in enumerate(new_keys):
            if index == len(order):
                if not is_tested and self._is_open(steps, []):
                    self.rooms.append(Room(steps, is_list=True))
                self._write("add", (*steps, "-"), new[key])
                order.append(key)
            elif order[index] != key:
                self._test_entry((*steps, index), new[order[index]])
                if key in old:
                    source = (*steps, order.index(key))
                    self._test_entry(source, new[key])
                    self.operations.append({"op": "move", "from": pointer(source), "path": pointer((*steps, index))})
                    order.remove(key)
                else:
                    self._write("add", (*steps, index), new[key])
                order.insert(index, key)

    def _test_members(self, steps: Steps, entries: list[Any]) -> None:
        """Test that the list has these entries and no others."""
        for index, entry in enumerate(entries):
            self._test_entry((*steps, index), entry)
        if entries:
            self._test_entry((*steps, -1), entries[-1])
        else:
            self._write("test", steps, [])

    def _test_entry(self, steps: Steps, entry: Any, is_whole: bool = False) -> None:
        """Test that an entry is in its place. One that holds a secret is told by a field that holds none."""
        key = naming_key(entry)
        if not is_secret(steps, entry) and (is_whole or not key):
            self._write("test", steps, entry)
        elif key := key or next((own for own in sorted(entry) if not is_secret((*steps, own), entry[own])), None):
            self._write("test", (*steps, key), entry[key])

    def _is_open(self, steps: Steps, value: Any) -> bool:
        """Return whether the patch can add to this mapping or list whether it is there or not."""
        if self._is_reversible or _name(steps) in self._read_fields:
            return False
        is_open = _name(steps) in _OPEN_MAPPINGS if isinstance(value, dict) else _name(steps) in _OPEN_LISTS
        is_reachable = all(isinstance(step, int) or _SIMPLE_KEY.fullmatch(step) for step in steps)
        return is_open and is_reachable and (isinstance(value, dict) or _has_entries(steps, value))

    def _write(self, op: str, steps: Steps, value: Any = _ABSENT) -> None:
        self.operations.append({"op": op, "path": pointer(steps), **({} if value is _ABSENT else {"value": value})})


def _name(steps: Steps) -> str | int:
    return steps[-1] if steps else ""


def _has_entries(steps: Steps, value: Any) -> bool:
    """Return whether the value is a list whose entries can be added, changed and removed one by one."""
    is_list_of_mappings = isinstance(value, list) and all(isinstance(entry, dict) for entry in value)
    return is_list_of_mappings and _name(steps) not in _COMBINED_LISTS


def _has_parts(steps: Steps, value: Any) -> bool:
    """Return whether a value that goes must be emptied part by part, since a test of all of it would quote a secret."""
    return is_secret(steps, value) and (isinstance(value, dict) or _has_entries(steps, value))
