"""The helm role's settings: read once on the controller, and carried to the renderer."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._errors import PodspecError, Warn
from .._layers.layers import Layer, read_layers
from .._layers.settings import Settings as ObjectSettings
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._selection.components import Component, read_components


class Settings(NamedTuple):
    defaults: list[Layer]
    components: list[Component]

    @classmethod
    def read(cls, defaults: Any, components: Any, warn: Warn) -> Settings:
        found = read_components(components, "helm_components", warn)
        for component in found:
            if component.definition is not None:
                raise PodspecError(f"{component.label}: the chart is the definition; give name or label_selector")
        return cls(read_layers(defaults, "helm_defaults", warn), found)

    def given_to(self, workload: Manifest, namespace: str) -> ObjectSettings:
        """`namespace` is the release's."""
        given = ObjectSettings(list(self.defaults), {})
        for component in (each for each in self.components if _selects(each, workload, namespace)):
            given.layers.extend(component.layers)
            for part, layers in component.parts.items():
                given.parts.setdefault(part, []).extend(layers)
        return given

    def unmatched(self, workloads: list[Manifest], namespace: str) -> list[str]:
        return [
            _no_match(component, [each for each in workloads if _is_in_reach(component, each, namespace)])
            for component in self.components
            if not any(_selects(component, each, namespace) for each in workloads)
        ]


def _is_in_reach(component: Component, workload: Manifest, namespace: str) -> bool:
    return component.namespace in (None, dig(workload, "metadata", "namespace") or namespace)


def _selects(component: Component, workload: Manifest, namespace: str) -> bool:
    return _is_in_reach(component, workload, namespace) and component.selects(workload)


def _no_match(component: Component, workloads: list[Manifest]) -> str:
    place = f"the chart's namespace {component.namespace}" if component.namespace else "the chart"
    kinds = [each["kind"] for each in workloads if component.name and dig(each, "metadata", "name") == component.name]
    problem = component.no_match(workloads, place)
    if kinds:
        return f"{problem} (for the {kinds[0]} of that name, set kind: {kinds[0]})"
    return f"{problem} (only Helm 4 lets settings reach a hook)" if component.kind in ("Job", "Pod") else problem
