"""The built-in workloads, which keep one pod template at a path that their kind tells."""

from __future__ import annotations

from typing import Any

from .._errors import Warn
from .._layers.layers import Layer
from .._layers.settings import Settings
from .._layers.strategy import STRATEGY
from .._merge.containers import FALLBACK_CONTAINER, default_container, for_present_containers
from .._merge.stack import merge_workload
from .._merge.strategy import STRATEGIES, with_strategy
from .._objects.kinds import display_name, pod_template, with_pod_template
from .._objects.reference import Manifest
from .._schema.shapes import TEMPLATE, Shape
from .source import PodSource


class PodTemplate(PodSource):
    """The pod source of a built-in workload.

    Its view is the pod template, with the workload's strategy beside the template's `metadata` and `spec`.
    """

    shape = Shape("struct", fields={**TEMPLATE.fields, "strategy": STRATEGY, "updateStrategy": STRATEGY})
    template_shape = shape
    has_pods = True

    def get(self, manifest: Manifest) -> Any:
        """Return the pod template, with the strategy if the workload has one."""
        view, strategy_field = dict(pod_template(manifest)), _strategy_field(manifest)
        if strategy_field and strategy_field in manifest["spec"]:
            view[strategy_field] = manifest["spec"][strategy_field]
        return view

    def pod_templates(self, manifest: Manifest) -> dict[str, Any]:
        """Return the view as the only part."""
        return {"": self.get(manifest)}

    def put(self, manifest: Manifest, view: Any) -> Manifest:
        """Return a copy of the workload with the view's pod template and strategy."""
        strategy_field = _strategy_field(manifest)
        result = with_pod_template(manifest, {key: value for key, value in view.items() if key != strategy_field})
        spec = dict(result["spec"])
        if view.get(strategy_field) is None:
            spec.pop(strategy_field, None)
        else:
            spec[strategy_field] = view[strategy_field]
        return {**result, "spec": spec}

    def merge(self, manifest: Manifest, settings: Settings, warn: Warn) -> Manifest:
        """Return a copy of the workload with the settings merged into its pod template and its strategy."""
        layers = list(settings.layers)
        # Another owner's recorded settings may name a container that the workload has lost since.
        if settings.is_recorded:
            layers = for_present_containers(layers, self.get(manifest))
        if settings.container:
            layers = [*layers, Layer("the undo record", {FALLBACK_CONTAINER: settings.container})]
        merged = merge_workload(manifest, layers, warn)
        if not settings.strategy:
            return merged
        if not _strategy_field(manifest):
            warn(f"{display_name(manifest)}: a {manifest['kind']} has no strategy, so that is left out")
            return merged
        return with_strategy(merged, settings.strategy)

    def main_container(self, settings: Settings, *manifests: Manifest) -> str | None:
        """Return the default container of the first manifest that has one, if the settings need a main container."""
        if not any(layer.main_container_patch or "autopilot" in layer.settings for layer in settings.layers):
            return None
        for manifest in manifests:
            if name := default_container(self.get(manifest)):
                return name
        return None


def _strategy_field(workload: Manifest) -> str | None:
    """Return `strategy` or `updateStrategy`, whichever the workload's kind has, or None."""
    return STRATEGIES[workload["kind"]][0] if workload["kind"] in STRATEGIES else None
