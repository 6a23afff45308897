"""AWX's job pod, and the override that yields an intended one under AWX's own merge."""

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

Pod = dict[str, Any]

WORKER = "worker"
# Without the namespace, image and args, which only AWX knows.
DEFAULT_POD: Pod = {
    "spec": {
        "serviceAccountName": "default",
        "automountServiceAccountToken": False,
        "containers": [{"name": WORKER, "resources": {"requests": {"cpu": "250m", "memory": "100Mi"}}}],
    }
}
_FORCED_IN_POD = {
    ("metadata", "name"): "AWX names each job's pod",
    ("metadata", "labels", "ansible-awx"): "AWX sets this label",
    ("metadata", "labels", "ansible-awx-job-id"): "AWX sets this label",
    ("spec", "restartPolicy"): "AWX always uses Never",
}
_FORCED_IN_WORKER = {
    ("image",): "AWX overwrites it with the image of the job's execution environment",
    ("args",): "AWX overwrites them with its ansible-runner command line",
}
_SOFT_ANTI_AFFINITY = ("affinity", "podAntiAffinity", "preferredDuringSchedulingIgnoredDuringExecution")


def pod_spec_override(layers: Sequence[Layer], warn: Warn) -> Pod:
    return smallest_override(merge_job_pod(DEFAULT_POD, layers, warn))


def job_pod(override: Pod) -> Pod:
    """What AWX makes of an override."""
    return _overlaid(DEFAULT_POD, override)


def smallest_override(pod: Pod, stated: Pod | None = None) -> Pod:
    """Leaves out what AWX's default pod has anyway, unless an earlier override `stated` it."""
    default, kept = DEFAULT_POD["spec"], dig(stated, "spec") or {}
    spec = {key: value for key, value in pod["spec"].items() if key in kept or value != default.get(key)}
    return _with(pod, ("spec",), spec or None)


def merge_job_pod(pod: Pod, layers: Sequence[Layer], warn: Warn) -> Pod:
    _worker([("the override that AWX has now", pod)])
    history = apply_layers(pod, [Layer("AWX", {"container": WORKER}), *layers], warn)
    worker = _unforced(
        [(name, _find_worker(each)) for name, each in history], _FORCED_IN_WORKER, warn, _worker(history)
    )
    merged = _unforced(history, _FORCED_IN_POD, warn, history[-1][1])
    for key in DEFAULT_POD["spec"]:
        if key not in merged["spec"]:
            where = Where(_last_to_change(history, ("spec", key)), key)
            raise where.error("an override cannot remove a field of AWX's default pod; give it another value")
    # Newer releases spread job pods by default, and only an empty list turns that off.
    if not dig(merged, "spec", *_SOFT_ANTI_AFFINITY) and any(map(_clears_soft_anti_affinity, layers)):
        merged = _with(merged, ("spec", *_SOFT_ANTI_AFFINITY), [])
    # AWX finds its container by position, and receptor by name.
    others = [each for each in merged["spec"]["containers"] if each["name"] != WORKER]
    return _with(merged, ("spec", "containers"), [worker, *others])


def _overlaid(default: Any, override: Any) -> Any:
    """Mappings merge, null keeps the default, and anything else replaces it: lists too."""
    if not isinstance(override, dict):
        return override
    default = default if isinstance(default, dict) else {}
    return {**default, **{key: _overlaid(default.get(key), new) for key, new in override.items() if new is not None}}


def _find_worker(pod: Pod) -> dict[str, Any]:
    return next((each for each in containers_of(pod, "containers") if each["name"] == WORKER), {})


def _worker(history: History) -> dict[str, Any]:
    if worker := _find_worker(history[-1][1]):
        return worker
    culprit = next(name for name, pod in history if not _find_worker(pod))
    raise Where(culprit, "containers").error(f"AWX runs jobs in the container named {WORKER}; keep one of that name")


def _unforced(history: History, forced: dict[Any, str], warn: Warn, result: dict[str, Any]) -> dict[str, Any]:
    """`result` without the layers' changes to fields that AWX overwrites."""
    for path, reason in forced.items():
        before, after = dig(history[0][1], *path), dig(result, *path)
        if before != after:
            label = ".".join(path) if len(path) > 1 else f"containers[{WORKER}].{path[0]}"
            warn(Where(_last_to_change(history, path), label).says(f"left out, because {reason}"))
            result = _with(result, path, before)
    return result


def _last_to_change(history: History, path: tuple[str, ...]) -> str:
    steps = zip(history, history[1:])
    return [name for (_earlier, before), (name, after) in steps if dig(before, *path) != dig(after, *path)][-1]


def _clears_soft_anti_affinity(layer: Layer) -> bool:
    rules = (dig(patch, "spec", *_SOFT_ANTI_AFFINITY[:-1]) or {} for patch in layer.pod_patches)
    return any(each.get(_SOFT_ANTI_AFFINITY[-1], True) in (None, [], [REPLACE]) for each in rules)


def _with(mapping: dict[str, Any], path: tuple[str, ...], value: Any) -> dict[str, Any]:
    """A copy with this value at the path. None removes it, along with the mappings that held nothing else."""
    key = path[0]
    if path[1:]:
        value = _with(mapping.get(key) or {}, path[1:], value) or None
    return {name: item for name, item in {**mapping, key: value}.items() if item is not None}
