"""The filter for AWX's job pods. Its docs are in awx_pod_spec.yml."""

from __future__ import annotations

from typing import Any

from ..module_utils._layers.layers import read_numbered_layers
from ..module_utils._sources.operators.awx_jobs import pod_spec_override
from ..plugin_utils._filters import plain_filter, warn


def awx_pod_spec(*layers: Any) -> dict[str, Any]:
    return pod_spec_override(read_numbered_layers(layers, warn), warn)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"awx_pod_spec": plain_filter(awx_pod_spec)}
