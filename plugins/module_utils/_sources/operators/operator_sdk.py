"""What the operators that are written in Ansible have in common."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from ..._errors import Warn
from ..._schema.changes import Change
from ..custom.layout import Part, Slot, container_path

LABEL = "app.kubernetes.io/"
# Where a k8s task without `apply` leaves what its template no longer prints.
PATCHED = ("nodeSelector", "affinity", "topologySpreadConstraints", "imagePullSecrets", "containers", "initContainers")
# What operator-sdk's conversion to snake_case alters in a key: a dash, a capital, and words such as ec2m5.
_RENAMED = re.compile(r"-|[A-Z]|[a-z][0-9]+[a-z][0-9]")


def requests(cpu: str, memory: str) -> dict[str, Any]:
    return {"requests": {"cpu": cpu, "memory": memory}}


def pod_slots(key: str, parts: Iterable[str]) -> tuple[Slot, ...]:
    return tuple(Slot(part, ("metadata" if key == "annotations" else "spec", key)) for part in parts)


def container_slots(key: str, part: Part) -> tuple[Slot, ...]:
    """In every container of the part."""
    lists = (("containers", part.containers), ("initContainers", part.init_containers))
    return tuple(Slot(part.name, container_path(name, key, kind)) for kind, names in lists for name in names)


def renamed(key: str) -> str | None:
    """About what the operator's templates get in place of this key; None if they get the key itself."""
    if not _RENAMED.search(key):
        return None
    spaced = re.sub(r"([A-Za-z])([0-9]+)(?=[A-Za-z][0-9])", r"\1_\2_", key)
    return re.sub(r"(?<![A-Z_])(?=[A-Z])", "_", spaced.replace("-", "_")).lower()


def keeps_default_request(change: Change, _warn: Warn) -> str | None:
    """An objection for a block that the operator lays over its own requests."""
    is_request = change.path[-3:] in (("resources", "requests", "cpu"), ("resources", "requests", "memory"))
    return "the operator's own request would take the place of" if is_request and change.after is None else None
