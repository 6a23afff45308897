"""The helm role's settings: read once on the controller, and carried to the renderer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._errors import PodspecError, Warn
from .._layers.layers import Layer, read_layers
from .._layers.settings import Settings
from .._objects.reference import Manifest
from .._selection.chart import Chart, settings_in_chart
from .._selection.components import Component, read_components
from .._sources.context import Context

# The labels of each namespace, by its name.
Namespaces = dict[str, dict[str, str]]


class ReleaseSettings(NamedTuple):
    """The settings for the objects of one release."""

    defaults: list[Layer]
    components: list[Component]
    # The cluster's namespaces are read only for a `namespace_selector`.
    namespaces: Namespaces = {}

    @classmethod
    def read(cls, defaults: Any, components: Any, warn: Warn) -> ReleaseSettings:
        """Return the settings in the variables `helm_defaults` and `helm_components`."""
        checked_components = read_components(components, "helm_components", warn)
        for component in checked_components:
            _refuse_what_needs_a_cluster(component)
        return cls(read_layers(defaults, "helm_defaults", warn), checked_components)

    @property
    def needs_namespaces(self) -> bool:
        """Whether a component or an exclusion has a `namespace_selector`."""
        return any(selector.namespace_selector for component in self.components for selector in component.selectors)

    def for_objects(
        self, manifests: Sequence[Manifest], namespace: str, context: Context, warn: Warn
    ) -> list[Settings]:
        """Return the settings of each object with pods that the chart renders. `namespace` is the release's."""
        chart = Chart(manifests, namespace, self.namespaces)
        return settings_in_chart(chart, self.defaults, self.components, context, warn)


def _refuse_what_needs_a_cluster(component: Component) -> None:
    if component.definition is not None:
        raise PodspecError(f"{component.label}: a definition cannot be used with a chart; give name or label_selector")
    if keys := [key for selector in component.selectors for key in selector.node_selectors]:
        raise PodspecError(
            f"{component.label}: Helm renders a release anew each time, so what {keys[0]} selected would lose "
            "its settings as soon as it had moved; give name, label_selector or all"
        )
