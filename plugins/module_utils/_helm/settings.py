"""The helm role's settings: read once on the controller, and carried to the renderer."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._cluster.kinds import WORKLOAD_KINDS
from .._errors import PodspecError, Warn
from .._layers.layers import Layer, read_layers
from .._layers.settings import Settings, stack_settings
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._schema.selectors import selector_matches
from .._selection.components import Component, read_components
from .._selection.selector import Selector, is_among, kind_of
from .._sources.registry import is_custom
from .._wording import suggestion

Namespaces = dict[str, dict[str, str]]  # Each one's labels.


class ReleaseSettings(NamedTuple):
    defaults: list[Layer]
    components: list[Component]
    namespaces: Namespaces = {}  # The cluster's, read only for a namespace_selector.

    @classmethod
    def read(cls, defaults: Any, components: Any, warn: Warn) -> ReleaseSettings:
        found = read_components(components, "helm_components", warn)
        for component in found:
            if component.definition is not None:
                raise PodspecError(f"{component.label}: the chart is the definition; give name or label_selector")
            if any(each.on_nodes for each in (component.selector, *component.exclude)):
                raise PodspecError(
                    f"{component.label}: Helm renders a release anew each time, so what on_nodes selected would lose "
                    "its settings as soon as it had moved; give name, label_selector or all"
                )
        return cls(read_layers(defaults, "helm_defaults", warn), found)

    @property
    def needs_namespaces(self) -> bool:
        return any(one.namespace_selector for each in self.components for one in (each.selector, *each.exclude))

    def given_to(self, workload: Manifest, namespace: str) -> Settings:
        """`namespace` is the release's."""
        own = (
            each.settings for each in self.components if _selects(each, workload, _Place(namespace, self.namespaces))
        )
        settings = stack_settings([Settings(self.defaults), *own])
        return settings if is_custom(workload) else settings._replace(parts={})

    def unmatched(self, workloads: list[Manifest], namespace: str) -> list[str]:
        place = _Place(namespace, self.namespaces)
        return [
            f"{component.label}: {_no_match(component.selector, workloads, place)}"
            for component in self.components
            if not component.is_optional and not any(_matches(component.selector, each, place) for each in workloads)
        ]


class _Place(NamedTuple):
    release_namespace: str
    namespaces: Namespaces


def _selects(component: Component, workload: Manifest, place: _Place) -> bool:
    is_excluded = any(_matches(each, workload, place, any_kind=True) for each in component.exclude)
    return _matches(component.selector, workload, place) and not is_excluded


def _matches(selector: Selector, workload: Manifest, place: _Place, any_kind: bool = False) -> bool:
    """With `any_kind`, a selector that names no kind means them all, and not the usual ones."""
    is_of_kind = (any_kind and not selector.kinds) or _is_of_kind(selector, workload)
    return is_of_kind and _is_in_reach(selector, workload, place) and selector.matches(workload)


def _is_of_kind(selector: Selector, workload: Manifest) -> bool:
    if selector.kinds:
        return any(map(kind_of(workload).is_called, selector.kinds))
    # In a cluster, `all` follows workloads up to their custom resources. A chart holds only the resources.
    return kind_of(workload) in selector.default_kinds or (selector.is_all and is_custom(workload))


def _is_in_reach(selector: Selector, workload: Manifest, place: _Place) -> bool:
    namespace = dig(workload, "metadata", "namespace") or place.release_namespace
    # One that Helm is about to create will have only this label.
    labels = place.namespaces.get(namespace, {"kubernetes.io/metadata.name": namespace})
    is_named = not selector.namespaces or is_among(namespace, selector.namespaces)
    return is_named and selector_matches(selector.namespace_selector or {}, labels)


def _no_match(selector: Selector, workloads: list[Manifest], place: _Place) -> str:
    there = f"the chart's namespace {' or '.join(selector.namespaces)}" if selector.namespaces else "the chart"
    if selector.namespace_selector:
        there += " where namespace_selector holds"
    near = [each for each in workloads if _is_in_reach(selector, each, place)]
    known = [*WORKLOAD_KINDS.values(), *map(kind_of, workloads)]
    kinds = [next((each for each in known if each.is_called(text)), None) for text in selector.kinds]
    if None in kinds:
        text = selector.kinds[kinds.index(None)]
        return f"the chart has no pods of kind {text!r}; {suggestion(text, dict.fromkeys(each.kind for each in known))}"
    searched = list(filter(None, kinds)) or selector.default_kinds
    problem = selector.no_match(searched, there, [each for each in near if _is_of_kind(selector, each)])
    if others := [each["kind"] for each in near if selector.name and selector.matches(each)]:
        return f"{problem} (for the {others[0]} of that name, set kind: {others[0]})"
    is_for_hook = any(each.kind in ("Job", "Pod") for each in searched)
    return f"{problem} (only Helm 4 lets settings reach a hook)" if is_for_hook else problem
