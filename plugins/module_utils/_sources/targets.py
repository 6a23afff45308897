"""`merge` and `explain` on any target: a pod spec, a template, a workload, a custom resource or a list of manifests."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from .._cluster.crds import is_crd
from .._errors import PodspecError, Warn
from .._layers.layers import Layer
from .._layers.settings import Settings
from .._layers.where import Where
from .._merge.stack import TARGET, History, apply_layers, workload_history
from .._objects.kinds import KINDS, dig, display_name, is_workload
from .._objects.manifests import read_manifests
from .._objects.reference import Manifest
from .._record.record import SPELLING
from .._schema.changes import changes_between, path_text, paths_overlap
from .._schema.shapes import TEMPLATE
from .._wording import abridged
from .bundle import sources_of, warn_of_unknown
from .context import Context
from .registry import is_custom
from .source import PodSource


def merge_target(target: Any, settings: Settings, warn: Warn, crds: Any = None) -> Any:
    merged = [
        source.merge(document, settings, warn) if "kind" in document else _merged(document, settings.layers, warn)
        for document, source in _documents(target, settings, crds, warn)
    ]
    if isinstance(target, dict) and "kind" in target and "items" in target:
        return {**target, "items": merged}
    return merged if isinstance(target, list) or len(merged) != 1 else merged[0]


def explain_target(target: Any, settings: Settings, warn: Warn, crds: Any = None) -> list[dict[str, Any]]:
    return [
        row
        for document, source in _documents(target, settings, crds, warn)
        for row in (
            _explained_parts(document, source, settings, warn)
            if source.has_pods and is_custom(document)
            else _explained(document, settings.layers, warn)
        )
    ]


def _documents(target: Any, settings: Settings, crds: Any, warn: Warn) -> list[tuple[Manifest, PodSource]]:
    """Each with its source. A filter has no rows, so what it passes over is a warning."""
    if target is None:
        raise PodspecError(f"{TARGET} is null; give a pod spec, a workload or a list of manifests")
    documents = [target] if target == {} else read_manifests(target, TARGET, warn)
    definitions = read_manifests(crds, "crds", warn)
    if others := [display_name(each) for each in definitions if not is_crd(each)]:
        raise PodspecError(f"crds: expected CustomResourceDefinitions, got {abridged(others)}")
    sources = sources_of(documents, Context(None, [*documents, *definitions]))
    custom = [pair for pair in zip(documents, sources) if pair[1].has_pods and is_custom(pair[0])]
    if settings.parts and not custom:
        raise PodspecError(f"parts: {TARGET} holds no custom resource whose parts are known; give its CRD in crds=")
    for document, source in custom if not settings.is_empty else ():
        coverage = source.coverage(document, settings, warn)
        for message in (*source.caveats, *(coverage.gaps if coverage else ())):
            warn(f"{display_name(document)}: {message}")
    if len(documents) == 1 and not isinstance(target, list) and "kind" in documents[0] and not sources[0].has_pods:
        mend = "; give its CRD in crds=" if sources[0].is_unknown else ""
        warn(
            f"{display_name(documents[0])} holds no pod that this collection knows, so the layers change nothing{mend}"
        )
    elif not settings.is_empty:
        warn_of_unknown(documents, sources, "Give their CRDs in crds=.", warn)
    return list(zip(documents, sources))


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


def _merged(document: dict[str, Any], layers: Sequence[Layer], warn: Warn) -> dict[str, Any]:
    template = _history(document, layers, warn)[-1][1]
    return template["spec"] if _is_bare_spec(document) else template


def _explained_parts(document: Manifest, source: Any, settings: Settings, warn: Warn) -> Iterator[dict[str, Any]]:
    before, after = source.get(document), source.get(source.merge(document, settings, warn))
    layer_at = source.layer_at(document, settings)
    for path, former, value in (
        each for each in changes_between(source.shape, before, after) if not each.is_bookkeeping
    ):
        if path[0] != SPELLING:
            row = {"path": path_text(path), "value": value, "former": former, "layer": layer_at(path)}
            yield {"workload": display_name(document), **row}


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
                "layer": [name for name, paths in steps if any(paths_overlap(change.path, path) for path in paths)][-1],
            }
