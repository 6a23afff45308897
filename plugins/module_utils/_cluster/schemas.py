"""The schemas that the API server publishes, to any user."""

from __future__ import annotations

import time
from threading import Lock
from typing import Any
from urllib.parse import quote

from .._objects.kinds import dig
from .._schema.openapi import read_schema
from .._schema.shapes import Shape
from .api import Api, tolerating

# A new CRD is served a moment before its schema is published.
_PAUSES = (0, 0.2, 0.4, 0.8, 1.6)


class Schemas:
    """One request brings those of a whole API group and version."""

    def __init__(self, api: Api) -> None:
        self._api, self._lock = api, Lock()
        self._published: dict[str, dict[str, Any]] = {}
        self._shapes: dict[tuple[str, str], Shape | None] = {}

    def of(self, api_version: str, kind: str) -> Shape | None:
        """None if the cluster publishes none."""
        with self._lock:
            if (api_version, kind) not in self._shapes:
                self._shapes[api_version, kind] = self._read(api_version, kind)
            return self._shapes[api_version, kind]

    def _read(self, api_version: str, kind: str) -> Shape | None:
        group, version = api_version.rsplit("/", 1)
        wanted = {"group": group, "version": version, "kind": kind}
        for pause in _PAUSES:
            if pause or api_version not in self._published:
                time.sleep(pause)
                self._published[api_version] = self._fetch(api_version)
            for schema in (named := self._published[api_version]).values():
                if wanted in schema.get("x-kubernetes-group-version-kind", ()):
                    return read_schema(schema, named)
        return None

    def _fetch(self, api_version: str) -> dict[str, Any]:
        with tolerating(403, 404):
            return dig(self._api.read(f"/openapi/v3/apis/{quote(api_version)}"), "components", "schemas") or {}
        return {}
