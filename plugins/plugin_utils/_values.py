"""Between Ansible's templated values and plain data. What newer cores mean to retire is used only here."""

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
from ..module_utils._limits import MAX_DEPTH, TOO_DEEP

FilterError = AnsibleFilterError
_NO_OMIT = object()


def to_plain(value: Any, omit: Any = _NO_OMIT) -> Any:
    """A copy made of built-in types only, without `omit`. No public converter covers every supported core."""
    copies: dict[int, tuple[Any, Any]] = {}

    def is_omit(item: Any) -> bool:
        return item is omit or (isinstance(item, str) and isinstance(omit, str) and item == omit)

    def convert(item: Any, depth: int) -> Any:
        if not isinstance(item, (Mapping, list, tuple)):
            return _scalar(item)
        # Room for the manifest around a pod; the layer reader applies the exact limit.
        if depth > 2 * MAX_DEPTH:
            raise PodspecError(f"a value {TOO_DEEP}")
        # Aliases are copied once, so that the reader can refuse an alias bomb before it is expanded.
        if id(item) not in copies:
            copy: Any
            if isinstance(item, Mapping):
                copy = {_scalar(key): convert(each, depth + 1) for key, each in item.items() if not is_omit(each)}
            else:
                copy = [convert(each, depth + 1) for each in item if not is_omit(each)]
            copies[id(item)] = (item, copy)
        return copies[id(item)][1]

    return None if is_omit(value) else convert(value, 0)


def _scalar(value: Any) -> Any:
    if isinstance(value, str):
        return str.__str__(value)  # str() would keep Ansible's subclass.
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, Undefined) or hasattr(value, "__ENCRYPTED__"):
        return str.__str__(str(value))  # Raises Ansible's own error, or decrypts.
    if isinstance(value, datetime.date) and not isinstance(value, datetime.datetime):
        return value.isoformat()  # YAML has one spelling for a date, so nothing is lost.
    return value


def check_spellings(value: Any, variable: str) -> None:
    """Refuses what the JSON that carries it to a module would turn into the wrong text, such as the key `ON`."""
    seen, waiting = set(), [(Where(variable), value)]
    while waiting:
        where, item = waiting.pop()
        if isinstance(item, datetime.datetime):
            where.call(as_text, item)
        if isinstance(item, (dict, list)) and id(item) not in seen:
            seen.add(id(item))
            if isinstance(item, list):
                waiting += [(where.entry(index), each) for index, each in enumerate(item)]
            else:
                waiting += [(where.key(where.call(as_key, key)), each) for key, each in item.items()]


def as_literal(value: Any) -> Any:
    """Keeps Ansible from ever templating the braces in a result."""
    return wrap_var(value)
