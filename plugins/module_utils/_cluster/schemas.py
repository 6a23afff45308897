"""The schemas that the API server publishes. Any user may read them."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from .._objects.kinds import dig
from .._schema.openapi import read_schema
from .._schema.shapes import Shape
from .errors import tolerating
from .kinds import api_root
from .once import Once

if TYPE_CHECKING:
    from .api import Api

KINDS_OF_SCHEMA = "x-kubernetes-group-version-kind"

# A new CRD is served a moment before its schema is published, so a missing schema is asked for again.
_PAUSES = (0, 0.2, 0.4, 0.8, 1.6)


class Schemas:
    """Reads the schemas of a whole API version in one request, and remembers them."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._answers = Once()

    def of(self, api_version: str, kind: str) -> Shape | None:
        """Return the schema of a kind, or None if the cluster publishes none."""
        return self._answers.get((api_version, kind), lambda: self._read(api_version, kind))

    def _read(self, api_version: str, kind: str) -> Shape | None:
        for pause in _PAUSES:
            if schema := schema_of_kind(self._published_after(api_version, pause), api_version, kind):
                return schema
        return None

    def _published_after(self, api_version: str, pause: float) -> dict[str, Any]:
        def fetch() -> dict[str, Any]:
            time.sleep(pause)
            with tolerating(403, 404):
                return dig(self._api.read(f"/openapi/v3{api_root(api_version)}"), "components", "schemas") or {}
            return {}

        return self._answers.get((api_version, pause), fetch)


def schema_of_kind(schemas_by_name: dict[str, Any], api_version: str, kind: str) -> Shape | None:
    """Return the schema of a kind from among published ones, or None."""
    group, _slash, version = api_version.rpartition("/")
    wanted = {"group": group, "version": version, "kind": kind}
    for schema in schemas_by_name.values():
        if wanted in schema.get(KINDS_OF_SCHEMA, ()):
            return read_schema(schema, schemas_by_name)
    return None
