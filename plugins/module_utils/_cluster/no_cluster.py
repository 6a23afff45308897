"""The source for work that has manifests and no cluster, such as a filter or Helm's post-renderer."""

from __future__ import annotations

from .kinds import ServedKind, guessed_kind
from .views import View


class NoCluster:
    """A source from which nothing can be read."""

    why_unread = "cannot be read without a cluster"

    def fresh(self) -> NoCluster:
        """Return this source, which never changes."""
        return self

    def version(self) -> str:
        """Return empty text, since the version is not known."""
        return ""

    def all_kinds(self) -> list[ServedKind]:
        """Return no kind."""
        return []

    def kind_in_version(self, api_version: str, kind: str) -> ServedKind:
        """Take every kind to be served, so that a list of it is unknown and not empty."""
        return guessed_kind(api_version, kind)

    def schema(self, api_version: str, kind: str) -> None:
        """Return no schema."""

    def get(self, kind: ServedKind, namespace: str | None, name: str) -> None:
        """Return no object."""

    def list_objects(self, kind: ServedKind, namespace: str | None, view: View) -> None:
        """Return None, which says that the objects cannot be read."""
