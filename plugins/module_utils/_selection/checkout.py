"""The selection among the objects that a deployer gets from a checkout."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from .._cluster.errors import tolerating
from .._cluster.reader import ClusterReader
from .._errors import PodspecError, Warn
from .._objects.reference import Manifest, ObjectRef
from .._sources.context import Context
from .._sources.registry import is_custom
from .catalog import Catalog
from .chart import Chart, NamespaceLabels, RenderedSelection, ref_by_place
from .components import Component, Owned
from .index import Index
from .kinds import kind_of
from .label_selector import LabelSelector
from .namespaces import Scope
from .nodes import NodeTest, recorded_text
from .request import SelectionRequest
from .search import Search, moved_from
from .selected import SelectedObject
from .selector import EVERY_NAMESPACE, Selector

# Such a function tells whether an earlier run has selected an object by the node selector of this text.
WasSelected = Callable[[str, ObjectRef], bool]


class Checkout(NamedTuple):
    """What a selection looks at."""

    # These are the objects with pods, and the HelmReleases. Each names its namespace.
    manifests: Sequence[Manifest]
    # The position of the HelmRelease that deploys an object, by the object's position.
    releases: Mapping[int, int]
    namespace_labels: NamespaceLabels
    # Only `on_nodes` and `pinned_to` read the cluster.
    cluster: ClusterReader
    was_selected: WasSelected
    # Plain files keep what they have been given, but not which selector gave it.
    has_plain_files: bool


def select_in_checkout(
    checkout: Checkout, request: SelectionRequest, context: Context, warn: Warn
) -> tuple[list[SelectedObject | None], list[str]]:
    """Return how each of the objects is selected, if it is, and a message for each component that matches nothing."""
    chart = Chart(checkout.manifests, "", checkout.namespace_labels)
    # No operator stands between a file and its object, and a HelmRelease's workloads are meant to be patched.
    request = request._replace(components=[item._replace(owned=Owned.PATCH) for item in request.components])
    selection = _CheckoutSelection(checkout, chart, warn, request, context)
    items = [selection.selected.get(ref_by_place(manifest)) for manifest in chart.objects]
    for position, release_position in checkout.releases.items():
        items[position] = _with_matches_of(items[release_position], items[position], chart.objects[position])
    return items, selection.unmatched


def _with_matches_of(
    release: SelectedObject | None, own: SelectedObject | None, manifest: Manifest
) -> SelectedObject | None:
    """Give an object the components that name the kind of its HelmRelease, and so mean all of the release."""
    matches = {match.position: match for match in own.matches} if own else {}
    for match in release.matches if release else ():
        selector = match.component.selector
        if selector.kinds and (is_custom(manifest) or kind_of(manifest) in selector.default_kinds):
            matches.setdefault(match.position, match._replace(is_followed=True))
    in_order = [matches[position] for position in sorted(matches)]
    return SelectedObject(ObjectRef.of(manifest), manifest["apiVersion"], in_order, manifest) if matches else None


class _CheckoutSelection(RenderedSelection):
    """The selection, with the rules in which a checkout differs from a chart."""

    _whole = "the path"

    def __init__(
        self, checkout: Checkout, chart: Chart, warn: Warn, request: SelectionRequest, context: Context
    ) -> None:
        self._checkout, self._chart = checkout, chart
        super().__init__(ClusterReader(chart), warn, request, context)

    def _new_catalog(self, reader: ClusterReader, definitions: list[Manifest]) -> Catalog:
        return _CheckoutCatalog(reader, self.context, self._checkout, self._chart, self._request.owner)

    def _scope_of(self, component: Component) -> Scope:
        selector = component.selector
        if selector.namespaces or selector.namespace_selector or not self._request.namespaces:
            return super()._scope_of(component)
        return Scope(self._request.namespaces)

    def _has_matched(self, search: Search) -> bool:
        """What has been moved by an edit in place is on other nodes by now, and it is no mistake to find none left."""
        node_selectors = search.component.selector.node_selectors.values()
        if search.has_matched or not (node_selectors and search.named_objects and self._checkout.has_plain_files):
            return search.has_matched
        return all(self._catalog.nodes.matching(Selector(labels=labels)) for labels in node_selectors)


class _CheckoutCatalog(Catalog):
    """The checkout's objects, with the cluster's nodes and pods."""

    def __init__(self, reader: ClusterReader, context: Context, checkout: Checkout, chart: Chart, owner: str) -> None:
        super().__init__(reader, context, ())
        self._checkout, self._chart, self._owner = checkout, chart, owner
        self._of_cluster = Catalog(checkout.cluster, Context(checkout.cluster), ())

    @property
    def nodes(self) -> Index:
        return self._of_cluster.nodes

    def resources_above(self, manifest: Manifest, scope: Scope) -> list[Manifest]:
        """Return the object's HelmRelease, so that excluding that excludes its workloads."""
        position = self._checkout.releases.get(int(manifest["metadata"]["uid"]))
        return [] if position is None else [self._chart.objects[position]]

    def node_test(self, key: str, selector: LabelSelector, scope: Scope) -> NodeTest:
        namespaces = sorted({manifest["metadata"]["namespace"] for manifest in self._chart.objects})
        of_cluster = self._of_cluster.node_test(key, selector, Scope(namespaces or [EVERY_NAMESPACE]))
        return _NodeTest(of_cluster, recorded_text(key, selector), self._checkout, self._owner)


class _NodeTest(NamedTuple):
    """Asks of an object what the checkout says of its pods, and where its live pods are."""

    of_cluster: NodeTest
    text: str
    checkout: Checkout
    owner: str

    def holds(self, manifest: Manifest) -> bool:
        if self.checkout.was_selected(self.text, ObjectRef.of(manifest)):
            return True
        live = self._live(manifest)
        # podspec.core.apply may have moved it already, with the same owner and selector.
        if live and self.text in moved_from(live, self.owner):
            return True
        metadata = {**manifest["metadata"], "uid": live["metadata"].get("uid") if live else None}
        return self.of_cluster.holds({**manifest, "metadata": metadata})

    def _live(self, manifest: Manifest) -> Manifest | None:
        reader, ref = self.checkout.cluster, ObjectRef.of(manifest)
        kinds_above_pods = ("Deployment", "ReplicaSet") if ref.kind == "Deployment" else (ref.kind,)
        for kind in () if reader.is_live or is_custom(manifest) else kinds_above_pods:
            if reader.list_objects(kind) is None:
                raise PodspecError(f"on_nodes and pinned_to need the {kind}s, which {reader.why_unread}")
        with tolerating(404):
            return reader.get_by_listing(ref, manifest["apiVersion"])
        return None
