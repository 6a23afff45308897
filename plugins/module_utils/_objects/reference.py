"""Identifies a Kubernetes object."""

from __future__ import annotations

from typing import Any, NamedTuple

Manifest = dict[str, Any]


class ObjectRef(NamedTuple):
    """The identity of one object. It has no version, because every version of a group serves the same objects."""

    group: str
    kind: str
    namespace: str | None
    name: str

    @classmethod
    def of(cls, manifest: Manifest) -> ObjectRef:
        """Return the identity of the object that a manifest describes."""
        group = str(manifest.get("apiVersion", "")).rpartition("/")[0]
        metadata = manifest["metadata"]
        return cls(group, manifest["kind"], metadata.get("namespace"), metadata["name"])

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"
