"""Indexes the reader's lists for the components of one task, which would otherwise each go through them all."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from .._cluster.concurrency import all_at_once
from .._cluster.kinds import WORKLOAD_KINDS, ServedKind
from .._cluster.ownership import Ownership
from .._cluster.reader import ClusterReader
from .._cluster.views import METADATA, WHOLE, View
from .._errors import PodspecError
from .._objects.reference import Manifest, ObjectRef
from .._sources.context import Context
from .._sources.links import LinkedOwnership
from .._sources.registry import is_custom
from .index import NAME, Index
from .kinds import kind_called
from .label_selector import LabelSelector
from .namespaces import Scope, missing_namespace, namespace_names
from .nodes import LASTING_TAINTS, NodeTest, OnNodes, PinnedTo, brief_pod_spec, recorded_text
from .selector import EVERY_NAMESPACE, Selector


def _brief_pod(pod: Manifest) -> Manifest:
    """Return a pod's node, the nodes that it asks for, and the metadata that a selection looks at."""
    metadata = {key: value for key, value in pod["metadata"].items() if key not in ("managedFields", "annotations")}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": brief_pod_spec(pod)}


BRIEF_PODS = View(_brief_pod)


class Listing(NamedTuple):
    """The objects of one kind in a scope."""

    manifests: list[Manifest]
    # This holds only `*` if the kind may not be listed across the cluster, and the namespaces are not known.
    forbidden_namespaces: list[str]


class Candidates(NamedTuple):
    """The objects of some kinds in a scope, with each kind that could not be listed in some namespaces."""

    objects: Index
    forbidden: list[tuple[ServedKind, list[str]]]


