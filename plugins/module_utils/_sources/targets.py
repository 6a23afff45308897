"""`merge` and `explain` on any target: a pod spec, a template, a workload or a list of manifests."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from .._errors import PodspecError, Warn
from .._layers.layers import Layer
from .._layers.where import Where
from .._merge.stack import TARGET, History, apply_layers, workload_history
from .._objects.kinds import KINDS, dig, display_name, is_workload, with_pod_template
from .._objects.manifests import read_manifests
from .._schema.changes import Path, changes_between, path_text
from .._schema.shapes import TEMPLATE


def merge_target(target: Any, layers: Sequence[Layer], warn: Warn) -> Any:
    documents = _documents(target, warn)
    merged = [_rebuilt(document, _history(document, layers, warn)) for document in documents]
    if isinstance(target, dict) and "kind" in target and "items" in target:
        return {**target, "items": merged}
    return merged if isinstance(target, list) or len(merged) != 1 else merged[0]


def explain_target(target: Any, layers: Sequence[Layer], warn: Warn) -> list[dict[str, Any]]:
    return [row for document in _documents(target, warn) for row in _explained(document, layers, warn)]


def _documents(target: Any, warn: Warn) -> list[dict[str, Any]]:
    if target is None:
        raise PodspecError(f"{TARGET} is null; give a pod spec, a workload or a list of manifests")
    documents = [target] if target == {} else read_manifests(target, TARGET)
    if len(documents) == 1 and not isinstance(target, list) and _is_other_kind(documents[0]):
        warn(f"{display_name(documents[0])} holds no pod that this collection knows, so the layers change nothing")
    return documents


def _is_other_kind(document: dict[str, Any]) -> bool:
    return "kind" in document and not is_workload(document)


def _is_bare_spec(document: dict[str, Any]) -> bool:
    return not document.keys() & {"kind", "metadata", "spec"}


def _history(document: dict[str, Any], layers: Sequence[Layer], warn: Warn) -> History:
    if "kind" in document:
        return workload_history(document, layers, warn) if is_workload(document) else [(TARGET, document)]
    if any(dig(document, *path) for path in (("template",), ("spec", "template"), ("spec", "jobTemplate"))):
        raise PodspecError(f"{TARGET} is part of a workload; give its pod template, or all of it with its kind")
    if not _is_bare_spec(document):
        return apply_layers(document, layers, warn)
    history = apply_layers({"spec": document}, layers, warn)
    for name, template in history:
        if template.get("metadata"):
            raise Where(name, next(iter(template["metadata"]))).error(
                "the target is a bare pod spec, which has no metadata; merge into the pod template, "
                "or pass ignore=['labels', 'annotations']"
            )
    return history


def _rebuilt(document: dict[str, Any], history: History) -> dict[str, Any]:
    template = history[-1][1]
    if is_workload(document):
        return with_pod_template(document, template)
    return template["spec"] if _is_bare_spec(document) else template


def _explained(document: dict[str, Any], layers: Sequence[Layer], warn: Warn) -> Iterator[dict[str, Any]]:
    history = _history(document, layers, warn)
    steps = [
        (name, [change.path for change in changes_between(TEMPLATE, before, after) if not change.is_bookkeeping])
        for (_earlier, before), (name, after) in zip(history, history[1:])
    ]
    prefix = KINDS[document["kind"]].template_path if is_workload(document) else ()
    for change in changes_between(TEMPLATE, history[0][1], history[-1][1]):
        if not change.is_bookkeeping:
            yield {
                **({"workload": display_name(document)} if is_workload(document) else {}),
                "path": path_text(change.path[1:] if _is_bare_spec(document) else (*prefix, *change.path)),
                "value": change.after,
                "former": change.before,
                "layer": [name for name, paths in steps if any(_overlap(change.path, path) for path in paths)][-1],
            }


def _overlap(first: Path, second: Path) -> bool:
    return all(a == b for a, b in zip(first, second))
