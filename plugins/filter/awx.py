"""The filter for AWX's job pods. awx_pod_spec.yml documents it."""

from __future__ import annotations

from typing import Any

from ..module_utils._layers.layers import read_numbered_layers
from ..module_utils._sources.operators.awx_jobs import pod_spec_override
from ..plugin_utils._filters import plain_filter, warn


def awx_pod_spec(*layers: Any) -> dict[str, Any]:
    """Return AWX's `pod_spec_override` for job pods with these layers."""
    return pod_spec_override(read_numbered_layers(layers, warn), warn)


class FilterModule:
    """The class through which Ansible finds the filters in this file."""

    def filters(self) -> dict[str, Any]:
        """Return the filters by name."""
        return {"awx_pod_spec": plain_filter(awx_pod_spec)}
