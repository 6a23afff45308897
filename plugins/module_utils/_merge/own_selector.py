"""`label_selector: $own`, which stands for the workload's own selector."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._layers.directives import OWN
from .._layers.layers import Layer
from .._layers.where import Where

_KEYS = ("affinity", "topologySpreadConstraints", "spec")


def with_own_selector(layers: Sequence[Layer], selector: dict[str, Any] | None, labels: Any = None) -> list[Layer]:
    """Where there is no selector, as in a CronJob, the pods' labels stand for it."""
    own = selector or (labels and {"matchLabels": dict(labels)})

    def resolved(value: Any, layer: Layer) -> Any:
        if isinstance(value, list):
            return [resolved(item, layer) for item in value]
        if not isinstance(value, dict):
            return value
        if value.get("labelSelector") == OWN and not own:
            problem = f"{OWN} needs a selector or labels, and none is known of these pods; write the selector out"
            raise Where(layer.name, "label_selector").error(problem)
        return {
            key: own if (key, item) == ("labelSelector", OWN) else resolved(item, layer) for key, item in value.items()
        }

    return [
        Layer(
            layer.name, {key: resolved(item, layer) if key in _KEYS else item for key, item in layer.settings.items()}
        )
        for layer in layers
    ]
