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
    """Its view is the pod template, with the workload's strategy beside `metadata` and `spec`."""

    shape = Shape("struct", fields={**TEMPLATE.fields, **dict.fromkeys(("strategy", "updateStrategy"), STRATEGY)})
    has_pods = True

    def get(self, manifest: Manifest) -> Any:
        fields = STRATEGIES.get(manifest["kind"], ())[:1]
        return {**pod_template(manifest), **{key: manifest["spec"][key] for key in fields if key in manifest["spec"]}}

    def put(self, manifest: Manifest, view: Any) -> Manifest:
        fields = STRATEGIES.get(manifest["kind"], ())[:1]
        result = with_pod_template(manifest, {key: value for key, value in view.items() if key not in fields})
        spec = {
            key: view.get(key) if key in fields else value
            for key, value in {**result["spec"], **dict.fromkeys(fields)}.items()
        }
        return {**result, "spec": {key: value for key, value in spec.items() if key not in fields or value is not None}}

    def merge(self, manifest: Manifest, settings: Settings, warn: Warn) -> Manifest:
        layers = (
            for_present_containers(settings.layers, self.get(manifest)) if settings.is_recorded else settings.layers
        )
        fallback = [Layer("the undo record", {FALLBACK_CONTAINER: settings.container})] if settings.container else []
        merged = merge_workload(manifest, [*layers, *fallback], warn)
        if settings.strategy and manifest["kind"] not in STRATEGIES:
            warn(f"{display_name(manifest)}: a {manifest['kind']} has no strategy, so that is left out")
        return (
            with_strategy(merged, settings.strategy) if settings.strategy and manifest["kind"] in STRATEGIES else merged
        )

    def main_container(self, settings: Settings, *manifests: Manifest) -> str | None:
        if not any(layer.main_container_patch or "autopilot" in layer.settings for layer in settings.layers):
            return None
        return next(filter(None, (default_container(self.get(each)) for each in manifests)), None)
