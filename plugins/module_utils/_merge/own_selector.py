"""Fills in `label_selector: $own`, which stands for the workload's own selector."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._layers.directives import OWN
from .._layers.layers import Layer
from .._layers.where import Where

_KEYS_WITH_SELECTORS = ("affinity", "topologySpreadConstraints", "spec")


def with_own_selector(layers: Sequence[Layer], selector: dict[str, Any] | None, labels: Any = None) -> list[Layer]:
    """Return the layers with the selector in place of `$own`. Without one, as in a CronJob, the pods' labels serve."""
    if not selector and labels:
        selector = {"matchLabels": dict(labels)}
    filled_layers = []
    for layer in layers:
        settings = {
            key: _with_selector(value, selector, layer.name) if key in _KEYS_WITH_SELECTORS else value
            for key, value in layer.settings.items()
        }
        filled_layers.append(Layer(layer.name, settings))
    return filled_layers


def _with_selector(value: Any, selector: dict[str, Any] | None, layer_name: str) -> Any:
    if isinstance(value, list):
        return [_with_selector(item, selector, layer_name) for item in value]
    if not isinstance(value, dict):
        return value
    filled = {key: _with_selector(item, selector, layer_name) for key, item in value.items()}
    if value.get("labelSelector") == OWN:
        if not selector:
            problem = f"{OWN} needs a selector or labels, and none are known for these pods; write the selector out"
            raise Where(layer_name, "label_selector").error(problem)
        filled["labelSelector"] = selector
    return filled
