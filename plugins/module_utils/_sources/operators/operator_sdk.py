"""What the operators that are written in Ansible have in common."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from ..._errors import Warn
from ..._schema.changes import Change
from ..custom.layout import Part, Slot, container_path

MANAGED_BY = "app.kubernetes.io/managed-by"
PART_OF = "app.kubernetes.io/part-of"
COMPONENT = "app.kubernetes.io/component"
INSTANCE = "app.kubernetes.io/instance"
NAME = "app.kubernetes.io/name"

# A `k8s` task without `apply` only patches, so these pod fields keep a value that the template no longer prints.
PATCHED = ("nodeSelector", "affinity", "topologySpreadConstraints", "imagePullSecrets", "containers", "initContainers")
IDLE_CAVEAT = (
    "idle_deployment is true, so its operator keeps the pods scaled down and does not act on this change. "
    "The change reaches the pods once you set idle_deployment: false"
)
# operator-sdk's conversion to snake_case alters a key that has a dash, a capital, or a word such as ec2m5.
_IS_RENAMED = re.compile(r"-|[A-Z]|[a-z][0-9]+[a-z][0-9]")


def requests(cpu: str, memory: str) -> dict[str, Any]:
    """Return a container's `resources` with these requests."""
    return {"requests": {"cpu": cpu, "memory": memory}}


def pod_slots(key: str, parts: Iterable[str]) -> tuple[Slot, ...]:
    """Return the slots of one pod field in each of these parts."""
    path = ("metadata" if key == "annotations" else "spec", key)
    return tuple(Slot(part, path) for part in parts)


def container_slots(key: str, part: Part) -> tuple[Slot, ...]:
    """Return the slots of one container field in every container of the part, init containers included."""
    return (
        *(Slot(part.name, container_path(name, key)) for name in part.containers),
        *(Slot(part.name, container_path(name, key, "initContainers")) for name in part.init_containers),
    )


def renamed(key: str) -> str | None:
    """Return roughly what the operator's templates get in place of this key, or None if they get the key itself."""
    if not _IS_RENAMED.search(key):
        return None
    with_split_digits = re.sub(r"([A-Za-z])([0-9]+)(?=[A-Za-z][0-9])", r"\1_\2_", key)
    return re.sub(r"(?<![A-Z_])(?=[A-Z])", "_", with_split_digits.replace("-", "_")).lower()


def keeps_default_request(change: Change, _warn: Warn) -> str | None:
    """Object to the removal of a request, for an operator that lays the resource's requests over its own."""
    is_request = change.path[-3:] in (("resources", "requests", "cpu"), ("resources", "requests", "memory"))
    return "the operator's own request would take the place of" if is_request and change.after is None else None
