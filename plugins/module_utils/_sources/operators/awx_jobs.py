"""AWX's job pod, and the override that yields an intended one under AWX's own merge."""

from __future__ import annotations

import ast
import json
from collections.abc import Sequence
from typing import Any

from ..._errors import PodspecError, Warn
from ..._layers.directives import REPLACE
from ..._layers.layers import Layer
from ..._layers.where import Where
from ..._merge.containers import containers_of
from ..._merge.stack import History, apply_layers
from ..._objects.kinds import dig
from ..._schema.changes import Path
from ..._schema.shapes import PREFERRED, TEMPLATE, Shape
from ..._wording import type_name
from ..custom.braces import source_of
from ..custom.forms import Form, read_text
from ..custom.layout import Pod
from ..custom.paths import overlaid, with_value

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
_SOFT_ANTI_AFFINITY = ("affinity", "podAntiAffinity", PREFERRED)


class Override(Form):
    """The job pod as an entry of extra_settings, whose value is Python source. The field's path is its name."""

    def place(self, path: Path) -> str:
        return f"spec.extra_settings[{path[0]}]"

    def raw(self, spec: dict[str, Any], path: Path) -> Any:
        settings, place = _setting(spec, path)
        return settings[place].get("value") if place < len(settings) else None

    def with_raw(self, spec: dict[str, Any], path: Path, raw: Any) -> dict[str, Any]:
        settings, place = _setting(spec, path)
        own = [] if raw is None else [{"setting": path[0], "value": raw}]
        return with_value(spec, ("extra_settings",), [*settings[:place], *own, *settings[place + 1 :]] or None)

    def read(self, shape: Shape, raw: Any) -> Any:
        return overlaid(DEFAULT_POD, _read_override(raw) or {})

    def write(self, shape: Shape, value: Any, former: Any) -> Any:
        """A one-line Python string that holds JSON."""
        override = {} if value == DEFAULT_POD else smallest_override(value, _read_override(former))
        return source_of(override, lambda each: repr(json.dumps(each)), former, _read_override)

    def can_restore(self, raw: Any) -> bool:
        """Without a setting, AWX would keep the override that it has stored."""
        return _read_override(raw) is not None


def pod_spec_override(layers: Sequence[Layer], warn: Warn) -> Pod:
    return smallest_override(merge_job_pod(DEFAULT_POD, layers, warn)[-1][1])


def smallest_override(pod: Pod, stated: Pod | None = None) -> Pod:
    """Leaves out what AWX's default pod has anyway, unless an earlier override `stated` it."""
    default, kept = DEFAULT_POD["spec"], dig(stated, "spec") or {}
    spec = {key: value for key, value in pod["spec"].items() if key in kept or value != default.get(key)}
    return _with(pod, ("spec",), spec or None)


def merge_job_pod(pod: Pod, layers: Sequence[Layer], warn: Warn) -> History:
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
    return [*history[:-1], (history[-1][0], _with(merged, ("spec", "containers"), [worker, *others]))]


def _setting(spec: dict[str, Any], path: Path) -> tuple[list[Any], int]:
    """extra_settings, and the place of the setting in it. Of duplicates, Python keeps the last."""
    settings = spec.get("extra_settings") or []
    places = [place for place, each in enumerate(settings) if str(dig(each, "setting")).strip() == path[0]]
    return settings, places[-1] if places else len(settings)


def _read_override(value: Any) -> dict[str, Any] | None:
    """The job pod override in a value of extra_settings. None for an empty text, which AWX takes for "no setting"."""
    if isinstance(value, str):
        try:
            # The source stands in a YAML block, whose indentation further lines must carry.
            value = ast.literal_eval(value.strip().replace("\n    ", "\n") or "None")
        except (ValueError, TypeError, SyntaxError, RecursionError):
            raise PodspecError("the value is not a quoted Python string") from None
    if isinstance(value, str):
        return (read_text(TEMPLATE, value) or {}) if value else None
    if value is not None and not isinstance(value, dict):
        raise PodspecError(f"the value is {type_name(value)}, not a pod")
    return value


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
            warn(Where(_last_to_change(history, path), label).message(f"left out, because {reason}"))
            result = _with(result, path, before)
    return result


def _last_to_change(history: History, path: tuple[str, ...]) -> str:
    steps = zip(history, history[1:])
    return [name for (_name, before), (name, after) in steps if dig(before, *path) != dig(after, *path)][-1]


def _clears_soft_anti_affinity(layer: Layer) -> bool:
    rules = (dig(patch, "spec", *_SOFT_ANTI_AFFINITY[:-1]) or {} for patch in layer.pod_patches)
    return any(each.get(_SOFT_ANTI_AFFINITY[-1], True) in (None, [], [REPLACE]) for each in rules)


def _with(mapping: dict[str, Any], path: tuple[str, ...], value: Any) -> dict[str, Any]:
    """A copy with this value at the path. None removes it, along with the mappings that held nothing else."""
    key = path[0]
    if path[1:]:
        value = _with(mapping.get(key) or {}, path[1:], value) or None
    return {name: item for name, item in {**mapping, key: value}.items() if item is not None}
