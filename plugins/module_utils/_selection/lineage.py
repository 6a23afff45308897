"""Who owns what, by ownerReferences."""

from __future__ import annotations

from typing import Any

from .._k8s.api import ApiError
from .._k8s.discovery import WORKLOAD_KINDS, ServedKind
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .inventory import Inventory, Scope

_DEEPEST = 8


class Lineage:
    """Within one scope. Owners come from one list for each kind."""

    def __init__(self, inventory: Inventory, scope: Scope) -> None:
        self._inventory, self._scope = inventory, scope
        self._by_uid: dict[tuple[str, str], dict[str, Manifest] | None] = {}

    def pods(self) -> list[Manifest] | None:
        """Those that have not finished, in brief. None if no namespace lets them be listed."""
        found, forbidden = self._inventory.listing(WORKLOAD_KINDS["Pod"], self._scope, is_brief=True)
        unfinished = [pod for pod in found if pod["status"].get("phase") not in ("Succeeded", "Failed")]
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
        try:
            return self._inventory.api.get(api_version, kind, namespace, reference["name"])
        except ApiError as error:
            if error.status not in (403, 404):
                raise
        metadata = {"name": reference["name"], "namespace": namespace, "uid": reference["uid"]}
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "unread": True}

    def _index(self, api_version: str, kind: str) -> dict[str, Manifest] | None:
        try:
            served = ServedKind(api_version, kind, (), self._inventory.api.resource(api_version, kind).namespaced)
        except ApiError as error:
            if error.status not in (403, 404):
                raise
            # A reference keeps the version in which it was made, which may no longer be served.
            same = (
                each
                for each in self._inventory.served
                if (each.group, each.kind) == (api_version.rpartition("/")[0], kind)
            )
            if (current := next(same, None)) is None:
                return None
            served = current
        # Of what only stands between a workload and its pods, the metadata will do.
        is_brief = served.group in ("", "apps", "batch") and kind not in (
            "Deployment",
            "StatefulSet",
            "DaemonSet",
            "CronJob",
        )
        found, forbidden = self._inventory.listing(served, self._scope, is_brief)
        return None if forbidden else {each["metadata"]["uid"]: each for each in found}


def _owner_reference(manifest: Manifest) -> dict[str, Any] | None:
    """Operators differ in setting `controller`, so a sole reference counts without it."""
    references = dig(manifest, "metadata", "ownerReferences") or ()
    return next((each for each in references if each.get("controller") or len(references) == 1), None)
