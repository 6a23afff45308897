"""Checks the names and amounts of the resources in a layer."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .._errors import PodspecError
from .._schema.labels import check_label_key
from .._schema.shapes import fold_name
from .._wording import suggestion
from .where import Where

_BUILT_IN_NAMES = {fold_name(name): name for name in ("cpu", "memory", "ephemeral-storage", "storage")}


def resource_name(name: str) -> str:
    """Return a resource's name as Kubernetes spells it, such as `ephemeral-storage` for `ephemeral_storage`."""
    if "/" in name:
        check_label_key(name)
        return name
    if pages := re.fullmatch(r"hugepages([0-9]+)([kmg])i", fold_name(name)):
        return f"hugepages-{pages[1]}{pages[2].upper()}i"
    if fold_name(name) not in _BUILT_IN_NAMES:
        hint = suggestion(name, [*_BUILT_IN_NAMES.values(), "hugepages-2Mi"])
        raise PodspecError(f"unknown resource; {hint} (others need a domain, as in nvidia.com/gpu)")
    return _BUILT_IN_NAMES[fold_name(name)]


def refuse_claim_storage(resources: dict[str, Any], where: Where) -> None:
    """Refuse `storage` among the resources of a container or a pod."""
    for side in ("requests", "limits"):
        if (resources.get(side) or {}).get("storage") is not None:
            raise where.key(side).key("storage").error("only a volume claim has it; did you mean ephemeral-storage?")


def unlikely_amounts(amounts: dict[str, Any]) -> Iterator[str]:
    """Yield a warning for each amount that Kubernetes accepts but hardly anyone means, such as `memory: 512m`."""
    for name, amount in _quantities(amounts):
        if name in ("memory", "ephemeral-storage", "storage") and re.fullmatch(r"[0-9]{1,7}m", str(amount)):
            yield f"{name}: {amount} counts thousandths of a byte; did you mean {amount[:-1]}Mi?"
        elif name == "cpu" and str(amount).endswith(("M", "Mi", "G", "Gi")):
            yield f"cpu: {amount} is millions of cores; did you mean {amount.rstrip('MGi')}m?"


def _quantities(amounts: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield each resource's name with its amount, or with each quantity of its rule."""
    for name, amount in amounts.items():
        if isinstance(amount, dict):
            yield from ((name, quantity) for key, quantity in amount.items() if key != "scale")
        else:
            yield name, amount
