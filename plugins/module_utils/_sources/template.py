"""The built-in workloads, which keep one pod template at a path that their kind tells."""

from __future__ import annotations

from typing import Any

from .._errors import Warn
from .._layers.layers import Layer
from .._layers.settings import Settings
from .._merge.containers import FALLBACK_CONTAINER, evident_main_container, for_present_containers
from .._merge.stack import merge_workload
from .._objects.kinds import pod_template, with_pod_template
from .._objects.reference import Manifest
from .._schema.shapes import TEMPLATE
from .source import PodSource


class PodTemplate(PodSource):
    shape = TEMPLATE
    has_pods = True

    def get(self, manifest: Manifest) -> Any:
        return pod_template(manifest)

    def put(self, manifest: Manifest, view: Any) -> Manifest:
        return with_pod_template(manifest, view)

    def merge(self, manifest: Manifest, settings: Settings, warn: Warn) -> Manifest:
        layers = (
            for_present_containers(settings.layers, self.get(manifest)) if settings.is_recorded else settings.layers
        )
        fallback = [Layer("the undo record", {FALLBACK_CONTAINER: settings.container})] if settings.container else []
        return merge_workload(manifest, [*layers, *fallback], warn)

    def main_container(self, settings: Settings, *manifests: Manifest) -> str | None:
        if not any(layer.main_container_patch or "autopilot" in layer.settings for layer in settings.layers):
            return None
        return next(filter(None, (evident_main_container(self.get(each)) for each in manifests)), None)
