"""What can be learnt about a custom resource from around it: the manifests that come with it, and the cluster."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Sequence
from typing import Any

from .._cluster.api import Api, tolerating
from .._cluster.schemas import Schemas
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._schema.openapi import read_schema
from .._schema.shapes import Shape


class Context:
    """One serves a whole run, so that nothing is read twice."""

    def __init__(self, api: Api | None = None, manifests: Sequence[Manifest] = ()) -> None:
        self.api, self._manifests = api, manifests
        self._served = Schemas(api) if api else None
        self._schemas: dict[tuple[str, str], Shape | None] = {}
        self._lists: dict[tuple[str, str, str | None], list[Manifest] | None] = {}

    def schema(self, manifest: Manifest) -> Shape | None:
        """None if it is not known."""
        key = manifest["apiVersion"], manifest["kind"]
        if key not in self._schemas:
            given = next(filter(None, (_schema_in(each, *key) for each in self._manifests)), None)
            self._schemas[key] = read_schema(given) if given else self._served.of(*key) if self._served else None
        return self._schemas[key]

    def items(self, api_version: str, kind: str, namespace: str | None) -> list[Manifest]:
        return self.listed(api_version, kind, namespace) or []

    def listed(self, api_version: str, kind: str, namespace: str | None) -> list[Manifest] | None:
        """None where the cluster is out of reach, or these credentials may not list."""
        key = api_version, kind, namespace
        if self.api and key not in self._lists:
            found = None
            with tolerating(403, 404):
                found = self.api.items(*key)
            self._lists[key] = found
        return self._lists.get(key)

    def has_external_database(self, resource: Manifest, secret: str | None) -> bool:
        """As Ansible's operators decide it: a Secret that they did not make themselves points to one."""
        name, namespace = (dig(resource, "metadata", key) for key in ("name", "namespace"))
        with tolerating(403):
            found = self._secret(namespace, secret or f"{name}-postgres-configuration")
            if found is None:
                return bool(secret)
            return (dig(found, "stringData", "type") or _decoded(dig(found, "data", "type"))) != "managed"
        running = (each["metadata"]["name"] for each in self.items("apps/v1", "StatefulSet", namespace))
        return not any(each.startswith(f"{name}-postgres-") for each in running)

    def _secret(self, namespace: str | None, name: str) -> Manifest | None:
        for each in self._manifests:
            is_named = each.get("kind") == "Secret" and dig(each, "metadata", "name") == name
            if is_named and dig(each, "metadata", "namespace") in (None, namespace):
                return each
        return self.api.get("v1", "Secret", namespace, name) if self.api and namespace else None


def is_crd(manifest: Manifest) -> bool:
    return manifest.get("kind") == "CustomResourceDefinition"


def _schema_in(crd: Manifest, api_version: str, kind: str) -> Any:
    if not is_crd(crd) or dig(crd, "spec", "names", "kind") != kind:
        return None
    versions = (each for each in crd["spec"].get("versions") or () if isinstance(each, dict))
    own = (each for each in versions if f"{crd['spec'].get('group')}/{each.get('name')}" == api_version)
    return dig(next(own, None), "schema", "openAPIV3Schema")


def _decoded(text: Any) -> str:
    try:
        return b64decode(text or "").decode()
    except (TypeError, ValueError):
        return ""
