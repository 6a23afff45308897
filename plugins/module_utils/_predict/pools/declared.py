"""The `node_pools` option: pools that the cluster cannot show."""

from __future__ import annotations

from typing import Any

from ..._errors import Warn
from ..._layers.layers import is_empty
from ..._layers.nodes import read_node
from ..._layers.reader import BLANK, LayerReader
from ..._layers.where import Where
from ..._schema.selectors import as_requirements
from ..._schema.shapes import shape_of
from ..amounts import node_amounts
from ..model import taints_of
from .pool import Pool


def read_node_pools(value: Any, variable: str, warn: Warn) -> list[Pool]:
    reader, where = LayerReader(warn), Where(variable)
    value = reader.parsed(value, where)
    if value is BLANK or is_empty(value):
        return []
    entries = value if isinstance(value, list) else [value]
    return [_pool(reader, entry, Where(f"{variable}[{index}]")) for index, entry in enumerate(entries)]


def _pool(reader: LayerReader, entry: Any, where: Where) -> Pool:
    given = read_node(reader, entry, where, name=shape_of("string"), allocatable=shape_of("{}quantity"))
    for key in ("name", "labels"):
        if key not in given:
            raise where.error(f"{key} is missing; give the pool's name, and the labels that its nodes will have")
    sizes = node_amounts(given.get("allocatable", {}))
    return Pool(given["name"], as_requirements(given["labels"]), taints_of(given), sizes, lists_devices=bool(sizes))