class Catalog:
    """The objects that a task can select: those of the reader, with the task's definitions in place of live ones."""

    def __init__(self, reader: ClusterReader, context: Context, definitions: Iterable[Manifest]) -> None:
        self.reader = reader
        self.context = context
        self._definitions = Index(definitions)
        self._wide_ownership = LinkedOwnership(self.reader, lists_across_cluster=True)
        self._candidates: dict[str, Candidates] = {}
        self._selected_namespaces: dict[str, Collection[str]] = {}
        self._pods: dict[str, Index | None] = {}
        self._node_tests: dict[str, NodeTest] = {}

    def kinds(self, texts: Iterable[str]) -> list[ServedKind]:
        """Return the distinct kinds that these words stand for."""
        return distinct_kinds(kind_called(self.reader, text) for text in texts)

    def read_ahead(self, lists: Iterable[tuple[ServedKind, Scope, View]]) -> None:
        """Have the reader fetch these lists several at a time, so that their round trips overlap."""
        requests = {}
        for kind, scope, view in lists:
            for namespace in [None] if scope.is_wide else scope.namespaces:
                requests[str(kind), namespace, view] = kind, namespace, view
        all_at_once(lambda request: self._list(*request), requests.values())

    def candidates(self, kinds: Sequence[ServedKind], scope: Scope) -> Candidates:
        """Return the objects of these kinds in the scope."""
        key = repr((list(map(str, kinds)), scope))
        if key not in self._candidates:
            listings = [(kind, self.listing(kind, scope)) for kind in kinds]
            live = [manifest for _kind, listing in listings for manifest in listing.manifests]
            forbidden = [(kind, listing.forbidden_namespaces) for kind, listing in listings]
            self._candidates[key] = Candidates(
                Index(self._with_definitions(live, kinds, scope)),
                [(kind, namespaces) for kind, namespaces in forbidden if namespaces],
            )
        return self._candidates[key]

    def pods(self, scope: Scope) -> Index | None:
        """Return the scope's pods that have not finished, in brief. Return None if no namespace lets them be listed."""
        key = repr(scope)
        if key not in self._pods:
            pods, forbidden_namespaces = self.listing(WORKLOAD_KINDS["Pod"], scope, BRIEF_PODS)
            self._pods[key] = None if forbidden_namespaces and not pods else Index(pods)
        return self._pods[key]

    def node_test(self, key: str, selector: LabelSelector, scope: Scope) -> NodeTest:
        """Return the test of whether an object in the scope meets `on_nodes` or `pinned_to`, whichever `key` is."""
        cache_key = repr((recorded_text(key, selector), scope))
        if cache_key not in self._node_tests:
            self._node_tests[cache_key] = self._new_node_test(key, selector, scope)
        return self._node_tests[cache_key]

    def _new_node_test(self, key: str, selector: LabelSelector, scope: Scope) -> NodeTest:
        if self._listed_nodes is None:
            raise PodspecError(f"{key} needs the right to list nodes; grant it")
        pods = self.pods(scope)
        if pods is None:
            raise PodspecError(f"{key} needs the right to list pods; grant it")
        if key == "on_nodes":
            return OnNodes(selector, self.nodes, pods.manifests, self.ownership(scope))
        taints = dict(self.reader.list_objects("Node", view=LASTING_TAINTS) or ())
        return PinnedTo(selector, self.nodes, taints, pods.manifests, self.ownership(scope))

    def ownership(self, scope: Scope) -> Ownership:
        """Return what follows ownerReferences in the scope with the fewest lists."""
        return self._wide_ownership if scope.is_wide else self.context.ownership

    def resources_above(self, manifest: Manifest, scope: Scope) -> list[Manifest]:
        """Return the custom resources among an object's owners, from the nearest to the topmost."""
        return list(filter(is_custom, self.ownership(scope).owners_of(manifest)))

    def listing(self, kind: ServedKind, scope: Scope, view: View = WHOLE) -> Listing:
        """Return a kind's live objects in the scope. A wide scope takes one list, if the credentials allow that."""
        if not kind.is_namespaced:
            manifests = self._list(kind, None, view)
            return Listing([], [EVERY_NAMESPACE]) if manifests is None else Listing(manifests, [])
        everywhere = self._list(kind, None, view) if scope.is_wide else None
        if everywhere is not None and not scope.selector:
            return Listing([item for item in everywhere if scope.names_include(item["metadata"].get("namespace"))], [])
        names = self.namespaces_in(scope)
        if names is None:
            all_names = namespace_names(self.reader)
            if all_names is None:
                return Listing([], [EVERY_NAMESPACE])
            names = list(filter(scope.names_include, all_names))
        if everywhere is None and scope.is_wide:
            self.read_ahead([(kind, Scope(list(names)), view)])
        lists = {name: self._list(kind, name, view) for name in names}
        manifests = [manifest for listed in lists.values() for manifest in listed or ()]
        return Listing(manifests, [name for name, listed in lists.items() if listed is None])

    def namespaces_in(self, scope: Scope) -> Collection[str] | None:
        """Return the names of the scope's namespaces. Return None for `*` without a selector, which needs no list."""
        if not scope.selector:
            return None if scope.is_wide else dict.fromkeys(scope.namespaces)
        key = repr(scope)
        if key not in self._selected_namespaces:
            names = [item["metadata"]["name"] for item in self.namespaces.matching(Selector(labels=scope.selector))]
            self._selected_namespaces[key] = dict.fromkeys(filter(scope.names_include, names))
        return self._selected_namespaces[key]

    def has_namespace(self, name: str) -> bool:
        """Return whether the namespace exists or a definition makes it. One that cannot be looked up may exist."""
        if any(manifest["kind"] == "Namespace" for manifest in self._definitions.matching(Selector(name=name))):
            return True
        if self._listed_namespaces:
            return name in self._listed_namespaces.words(NAME)
        return missing_namespace(self.reader, name) is None

    @property
    def knows_namespaces(self) -> bool:
        """Whether the namespaces can be listed."""
        return self._listed_namespaces is not None

    @property
    def namespaces(self) -> Index:
        """All namespaces, for a `namespace_selector`."""
        if self._listed_namespaces is None:
            raise PodspecError(
                "namespace_selector needs the right to list namespaces; grant it, or name the namespaces"
            )
        return self._listed_namespaces

    @property
    def nodes(self) -> Index:
        """All nodes, for `on_nodes` and `pinned_to`."""
        if self._listed_nodes is None:
            raise PodspecError("on_nodes and pinned_to need the right to list nodes; grant it")
        return self._listed_nodes

    @cached_property
    def _listed_nodes(self) -> Index | None:
        nodes = self.reader.list_objects("Node", view=METADATA)
        return None if nodes is None else Index(nodes)

    @cached_property
    def _listed_namespaces(self) -> Index | None:
        namespaces = self.reader.list_objects("Namespace", view=METADATA)
        return Index(namespaces) if namespaces else None

    def _list(self, kind: ServedKind, namespace: str | None, view: View) -> list[Manifest] | None:
        # Naming the kind makes the reader ask whether it is served, which a DeploymentConfig is only on OpenShift.
        return self.reader.list_objects(kind.kind, namespace, view, kind.api_version)

    def _with_definitions(self, live: list[Manifest], kinds: Sequence[ServedKind], scope: Scope) -> list[Manifest]:
        if not self._definitions.manifests:
            return live
        searched_kinds = {(kind.group, kind.kind) for kind in kinds}
        by_ref = {ObjectRef.of(manifest): manifest for manifest in live}
        for definition in self._definitions.matching(Selector(), self.namespaces_in(scope)):
            ref = ObjectRef.of(definition)
            if (ref.group, ref.kind) in searched_kinds and scope.names_include(ref.namespace):
                by_ref[ref] = definition
        return list(by_ref.values())


def distinct_kinds(kinds: Iterable[ServedKind]) -> list[ServedKind]:
    """Return each kind once, whatever versions it comes in."""
    return list({str(kind): kind for kind in kinds}.values())
