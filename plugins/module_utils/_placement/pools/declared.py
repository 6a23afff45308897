"""The `node_pools` option: pools that the cluster cannot show."""

from __future__ import annotations

from typing import Any

from ..._errors import Warn, suggestion, type_name
from ..._layers.layers import is_empty
from ..._layers.reader import NOTHING, Reader
from ..._layers.scalars import as_text
from ..._layers.where import Where
from ..._schema.shapes import POD_SPEC, shape_of
from ..amounts import node_amounts
from ..model import Taint
from ..rules.node_affinity import as_requirements
from .pool import Pool

_SHAPES = {
    "labels": POD_SPEC.fields["nodeSelector"],
    # A taint is written as the toleration for it is.
    "taints": POD_SPEC.fields["tolerations"],
    "allocatable": shape_of("{}quantity"),
}
_KEYS = ("name", *_SHAPES)


def read_node_pools(value: Any, variable: str, warn: Warn) -> list[Pool]:
    reader, where = Reader(warn), Where(variable)
    value = reader.parsed(value, where)
    if value is NOTHING or is_empty(value):
        return []
    entries = value if isinstance(value, list) else [value]
    return [_pool(reader, entry, Where(f"{variable}[{index}]")) for index, entry in enumerate(entries)]


def _pool(reader: Reader, entry: Any, where: Where) -> Pool:
    if not isinstance(entry, dict):
        raise where.error(f"expected a mapping such as {{name: gpu, labels: {{pool: gpu}}}}; got {type_name(entry)}")
    for key in entry:
        if key not in _KEYS:
            raise where.error(f"unknown key {key!r}; {suggestion(str(key), _KEYS)}")
    for key in ("name", "labels"):
        if is_empty(entry.get(key)):
            raise where.error(f"{key} is missing; give the pool's name, and the labels that its nodes will have")
    given = {
        key: reader.read(_SHAPES[key], entry[key], where.key(key)) for key in _SHAPES if not is_empty(entry.get(key))
    }
    labels, sizes = (_plain(given.get(key, {}), where.key(key)) for key in ("labels", "allocatable"))
    taints = [_taint(each, where.key("taints")) for each in given.get("taints", ())]
    name = where.key("name").attempt(as_text, entry["name"])
    return Pool(name, as_requirements(labels), taints, node_amounts(sizes), lists_devices=bool(sizes))


def _plain(mapping: dict[str, Any], where: Where) -> dict[str, str]:
    """The reader also takes the nulls and directives of a layer, which mean nothing here."""
    for key, value in mapping.items():
        if value is None or key.startswith("$"):
            raise where.error(f"{key} does not describe a node; give it a value, or leave it out")
    return mapping


def _taint(entry: dict[str, Any], where: Where) -> Taint:
    if not (entry.get("key") and entry.get("effect")):
        raise where.error("a taint needs a key and an effect; write key=value:NoSchedule")
    return Taint(entry["key"], entry.get("value") or "", entry["effect"])
