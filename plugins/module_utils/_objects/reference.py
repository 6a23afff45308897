"""What tells one object from every other."""

from __future__ import annotations

from typing import Any, NamedTuple

Manifest = dict[str, Any]


class ObjectRef(NamedTuple):
    """It has no version: every version of a group serves the same objects."""

    group: str
    kind: str
    namespace: str | None
    name: str

    @classmethod
    def of(cls, manifest: Manifest) -> ObjectRef:
        group, metadata = str(manifest.get("apiVersion", "")).rpartition("/")[0], manifest["metadata"]
        return cls(group, manifest["kind"], metadata.get("namespace"), metadata["name"])

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"
