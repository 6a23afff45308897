"""What can be learnt about a custom resource from around it: the manifests that come with it, and the cluster."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from .._cluster.crds import is_crd, schema_among
from .._cluster.errors import tolerating
from .._cluster.no_cluster import NoCluster
from .._cluster.ownership import Ownership
from .._cluster.reader import ClusterReader
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._schema.shapes import Shape


class Context:
    """What surrounds a custom resource: the manifests that come with it, and the cluster if there is one."""

    def __init__(self, reader: ClusterReader | None = None, manifests: Sequence[Manifest] = ()) -> None:
        self.reader = reader or ClusterReader(NoCluster())
        self.ownership = Ownership(self.reader)
        self._manifests = manifests
        self._given_schemas = cache(partial(schema_among, list(filter(is_crd, manifests))))

    def schema(self, manifest: Manifest) -> Shape | None:
        """Return the schema of the manifest's kind, from a CRD that came with it or from the cluster, or None."""
        api_version, kind = manifest["apiVersion"], manifest["kind"]
        return self._given_schemas(api_version, kind) or self.reader.schema(api_version, kind)

    def items(self, api_version: str, kind: str, namespace: str | None) -> list[Manifest]:
        """Return a kind's objects in a namespace, or none if they cannot be listed."""
        return self.reader.list_objects(kind, namespace, api_version=api_version) or []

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
        return self.reader.get("Secret", namespace, name) if namespace else None


def _decoded(text: Any) -> str:
    try:
        return b64decode(text or "").decode()
    except (TypeError, ValueError):
        return ""
