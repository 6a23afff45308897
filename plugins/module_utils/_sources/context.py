"""What can be learnt about a custom resource from around it: the manifests that come with it, and the cluster."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from .._cluster.crds import is_crd, schema_among
from .._cluster.errors import NotServedError
from .._cluster.no_cluster import NoCluster
from .._cluster.reader import ClusterReader
from .._objects.kinds import dig
from .._objects.reference import Manifest, ObjectRef
from .._schema.shapes import Shape
from .links import LinkedOwnership


class Context:
    """What surrounds a custom resource: the manifests that come with it, and the cluster if there is one."""

    def __init__(self, reader: ClusterReader | None = None, manifests: Sequence[Manifest] = ()) -> None:
        self.reader = reader or ClusterReader(NoCluster())
        self.ownership = LinkedOwnership(self.reader)
        self._manifests = manifests
        self._given_schemas = cache(partial(schema_among, list(filter(is_crd, manifests))))

    def schema(self, manifest: Manifest) -> Shape | None:
        """Return the schema of the manifest's kind, from a CRD that came with it or from the cluster, or None."""
        api_version, kind = manifest["apiVersion"], manifest["kind"]
        return self._given_schemas(api_version, kind) or self.reader.schema(api_version, kind)

    def items(self, api_version: str, kind: str, namespace: str | None) -> list[Manifest]:
        """Return a kind's objects in a namespace, or none if they cannot be listed."""
        return self.reader.list_objects(kind, namespace, api_version=api_version) or []

    def find(self, api_version: str, kind: str, namespace: str | None, name: str) -> Manifest | None:
        """Return an object from among the manifests or else from the cluster, or None. A refusal to read it raises."""
        for manifest in self._manifests:
            is_named = manifest.get("kind") == kind and dig(manifest, "metadata", "name") == name
            if is_named and dig(manifest, "metadata", "namespace") in (None, namespace):
                return manifest
        with suppress(NotServedError):
            return self.reader.get(kind, namespace, name, api_version) if namespace else None
        return None

    def after_run(
        self, api_version: str, kind: str, namespace: str | None, planned: Mapping[ObjectRef, Manifest]
    ) -> list[Manifest] | None:
        """Return a kind's objects in a namespace after the planned writes, or None if they cannot be listed."""
        stored = self.reader.list_objects(kind, namespace, api_version=api_version)
        if stored is None:
            return None
        place = (api_version.rpartition("/")[0], kind, namespace)
        written = {ref: manifest for ref, manifest in planned.items() if (ref.group, ref.kind, ref.namespace) == place}
        return list({**{ObjectRef.of(manifest): manifest for manifest in stored}, **written}.values())

    def data_of(self, kind: str, namespace: str | None, name: str) -> dict[str, bytes] | None:
        """Return the data of a ConfigMap or a Secret by key, or None if there is no such object.

        An object among the manifests counts before the cluster's. The caller handles a refusal to read it.
        """
        manifest = self.find("v1", kind, namespace, name)
        return _data_in(manifest) if manifest else None


def _data_in(manifest: Manifest) -> dict[str, bytes]:
    encoded_field, plain_field = ("data", "stringData") if manifest["kind"] == "Secret" else ("binaryData", "data")
    encoded, plain = manifest.get(encoded_field), manifest.get(plain_field)
    data = {key: _decoded(text) for key, text in encoded.items()} if isinstance(encoded, dict) else {}
    if isinstance(plain, dict):
        data.update({key: str(text).encode() for key, text in plain.items()})
    return data


def _decoded(text: Any) -> bytes:
    """Decode base64. A malformed value counts as empty here, since the API server will refuse its manifest."""
    try:
        return b64decode(text or "")
    except (TypeError, ValueError):
        return b""
