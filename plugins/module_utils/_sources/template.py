"""The built-in workloads, which keep one pod template at a path that their kind tells."""

from __future__ import annotations

from typing import Any

from .._errors import Warn
from .._merge.stack import merge_workload
from .._objects.kinds import pod_template, with_pod_template
from .._objects.reference import Manifest
from .._schema.shapes import TEMPLATE
from .source import PodSource, Settings


class PodTemplate(PodSource):
    shape = TEMPLATE

    def get(self, manifest: Manifest) -> Any:
        return pod_template(manifest)

    def put(self, manifest: Manifest, view: Any) -> Manifest:
        return with_pod_template(manifest, view)

    def merge(self, manifest: Manifest, settings: Settings, warn: Warn) -> Manifest:
        return merge_workload(manifest, settings.layers, warn)
