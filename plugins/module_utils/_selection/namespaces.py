"""The namespaces to ask, one by one, when an account may not list across the cluster."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from .._cluster.errors import ApiError
from .._cluster.reader import ClusterReader
from .._errors import PodspecError
from .._objects.kinds import dig
from .inventory import NAMESPACE, Inventory
from .selector import EVERY_NAMESPACE

_WHO_AM_I = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview", "metadata": {}}


class SearchedNamespaces:
    def __init__(self, reader: ClusterReader, namespaces: Sequence[str]) -> None:
        """A question hides nothing, so here `*` takes in the cluster's own namespaces too."""
        self._inventory = Inventory(reader) if reader.is_live else None
        self.named = () if EVERY_NAMESPACE in namespaces else namespaces

    def covers(self, namespace: str | None) -> bool:
        return not self.named or namespace in self.named

    def check(self, label: str) -> None:
        for name in self.named:
            if self._inventory and (problem := self._inventory.missing_namespace(name)):
                raise PodspecError(f"{label}: {problem}")

    @cached_property
    def namespaces(self) -> Sequence[str]:
        if self.named or not self._inventory:
            return self.named
        if (listed := self._inventory.everywhere(NAMESPACE)) is not None:
            return [each["metadata"]["name"] for each in listed]
        user = ""
        with suppress(ApiError):
            user = (
                dig(self._inventory.reader.api.dry_run(_WHO_AM_I, create=True), "status", "userInfo", "username") or ""
            )
        own = user.split(":")[2:3] if user.startswith("system:serviceaccount:") else []
        return list(dict.fromkeys([self._inventory.reader.api.default_namespace(), *own]))
