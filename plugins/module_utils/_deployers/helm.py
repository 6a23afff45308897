"""Recognises a Helm release, and reads the manifests that Helm has stored for it."""

from __future__ import annotations

import gzip
import json
import zlib
from base64 import b64decode
from contextlib import suppress
from functools import lru_cache

from .._cluster.errors import tolerating
from .._cluster.reader import ClusterReader
from .._cluster.views import View
from .._errors import PodspecError, no_warning
from .._objects.kinds import dig
from .._objects.manifests import read_manifests
from .._objects.reference import Manifest
from .deployer import Deployer, HelmStorage
from .markers import annotation, label

_DEPLOYED_RELEASES = View(
    lambda secret: secret if (label(secret, "owner"), label(secret, "status")) == ("helm", "deployed") else None,
    only_metadata=True,
)


def helm_release(live: Manifest, _reader: ClusterReader) -> Deployer | None:
    """Return the Helm release that the object belongs to, or None."""
    name, namespace = annotation(live, "meta.helm.sh/release-name"), annotation(live, "meta.helm.sh/release-namespace")
    if not name:
        return None
    return Deployer(
        f"Helm release {namespace}/{name}",
        f"deploy the release with the podspec.core.helm role, with `helm_release: {{name: {name}, namespace: "
        f"{namespace}, chart_ref: ..., reuse_values: true}}` and the same settings, or set this in the chart's values",
        ("helm",),
        next_write="upgrade",
        forces=False,
        helm_storage=HelmStorage(name, [namespace]),
    )


def manifest_in_release(live: Manifest, storage: HelmStorage, reader: ClusterReader) -> Manifest | None:
    """Return the object as the deployed release has it, or None if that cannot be read."""
    manifests, key = _deployed_manifests(storage, reader), (live["kind"], live["metadata"]["name"])
    return manifests.get((*key, live["metadata"].get("namespace"))) or manifests.get((*key, None))


def manifests_in_release(storage: HelmStorage, reader: ClusterReader) -> list[Manifest]:
    """Return the manifests of the deployed release, or none if that cannot be read."""
    return list(_deployed_manifests(storage, reader).values())


def _deployed_manifests(storage: HelmStorage, reader: ClusterReader) -> dict[tuple[object, ...], Manifest]:
    for namespace in storage.namespaces:
        for listed in reader.list_objects("Secret", namespace, _DEPLOYED_RELEASES) or ():
            if label(listed, "name") != storage.release:
                continue
            with tolerating(403):
                secret = reader.get("Secret", namespace, listed["metadata"]["name"])
                return _manifests_by_name(dig(secret, "data", "release") or "")
    return {}


@lru_cache(maxsize=16)
def _manifests_by_name(data: str) -> dict[tuple[object, ...], Manifest]:
    """Return a stored release's manifests by kind, name and namespace. A release that is damaged has none."""
    with suppress(ValueError, KeyError, TypeError, OSError, EOFError, zlib.error, PodspecError):
        # The Secret encodes what Helm has encoded already.
        text = json.loads(gzip.decompress(b64decode(b64decode(data))))["manifest"]
        return {
            (manifest.get("kind"), dig(manifest, "metadata", "name"), dig(manifest, "metadata", "namespace")): manifest
            for manifest in read_manifests(text, "the release", no_warning)
        }
    return {}
