"""AWX's job pod, and the override that yields an intended job pod under AWX's own merge."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._errors import Warn
from ..._layers.directives import REPLACE
from ..._layers.layers import Layer
from ..._layers.where import Where
from ..._merge.containers import containers_of
from ..._merge.stack import History, apply_layers
from ..._objects.kinds import dig
from ..._schema.shapes import PREFERRED
from ..custom.layout import Pod

_Keys = tuple[str, ...]

WORKER = "worker"
# AWX's default job pod, without the namespace, the image and the args, which only AWX knows.
DEFAULT_POD: Pod = {
    "spec": {
        "serviceAccountName": "default",
        "automountServiceAccountToken": False,
        "containers": [{"name": WORKER, "resources": {"requests": {"cpu": "250m", "memory": "100Mi"}}}],
    }
}
# AWX overwrites these fields after its merge. The values are the reasons that a warning gives.
_OVERWRITTEN_IN_POD: dict[_Keys, str] = {
    ("metadata", "name"): "AWX names each job's pod",
    ("metadata", "labels", "ansible-awx"): "AWX sets this label",
    ("metadata", "labels", "ansible-awx-job-id"): "AWX sets this label",
    ("spec", "restartPolicy"): "AWX always uses Never",
}
_OVERWRITTEN_IN_WORKER: dict[_Keys, str] = {
    ("image",): "AWX overwrites it with the image of the job's execution environment",
    ("args",): "AWX overwrites them with its ansible-runner command line",
}
_ANTI_AFFINITY = ("spec", "affinity", "podAntiAffinity")


def pod_spec_override(layers: Sequence[Layer], warn: Warn) -> Pod:
    """Return the smallest override that gives AWX's default job pod these layers."""
    return smallest_override(merge_job_pod(DEFAULT_POD, layers, warn)[-1][1])


def smallest_override(pod: Pod, earlier_override: Pod | None = None) -> Pod:
    """Return the pod without the fields that AWX's default pod has anyway, unless the earlier override stated them."""
    default_spec, earlier_spec = DEFAULT_POD["spec"], dig(earlier_override, "spec") or {}
    spec = {key: value for key, value in pod["spec"].items() if key in earlier_spec or value != default_spec.get(key)}
    return _with_value(pod, ("spec",), spec or None)


def merge_job_pod(pod: Pod, layers: Sequence[Layer], warn: Warn) -> History:
    """Merge layers into a job pod, and return the pod after each layer. The last pod is one that AWX can run."""
    _check_has_worker([("the override that AWX has now", pod)])
    history = apply_layers(pod, [Layer("AWX", {"container": WORKER}), *layers], warn)
    _check_has_worker(history)
    worker_history = [(layer, _find_worker(merged_pod)) for layer, merged_pod in history]
    worker = _without_overwritten(worker_history, _OVERWRITTEN_IN_WORKER, f"containers[{WORKER}].", warn)
    merged = _without_overwritten(history, _OVERWRITTEN_IN_POD, "", warn)
    for key in DEFAULT_POD["spec"]:
        if key not in merged["spec"]:
            where = Where(_last_layer_to_change(history, ("spec", key)), key)
            raise where.error("an override cannot remove a field of AWX's default pod; give it another value")
    # Newer AWX versions prefer to spread job pods over nodes, and only an empty list turns that off.
    if not dig(merged, *_ANTI_AFFINITY, PREFERRED) and any(map(_clears_preferred_anti_affinity, layers)):
        merged = _with_value(merged, (*_ANTI_AFFINITY, PREFERRED), [])
    # AWX takes the first container for the worker, and receptor takes the container of that name.
    sidecars = [container for container in merged["spec"]["containers"] if container["name"] != WORKER]
    merged = _with_value(merged, ("spec", "containers"), [worker, *sidecars])
    return [*history[:-1], (history[-1][0], merged)]


def _find_worker(pod: Pod) -> dict[str, Any]:
    return next((container for container in containers_of(pod, "containers") if container["name"] == WORKER), {})


def _check_has_worker(history: History) -> None:
    if not _find_worker(history[-1][1]):
        layer = next(layer for layer, pod in history if not _find_worker(pod))
        raise Where(layer, "containers").error(f"AWX runs jobs in the container named {WORKER}; keep one of that name")


def _without_overwritten(history: History, reasons: dict[_Keys, str], prefix: str, warn: Warn) -> dict[str, Any]:
    """Return the last value of a history without the layers' changes to fields that AWX overwrites.

    Each such change draws a warning, in which `prefix` leads the field's path.
    """
    original, result = history[0][1], history[-1][1]
    for keys, reason in reasons.items():
        if dig(original, *keys) != dig(result, *keys):
            where = Where(_last_layer_to_change(history, keys), prefix + ".".join(keys))
            warn(where.message(f"left out, because {reason}"))
            result = _with_value(result, keys, dig(original, *keys))
    return result


def _last_layer_to_change(history: History, keys: _Keys) -> str:
    steps = zip(history, history[1:])
    return [layer for (_earlier_layer, before), (layer, after) in steps if dig(before, *keys) != dig(after, *keys)][-1]


def _clears_preferred_anti_affinity(layer: Layer) -> bool:
    for patch in layer.pod_patches:
        anti_affinity = dig(patch, *_ANTI_AFFINITY) or {}
        if PREFERRED in anti_affinity and anti_affinity[PREFERRED] in (None, [], [REPLACE]):
            return True
    return False


def _with_value(mapping: dict[str, Any], keys: _Keys, value: Any) -> dict[str, Any]:
    """Return a copy with this value under the keys. None removes the value, and the mappings that held nothing else."""
    if len(keys) > 1:
        value = _with_value(mapping.get(keys[0]) or {}, keys[1:], value) or None
    return {key: item for key, item in {**mapping, keys[0]: value}.items() if item is not None}
