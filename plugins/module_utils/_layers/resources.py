"""Resource names and amounts, as a layer gives them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .._errors import PodspecError
from .._schema.labels import check_label_key
from .._schema.shapes import fold_name
from .._wording import suggestion
from .where import Where

_NATIVE = {fold_name(name): name for name in ("cpu", "memory", "ephemeral-storage", "storage")}


def resource_name(name: str) -> str:
    if "/" in name:
        check_label_key(name)
        return name
    if pages := re.fullmatch(r"hugepages([0-9]+)([kmg])i", fold_name(name)):
        return f"hugepages-{pages[1]}{pages[2].upper()}i"
    if fold_name(name) not in _NATIVE:
        known = suggestion(name, [*_NATIVE.values(), "hugepages-2Mi"])
        raise PodspecError(f"unknown resource; {known} (others need a domain, as in nvidia.com/gpu)")
    return _NATIVE[fold_name(name)]


def refuse_claim_storage(resources: dict[str, Any], where: Where) -> None:
    for side in ("requests", "limits"):
        if (resources.get(side) or {}).get("storage") is not None:
            raise where.key(side).key("storage").error("only a volume claim has it; did you mean ephemeral-storage?")


def unlikely_amounts(amounts: dict[str, Any]) -> Iterator[str]:
    """Amounts that Kubernetes accepts and hardly anyone means."""
    for name, amount in amounts.items():
        if name in ("memory", "ephemeral-storage", "storage") and re.fullmatch(r"[0-9]{1,7}m", str(amount)):
            yield f"{name}: {amount} counts thousandths of a byte; did you mean {amount[:-1]}Mi?"
        elif name == "cpu" and str(amount).endswith(("M", "Mi", "G", "Gi")):
            yield f"cpu: {amount} is millions of cores; did you mean {amount.rstrip('MGi')}m?"
