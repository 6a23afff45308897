"""`merge` and `explain` on any target: a pod spec, a template, a workload, a custom resource or a list of manifests."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from .._cluster.crds import is_crd
from .._errors import PodspecError, Warn
from .._layers.layers import Layer
from .._layers.settings import Settings
from .._layers.where import Where
from .._merge.amounts import arithmetic_of
from .._merge.stack import TARGET, History, apply_layers, workload_history
from .._objects.kinds import KINDS, dig, display_name, is_workload
from .._objects.manifests import read_manifests
from .._objects.reference import Manifest
from .._record.record import SPELLING
from .._schema.changes import Change, Path, changes_between, path_text, paths_overlap
from .._schema.shapes import TEMPLATE, Shape
from .._wording import abridged
from .bundle import sources_of, warn_of_unknown
from .context import Context
from .registry import is_custom
from .source import PodSource

# A document without a kind that has one of these paths is a piece of a workload, and neither a template nor a pod spec.
_WORKLOAD_PATHS = (("template",), ("spec", "template"), ("spec", "jobTemplate"))


def merge_target(target: Any, settings: Settings, warn: Warn, crds: Any = None) -> Any:
    """Return the target with the settings merged in. A list stays a list, and one document stays one document."""
    merged = []
    for document, source in _read_target(target, settings, crds, warn):
        if "kind" in document:
            merged.append(source.merge(document, settings, warn))
        else:
            template = _history(document, settings.layers, warn)[-1][1]
            merged.append(template["spec"] if _is_bare_spec(document) else template)
    if isinstance(target, dict) and "kind" in target and "items" in target:
        return {**target, "items": merged}
    return merged if isinstance(target, list) or len(merged) != 1 else merged[0]


def explain_target(target: Any, settings: Settings, warn: Warn, crds: Any = None) -> list[dict[str, Any]]:
    """Return a row for each value that the settings change in the target, with the layer that had the last word."""
    rows: list[dict[str, Any]] = []
    for document, source in _read_target(target, settings, crds, warn):
        if _has_parts(document, source):
            rows += _explain_resource(document, source, settings, warn)
        else:
            rows += _explain_pod(document, settings.layers, warn)
    return rows


def _read_target(target: Any, settings: Settings, crds: Any, warn: Warn) -> list[tuple[Manifest, PodSource]]:
    """Return the target's documents, each with its pod source."""
    if target is None:
        raise PodspecError(f"{TARGET} is null; give a pod spec, a workload or a list of manifests")
    documents = [target] if target == {} else read_manifests(target, TARGET, warn)
    definitions = read_manifests(crds, "crds", warn)
    if other_kinds := [display_name(manifest) for manifest in definitions if not is_crd(manifest)]:
        raise PodspecError(f"crds: expected CustomResourceDefinitions, got {abridged(other_kinds)}")
    sources = sources_of(documents, Context(None, [*documents, *definitions]))
    resources = [(document, source) for document, source in zip(documents, sources) if _has_parts(document, source)]
    if settings.parts and not resources:
        raise PodspecError(f"parts: {TARGET} holds no custom resource whose parts are known; give its CRD in crds=")
    # A filter prints no table, so everything that the settings do not reach must be a warning.
    if not settings.is_empty:
        for resource, source in resources:
            _warn_of_gaps(resource, source, settings, warn)
    is_one_manifest = len(documents) == 1 and not isinstance(target, list) and "kind" in documents[0]
    if is_one_manifest and not sources[0].has_pods:
        fix = "; give its CRD in crds=" if sources[0].is_unknown else ""
        warn(f"{display_name(documents[0])} holds no pod that this collection knows, so the layers change nothing{fix}")
    elif not settings.is_empty:
        warn_of_unknown(documents, sources, "Give their CRDs in crds=.", warn)
    return list(zip(documents, sources))


def _has_parts(document: Manifest, source: PodSource) -> bool:
    return source.has_pods and is_custom(document)


def _warn_of_gaps(resource: Manifest, source: PodSource, settings: Settings, warn: Warn) -> None:
    coverage = source.coverage(resource, settings, warn)
    gaps = coverage.gaps if coverage else []
    for message in (*source.caveats, *gaps):
        warn(f"{display_name(resource)}: {message}")


def _is_bare_spec(document: dict[str, Any]) -> bool:
    """Tell whether the document is a pod spec with no template or manifest around it."""
    return not document.keys() & {"kind", "metadata", "spec"}


def _history(document: dict[str, Any], layers: Sequence[Layer], warn: Warn) -> History:
    """Return the document's pod template as it is at first and after each layer."""
    if "kind" in document:
        return workload_history(document, layers, warn) if is_workload(document) else [(TARGET, document)]
    if any(dig(document, *path) for path in _WORKLOAD_PATHS):
        raise PodspecError(f"{TARGET} is part of a workload; give its pod template, or all of it with its kind")
    if not _is_bare_spec(document):
        return apply_layers(document, layers, warn)
    history = apply_layers({"spec": document}, layers, warn)
    for layer, template in history:
        if template.get("metadata"):
            raise Where(layer, next(iter(template["metadata"]))).error(
                "the target is a bare pod spec, which has no metadata; merge into the pod template, "
                "or pass ignore=['labels', 'annotations']"
            )
    return history


def _explain_resource(resource: Manifest, source: Any, settings: Settings, warn: Warn) -> Iterator[dict[str, Any]]:
    """Yield the rows of a custom resource. `source` is a CustomResource, which is imported only when one is met."""
    before, after = source.get(resource), source.get(source.merge(resource, settings, warn))
    origin_of = source.origin_of(resource, settings)
    for change in _value_changes(source.shape, before, after):
        if change.path[0] != SPELLING:
            yield {"workload": display_name(resource), **_row(change.path, change, *origin_of(change.path))}


def _explain_pod(document: dict[str, Any], layers: Sequence[Layer], warn: Warn) -> Iterator[dict[str, Any]]:
    """Yield the rows of a workload, a pod template or a pod spec."""
    history = _history(document, layers, warn)
    edits = [
        (change.path, (layer, arithmetic_of(change.after)))
        for (_earlier_layer, before), (layer, after) in zip(history, history[1:])
        for change in _value_changes(TEMPLATE, before, after)
    ]
    for change in _value_changes(TEMPLATE, history[0][1], history[-1][1]):
        origin = _last_origin(change.path, edits)
        if is_workload(document):
            path = (*KINDS[document["kind"]].template_path, *change.path)
            yield {"workload": display_name(document), **_row(path, change, *origin)}
        else:
            yield _row(change.path[1:] if _is_bare_spec(document) else change.path, change, *origin)


def _last_origin(path: Path, edits: Sequence[tuple[Path, tuple[str, str]]]) -> tuple[str, str]:
    """Return the layer and the arithmetic of the last edit that touched this path."""
    return next(origin for edited_path, origin in reversed(edits) if paths_overlap(path, edited_path))


def _value_changes(shape: Shape, before: Any, after: Any) -> list[Change]:
    return [change for change in changes_between(shape, before, after) if not change.is_bookkeeping]


def _row(path: Path, change: Change, layer: str, arithmetic: str) -> dict[str, Any]:
    row = {"path": path_text(path), "value": change.after, "former": change.before, "layer": layer}
    return {**row, "arithmetic": arithmetic} if arithmetic else row
