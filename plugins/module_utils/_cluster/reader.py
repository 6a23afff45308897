"""The one reader of a cluster, live or saved, with the one cache of its objects."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import Any, Protocol, Union

from .._errors import PodspecError
from .._objects.reference import Manifest, ObjectRef
from .._objects.status import is_finished
from .._schema.shapes import Shape
from .api import Api
from .errors import NotServedError, tolerating
from .kinds import BUILT_IN_KINDS, WORKLOAD_KINDS, ServedKind
from .once import Once
from .snapshot import Snapshot
from .views import WHOLE, WHOLE_WITH_FINISHED_PODS, View

# A kind that every cluster has goes by its name, such as `Node`, and any other with its group: `NodePool.karpenter.sh`.
KindName = Union[str, ServedKind]


class Source(Protocol):
    """Where a reader gets its objects: `Api`, `Snapshot` or `NoCluster`."""

    why_unread: str

    def fresh(self) -> Source:
        """Return the same source, with no memory of the kinds and schemas that it has found."""

    def version(self) -> str:
        """Return the version of Kubernetes, such as v1.34.3-gke.1, or empty text if it is not known."""

    def all_kinds(self) -> list[ServedKind]:
        """Return every kind that can be listed."""

    def kind_in_version(self, api_version: str, kind: str) -> ServedKind | None:
        """Return the kind as it is served in this API version, or None."""

    def schema(self, api_version: str, kind: str) -> Shape | None:
        """Return the schema of a kind, or None."""

    def get(self, kind: ServedKind, namespace: str | None, name: str) -> Manifest | None:
        """Return one object, or None."""

    def list_objects(self, kind: ServedKind, namespace: str | None, view: View) -> list[tuple[str | None, Any]] | None:
        """Return what the view keeps of every object, each with its namespace, or None if they cannot be read."""


class _Listing:
    """The answer to one list request, with the indexes that later questions need."""

    def __init__(self, entries: list[tuple[str | None, Any]]) -> None:
        self._entries = [entry for entry in entries if entry[1] is not None]

    def items(self, namespace: str | None) -> list[Any]:
        return self._by_namespace.get(namespace, []) if namespace else self._all

    @cached_property
    def by_name(self) -> dict[tuple[str | None, str], Manifest]:
        return {(namespace, manifest["metadata"]["name"]): manifest for namespace, manifest in self._entries}

    @cached_property
    def _all(self) -> list[Any]:
        return [item for _namespace, item in self._entries]

    @cached_property
    def _by_namespace(self) -> dict[str | None, list[Any]]:
        index = defaultdict(list)
        for namespace, item in self._entries:
            index[namespace].append(item)
        return index


class ClusterReader:
    """Shows a cluster at one moment: no list or object is read twice. Make a new reader to look again.

    Callers share what the reader returns, so they must not change it. Several threads may use one reader.
    """

    def __init__(self, source: Source) -> None:
        self._source = source.fresh()
        self._cache = Once()
        # These words complete a sentence such as "nodes ..." for a list that could not be read.
        self.why_unread = source.why_unread

    def fresh(self) -> ClusterReader:
        """Return a reader of the same cluster that has read no object yet."""
        return ClusterReader(self._source)

    @property
    def is_live(self) -> bool:
        """Whether there is an API server, which can also make dry runs."""
        return isinstance(self._source, Api)

    @property
    def is_kubectl_dump(self) -> bool:
        """Whether the source is a file that does not say which kinds were saved, so an empty kind proves nothing."""
        return isinstance(self._source, Snapshot) and not self._source.contents

    @property
    def api(self) -> Api:
        """The API server, for dry runs. Objects are read through the reader's own methods."""
        if not isinstance(self._source, Api):
            raise PodspecError("this needs a live cluster, and not a snapshot")
        return self._source

    @property
    def version(self) -> str:
        """The version of Kubernetes, such as v1.34.3-gke.1, or empty text if it is not known."""
        return self._cache.get("version", self._source.version)

    def all_kinds(self) -> list[ServedKind]:
        """Return the kinds that can be listed and patched, each in the version that its group prefers."""
        return self._source.all_kinds()

    def find_kind(self, kind: KindName, api_version: str | None = None) -> ServedKind | None:
        """Return how the cluster serves a kind, in this API version if one is given. Return None if it does not."""
        if isinstance(kind, ServedKind):
            return kind
        if api_version:
            return self._source.kind_in_version(api_version, kind)
        name, _dot, group = kind.partition(".")
        known = BUILT_IN_KINDS.get(name) or WORKLOAD_KINDS.get(name)
        if known and group in ("", known.group):
            return self._source.kind_in_version(known.api_version, name)
        return next((served for served in self.all_kinds() if (served.kind, served.group) == (name, group)), None)

    def schema(self, api_version: str, kind: str) -> Shape | None:
        """Return the cluster's schema of a kind, or None if it has none."""
        # The source waits for a missing schema to be published, which is in vain for a kind that is not served.
        with tolerating(403):
            if self.find_kind(kind, api_version) is None:
                return None
        return self._source.schema(api_version, kind)

    def list_objects(
        self, kind: KindName, namespace: str | None = None, view: View = WHOLE, api_version: str | None = None
    ) -> list[Any] | None:
        """Return what the view keeps of a kind's objects, in one namespace or in all.

        The list is empty for a kind that the cluster does not serve. None means that the objects cannot be read.
        """
        served = self.find_kind(kind, api_version)
        if served is None:
            return []
        namespace = namespace if served.is_namespaced else None
        listing = self._listing(served, namespace, view)
        return None if listing is None else listing.items(namespace)

    def get(self, kind: KindName, namespace: str | None, name: str, api_version: str | None = None) -> Manifest | None:
        """Return one object, from a list that has been read or else by a request of its own.

        None means that it does not exist. A refusal raises ApiError, and a kind that is not served NotServedError.
        """
        served = self.find_kind(kind, api_version)
        if served is None:
            raise NotServedError(str(kind), api_version)
        namespace = namespace if served.is_namespaced else None
        listing = self._cached_listing(served, namespace, _view_of_everything(served))
        if listing is not None:
            return listing.by_name.get((namespace, name))
        key = (served.api_version, served.kind, namespace, name)
        return self._cache.get(key, lambda: self._source.get(served, namespace, name))

    def get_object(self, ref: ObjectRef, api_version: str) -> Manifest | None:
        """Return the object that a reference names, as `get` does."""
        return self.get(ref.kind, ref.namespace, ref.name, api_version)

    def get_by_listing(self, ref: ObjectRef, api_version: str) -> Manifest | None:
        """Return an object from the list of its kind and namespace, for a caller that wants many of them.

        Credentials may cover one object by name and still not allow a list. Then the object is read by itself.
        """
        served = self.find_kind(ref.kind, api_version)
        if served is not None:
            self.list_objects(served, ref.namespace, _view_of_everything(served))
        return self.get_object(ref, api_version)

    def _listing(self, kind: ServedKind, namespace: str | None, view: View) -> _Listing | None:
        def read() -> _Listing | None:
            entries = self._from_whole_objects(kind, namespace, view)
            if entries is None:
                entries = self._source.list_objects(kind, namespace, view)
            return None if entries is None else _Listing(entries)

        cached = self._cached_listing(kind, namespace, view)
        return cached or self._cache.get((kind.api_version, kind.kind, namespace, view), read)

    def _cached_listing(self, kind: ServedKind, namespace: str | None, view: View) -> _Listing | None:
        """Return a listing that has been read and covers the namespace."""
        across_cluster = self._cache.peek((kind.api_version, kind.kind, None, view))
        return across_cluster or self._cache.peek((kind.api_version, kind.kind, namespace, view))

    def _from_whole_objects(
        self, kind: ServedKind, namespace: str | None, view: View
    ) -> list[tuple[str | None, Any]] | None:
        """Make a view out of whole objects that have been read already, which saves a request."""
        if not self.is_live:  # A snapshot names the faulty object when a view fails on one, and reading it is free.
            return None
        listing = self._cached_listing(kind, namespace, WHOLE_WITH_FINISHED_PODS)
        if listing is None and not view.with_finished_pods:
            listing = self._cached_listing(kind, namespace, WHOLE)
        if listing is None:
            return None
        manifests = listing.items(namespace)
        if str(kind) == "Pod" and not view.with_finished_pods:
            manifests = [pod for pod in manifests if not is_finished(pod)]
        return [
            (manifest["metadata"].get("namespace"), view.keep(manifest) if view.keep else manifest)
            for manifest in manifests
        ]


def _view_of_everything(kind: ServedKind) -> View:
    return WHOLE_WITH_FINISHED_PODS if str(kind) == "Pod" else WHOLE
