"""How a deployer's write treats each list and mapping: entry by entry, or as a whole."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

# A client-side apply merges these lists of a built-in workload by these keys, and replaces every other list.
CLIENT_SIDE_KEYS: dict[str, Sequence[str]] = {
    **dict.fromkeys(("containers", "initContainers", "env", "volumes", "imagePullSecrets"), ("name",)),
    **dict.fromkeys(("schedulingGates", "resourceClaims"), ("name",)),
    "hostAliases": ("ip",),
    "ports": ("containerPort",),
    "topologySpreadConstraints": ("topologyKey",),
    "volumeDevices": ("devicePath",),
    "volumeMounts": ("mountPath",),
}
SERVER_SIDE_KEYS: dict[str, Sequence[str]] = {
    **CLIENT_SIDE_KEYS,
    "claims": ("name",),
    "ports": ("containerPort", "protocol"),
    "topologySpreadConstraints": ("topologyKey", "whenUnsatisfiable"),
}
# A server-side apply replaces these mappings whole. A client-side apply merges them.
SERVER_SIDE_ATOMIC = frozenset(
    (
        "configMapKeyRef",
        "fieldRef",
        "labelSelector",
        "nodeSelector",
        "requiredDuringSchedulingIgnoredDuringExecution",
        "resourceFieldRef",
        "secretKeyRef",
        "selector",
    )
)


class Whole(dict[str, Any]):
    """A mapping that takes the place of the live one."""


class Exclusive(dict[str, Any]):
    """A mapping that is merged into the live one, after which only its own keys stay."""


class Keyed(list[Any]):
    """A list whose entries are merged into the live entries that have the same values in `keys`."""

    def __init__(self, entries: Iterable[Any], keys: Sequence[str]) -> None:
        super().__init__(entries)
        self.keys = keys


def identity(entry: Any, keys: Sequence[str]) -> tuple[str, ...]:
    """Return what tells an entry of a keyed list from the others."""
    fields = {"protocol": "TCP", **entry} if isinstance(entry, dict) else {}
    return tuple(str(fields.get(key)) for key in keys)
