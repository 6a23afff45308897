"""The owners that no ownerReference names: resources that have the last word on another resource's pods."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._cluster.ownership import Ownership
from .._objects.kinds import dig
from .._objects.reference import Manifest, ObjectRef

OLM_GROUP = "operators.coreos.com"


class LinkedOwnership(Ownership):
    """Follows ownerReferences, and goes on from a ClusterServiceVersion to the Subscription that installed it.

    Operator Lifecycle Manager lays a Subscription's settings over the ClusterServiceVersion's, and replaces the
    ClusterServiceVersion at every upgrade. So the Subscription is the one to set.
    """

    def reference_of(self, manifest: Manifest) -> dict[str, Any] | None:
        """Return a reference to the object's owner, or None if it has no owner."""
        if manifest.get("kind") != "ClusterServiceVersion" or ObjectRef.of(manifest).group != OLM_GROUP:
            return super().reference_of(manifest)
        namespace, api_version = manifest["metadata"].get("namespace"), manifest["apiVersion"]
        subscriptions = self._reader.list_objects("Subscription", namespace, api_version=api_version)
        subscription = installed_by(manifest, subscriptions or ())
        if not subscription:
            return super().reference_of(manifest)
        names = {key: subscription["metadata"].get(key) for key in ("name", "uid")}
        return {"apiVersion": api_version, "kind": "Subscription", **names}


def installed_by(version: Manifest, subscriptions: Sequence[Manifest]) -> Manifest | None:
    """Return the Subscription that has installed a ClusterServiceVersion, or is installing it."""
    for subscription in subscriptions:
        if version["metadata"]["name"] in (dig(subscription, "status", key) for key in ("installedCSV", "currentCSV")):
            return subscription
    return None
