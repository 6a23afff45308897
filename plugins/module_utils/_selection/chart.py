"""The selection among the objects that a Helm chart renders."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .._cluster.kinds import ServedKind
from .._cluster.no_cluster import NoCluster
from .._cluster.reader import ClusterReader
from .._cluster.views import View
from .._errors import PodspecError, Warn
from .._layers.layers import Layer
from .._layers.settings import Settings
from .._objects.kinds import dig
from .._objects.reference import Manifest, ObjectRef
from .._sources.context import Context
from .catalog import distinct_kinds
from .components import Component
from .hints import hint_for_component, no_match
from .kinds import UnknownKindError, is_custom_kind, kind_of
from .namespaces import Scope
from .request import SelectionRequest
from .search import Search
from .selection import Selection
from .selector import EVERY_NAMESPACE

NamespaceLabels = Mapping[str, Mapping[str, str]]


class Chart(NoCluster):
    """A chart's workloads and custom resources, as the source behind a `ClusterReader`."""

    def __init__(
        self, manifests: Sequence[Manifest], release_namespace: str, namespace_labels: NamespaceLabels
    ) -> None:
        """`namespace_labels` has the cluster's namespaces, if a `namespace_selector` needs them."""
        self.objects = [_as_installed(manifest, place, release_namespace) for place, manifest in enumerate(manifests)]
        self._kinds = distinct_kinds(map(kind_of, self.objects))
        self._by_kind: dict[str, list[Manifest]] = defaultdict(list)
        for manifest in self.objects:
            self._by_kind[str(kind_of(manifest))].append(manifest)
        names = dict.fromkeys(manifest["metadata"]["namespace"] for manifest in self.objects)
        # A namespace that Helm is about to create will have only the label with its name.
        labels = {**{name: {"kubernetes.io/metadata.name": name} for name in names}, **namespace_labels}
        self._by_kind["Namespace"] = [{"metadata": {"name": name, "labels": labels[name]}} for name in labels]

    def fresh(self) -> Chart:
        """Return this source, which never changes."""
        return self

    def all_kinds(self) -> list[ServedKind]:
        """Return the kinds of the chart's objects."""
        return self._kinds

    def list_objects(self, kind: ServedKind, namespace: str | None, view: View) -> Any:
        """Return what the view keeps of the chart's objects of a kind, each with its namespace."""
        return [
            (manifest["metadata"].get("namespace"), view.keep(manifest) if view.keep else manifest)
            for manifest in self._by_kind.get(str(kind), ())
            if namespace in (None, manifest["metadata"].get("namespace"))
        ]


def settings_in_chart(
    chart: Chart, defaults: Sequence[Layer], components: list[Component], context: Context, warn: Warn
) -> list[Settings]:
    """Return the settings for each of the chart's objects, in their order. The defaults go to all of them."""
    request = SelectionRequest(components, namespaces=(), owner="", prefix="helm_")
    # What the components leave alone still gets the defaults, so a warning says that it is about the components.
    selection = RenderedSelection(ClusterReader(chart), lambda text: warn(f"helm_components: {text}"), request, context)
    if selection.unmatched:
        raise PodspecError("\n".join(selection.unmatched))
    items = [selection.selected.get(ref_by_place(manifest)) for manifest in chart.objects]
    return [item.settings_over(defaults, reach_every_part=True) if item else Settings(list(defaults)) for item in items]


class RenderedSelection(Selection):
    """The selection, with the few rules and messages in which a chart differs from a cluster."""

    # This is what messages call all the objects together.
    _whole = "the chart"

    def _scope_of(self, component: Component) -> Scope:
        """Without a namespace, a component means the whole chart, wherever that is installed."""
        selector = component.selector
        if selector.namespaces:
            return Scope(selector.namespaces, selector.namespace_selector)
        return Scope([EVERY_NAMESPACE], selector.namespace_selector, with_system=True)

    def _kinds_of(self, component: Component) -> list[ServedKind]:
        """In a cluster, `all` follows workloads up to their custom resources. A chart holds only the resources."""
        kinds = super()._kinds_of(component)
        if component.selector.is_all and not component.selector.kinds:
            return [*kinds, *filter(is_custom_kind, self._catalog.reader.all_kinds())]
        return kinds

    def _ref_of(self, manifest: Manifest) -> ObjectRef:
        return ref_by_place(manifest)

    def _check_namespaces(self, label: str, names: Iterable[str]) -> bool:
        """A chart may leave a namespace unused, and Helm may be about to create one, so none is missing."""
        return True

    def _unknown_kind(self, error: UnknownKindError) -> str:
        return f"{self._whole} has no pods of kind {error.text!r}; {error.hint}"

    def _no_match(self, search: Search, with_hint: bool) -> str:
        selector, catalog = search.component.selector, self._catalog
        place = (
            self._whole if search.scope.is_wide else f"{self._whole}'s namespace {' or '.join(search.scope.namespaces)}"
        )
        if selector.namespace_selector:
            place += " where namespace_selector holds"
        problem = no_match(selector, search.kinds, place)
        if with_hint:
            problem += f"; {hint_for_component(selector, search.candidates, catalog)}"
        of_any_kind = catalog.candidates(catalog.reader.all_kinds(), search.scope).objects
        if selector.name and (namesakes := of_any_kind.matching(selector)):
            kind = namesakes[0]["kind"]
            return f"{problem} (for the {kind} of that name, set kind: {kind})"
        if self._whole == "the chart" and any(kind.kind in ("Job", "Pod") for kind in search.kinds):
            return f"{problem} (only Helm 4 lets settings reach a hook)"
        return problem


def _as_installed(manifest: Manifest, place: int, release_namespace: str) -> Manifest:
    """Return the object with the metadata that a selection reads. Its place in the chart serves as its UID."""
    labels = dig(manifest, "metadata", "labels")
    metadata = {
        "name": str(dig(manifest, "metadata", "name") or dig(manifest, "metadata", "generateName") or ""),
        "namespace": str(dig(manifest, "metadata", "namespace") or release_namespace),
        "labels": labels if isinstance(labels, dict) else {},
        "uid": str(place),
    }
    return {"apiVersion": kind_of(manifest).api_version, **manifest, "metadata": metadata}


def ref_by_place(manifest: Manifest) -> ObjectRef:
    """Tell an object by its place in the chart, since hooks may share a name or have none."""
    return ObjectRef.of(manifest)._replace(name=manifest["metadata"]["uid"])
