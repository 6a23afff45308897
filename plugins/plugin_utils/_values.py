"""Converts between Ansible's templated values and plain data.

This is the only file that uses the parts of ansible-core which newer versions plan to remove.
"""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleFilterError
from ansible.utils.unsafe_proxy import wrap_var
from jinja2 import Undefined

from ..module_utils._errors import PodspecError
from ..module_utils._layers.scalars import as_key, as_text
from ..module_utils._layers.where import Where
from ..module_utils._limits import MAX_DEPTH, MAX_SIZE, TOO_BIG, TOO_DEEP

FilterError = AnsibleFilterError
_NO_OMIT = object()


def to_plain(value: Any, omit: Any = _NO_OMIT) -> Any:
    """Return a copy of a templated value that is made of built-in types only, without the items that are `omit`.

    ansible-core has no public converter that works in every supported version.
    """
    # Each original is kept beside its copy, so that Python cannot give the original's id to another object.
    originals_and_copies: dict[int, tuple[Any, Any]] = {}

    def is_omit(item: Any) -> bool:
        # Older ansible-core's `omit` is a random string, and newer ansible-core's is a single object.
        return item is omit or (isinstance(item, str) and isinstance(omit, str) and item == omit)

    def convert(item: Any, depth: int) -> Any:
        if not isinstance(item, (Mapping, list, tuple)):
            return _plain_scalar(item)
        # This limit leaves room for the manifest around a pod. The layer reader applies the exact one.
        if depth > 2 * MAX_DEPTH:
            raise PodspecError(f"a value {TOO_DEEP}")
        # A YAML alias is copied only once, so that the reader can refuse a huge expansion before it is made.
        if id(item) not in originals_and_copies:
            originals_and_copies[id(item)] = (item, copy_collection(item, depth))
        return originals_and_copies[id(item)][1]

    def copy_collection(collection: Any, depth: int) -> Any:
        if isinstance(collection, Mapping):
            return {
                _plain_scalar(key): convert(item, depth + 1) for key, item in collection.items() if not is_omit(item)
            }
        return [convert(item, depth + 1) for item in collection if not is_omit(item)]

    return None if is_omit(value) else convert(value, 0)


def check_spellings(value: Any, variable: str) -> None:
    """Refuse keys and timestamps whose spelling YAML has lost, such as the key `ON`, which YAML reads as true.

    The JSON that carries the value to a module would turn them into the wrong text, and the module could not tell.
    """
    visited_ids = set()
    pending = [(Where(variable), value)]
    while pending:
        where, item = pending.pop()
        if isinstance(item, datetime.datetime):
            # `as_text` refuses a timestamp, with the message that layers give for one.
            where.call(as_text, item)
        if not isinstance(item, (dict, list)) or id(item) in visited_ids:
            continue
        visited_ids.add(id(item))
        if isinstance(item, list):
            pending += [(where.entry(index), entry) for index, entry in enumerate(item)]
        else:
            pending += [(where.key(where.call(as_key, key)), child) for key, child in item.items()]


def check_aliases(value: Any, variable: str) -> None:
    """Refuse a value whose YAML aliases would grow past the limit when it is packed for the task's host."""
    sizes: dict[int, int] = {}
    repeated_size = 0

    def size_of(item: Any) -> int:
        nonlocal repeated_size
        if not isinstance(item, (dict, list)):
            return 1
        if id(item) in sizes:
            repeated_size += sizes[id(item)]
        else:
            sizes[id(item)] = 1 + sum(map(size_of, item.values() if isinstance(item, dict) else item))
        return sizes[id(item)]

    size_of(value)
    if repeated_size > MAX_SIZE:
        raise PodspecError(f"{variable} {TOO_BIG}")


def as_literal(value: Any) -> Any:
    """Return the value marked as unsafe, so that Ansible never templates the braces in it."""
    return wrap_var(value)


def _plain_scalar(value: Any) -> Any:
    if isinstance(value, str):
        # str() would keep Ansible's subclass.
        return str.__str__(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, Undefined) or hasattr(value, "__ENCRYPTED__"):
        # str() decrypts a vaulted value, and raises Ansible's own error for an undefined one.
        return str.__str__(str(value))
    if isinstance(value, datetime.date) and not isinstance(value, datetime.datetime):
        # YAML has only one spelling for a date, so nothing is lost.
        return value.isoformat()
    return value
