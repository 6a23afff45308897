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
    """Return the pools that the user has declared. Errors name the option as `variable`."""
    reader, where = LayerReader(warn), Where(variable)
    value = reader.parsed(value, where)
    if value is BLANK or is_empty(value):
        return []
    entries = value if isinstance(value, list) else [value]
    return [_read_pool(reader, entry, Where(f"{variable}[{index}]")) for index, entry in enumerate(entries)]


def _read_pool(reader: LayerReader, entry: Any, where: Where) -> Pool:
    fields = read_node(reader, entry, where, name=shape_of("string"), allocatable=shape_of("{}quantity"))
    for key in ("name", "labels"):
        if key not in fields:
            raise where.error(f"{key} is missing; give the pool's name, and the labels that its nodes will have")
    allocatable = node_amounts(fields.get("allocatable", {}))
    requirements = as_requirements(fields["labels"])
    return Pool(fields["name"], requirements, taints_of(fields), allocatable, lists_devices=bool(allocatable))
