"""Who owns what, by ownerReferences."""

from __future__ import annotations

from typing import Any

from .._cluster.api import tolerating
from .._cluster.discovery import WORKLOAD_KINDS, ServedKind
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._objects.status import is_finished
from .inventory import Inventory, Scope

_DEEPEST = 8
_NEEDED_WHOLE = ("Deployment", "StatefulSet", "DaemonSet", "CronJob")


class Lineage:
    """Within one scope. Owners come from one list for each kind."""

    def __init__(self, inventory: Inventory, scope: Scope) -> None:
        self._inventory, self._scope = inventory, scope
        self._by_uid: dict[tuple[str, str], dict[str, Manifest] | None] = {}

    def pods(self) -> list[Manifest] | None:
        """Those that have not finished, in brief. None if no namespace lets them be listed."""
        found, forbidden = self._inventory.listing(WORKLOAD_KINDS["Pod"], self._scope, is_brief=True)
        unfinished = [pod for pod in found if not is_finished(pod)]
        return None if forbidden and not found else unfinished

    def owners(self, manifest: Manifest) -> list[Manifest]:
        """From the nearest to the topmost. One that cannot be read has only its names, and `unread` set."""
        chain: list[Manifest] = []
        while len(chain) < _DEEPEST and (reference := _owner_reference(manifest)):
            owner = self._find(reference, manifest["metadata"].get("namespace"))
            if owner is None:
                break
            chain.append(manifest := owner)
        return chain

    def _find(self, reference: dict[str, Any], namespace: str | None) -> Manifest | None:
        api_version, kind = reference["apiVersion"], reference["kind"]
        if (api_version, kind) not in self._by_uid:
            self._by_uid[api_version, kind] = self._index(api_version, kind)
        index = self._by_uid[api_version, kind]
        if index is not None:
            return index.get(reference["uid"])
        with tolerating(403, 404):
            return self._inventory.api.get(api_version, kind, namespace, reference["name"])
        metadata = {"name": reference["name"], "namespace": namespace, "uid": reference["uid"]}
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "unread": True}

    def _index(self, api_version: str, kind: str) -> dict[str, Manifest] | None:
        if (served := self._served(api_version, kind)) is None:
            return None
        # Of what only stands between a workload and its pods, the metadata will do.
        is_brief = served.group in ("", "apps", "batch") and kind not in _NEEDED_WHOLE
        found, forbidden = self._inventory.listing(served, self._scope, is_brief)
        return None if forbidden else {each["metadata"]["uid"]: each for each in found}

    def _served(self, api_version: str, kind: str) -> ServedKind | None:
        with tolerating(403, 404):
            return ServedKind(api_version, kind, (), self._inventory.api.resource(api_version, kind).namespaced)
        # A reference keeps the version in which it was made, which may no longer be served.
        group = api_version.rpartition("/")[0]
        return next((each for each in self._inventory.served if (each.group, each.kind) == (group, kind)), None)


def _owner_reference(manifest: Manifest) -> dict[str, Any] | None:
    """Operators differ in setting `controller`, so a sole reference counts without it."""
    references = dig(manifest, "metadata", "ownerReferences") or ()
    return next((each for each in references if each.get("controller") or len(references) == 1), None)
