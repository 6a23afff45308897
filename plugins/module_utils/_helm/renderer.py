"""Merges the settings into a chart's rendered text."""

from __future__ import annotations

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from .._errors import Warn
from .._layers.settings import Settings
from .._objects.kinds import display_name
from .._objects.reference import Manifest
from .._record.record import SPELLING
from .._report.rows import Action, Row
from .._schema.changes import Change, changes_between
from .._sources.bundle import sources_of, warn_of_unknown
from .._sources.context import Context
from .._sources.coverage import Coverage
from .._sources.registry import is_custom
from .._sources.source import PodSource
from .documents import named, read_crds, read_document, read_secrets, rewritten, split_documents, workloads_in
from .immutable import FindExisting, immutable_ref, left_alone
from .settings import ReleaseSettings

# The mark is a comment, which stays in the release and never reaches the cluster. No schema can forbid a comment.
_MARK = "podspec.core settings: "

# Such a function returns the CRDs that the cluster has for some kinds, each given as KIND.GROUP.
FindCrds = Callable[[list[str]], list[Manifest]]


class Rendering(NamedTuple):
    """A chart's text with the settings merged in, and the CRDs that it took to find the custom resources' pods."""

    text: str
    rows: list[Row]
    crds: list[Manifest]


class _ChartObject(NamedTuple):
    """An object with pods. Its manifest is a part of the parsed document that has this index."""

    document_index: int
    manifest: Manifest
    source: PodSource


def render(
    text: str,
    settings: ReleaseSettings,
    namespace: str,
    warn: Warn,
    find_crds: FindCrds | None = None,
    find_existing: FindExisting | None = None,
) -> Rendering:
    """Merge the settings into a chart's text. Documents that the settings do not change come back byte for byte."""
    texts = split_documents(text)
    documents = list(map(read_document, texts))
    located = [(index, manifest) for index, document in enumerate(documents) for manifest in workloads_in(document)]
    manifests = [manifest for _index, manifest in located]
    crds = _crds_for(manifests, texts, find_crds) if settings.defaults or settings.components else []
    context = Context(None, [*crds, *read_secrets(texts)])
    sources = sources_of(manifests, context)
    objects = [
        _ChartObject(index, manifest, source) for (index, manifest), source in zip(located, sources) if source.has_pods
    ]
    own_settings = settings.for_objects([chart_object.manifest for chart_object in objects], namespace, context, warn)
    immutable_refs = list(filter(None, (immutable_ref(manifest, namespace) for manifest in manifests)))
    existing = find_existing(immutable_refs) if immutable_refs and find_existing else {}

    rows = []
    effects_by_document = defaultdict(list)
    for position, ((index, manifest, source), own) in enumerate(zip(objects, own_settings), start=1):
        merged = source.merge(manifest, own, warn)
        ref = immutable_ref(manifest, namespace)
        # While the settings are those that a Job or Pod was created with, any other change is the chart's own affair.
        if ref and ref in existing and existing[ref].marks != _marks_of(position, source, manifest, merged):
            merged = left_alone(merged, existing[ref].manifest, ref, warn)
        coverage = _coverage(source, manifest, own, warn)
        rows.append(row_between(source, manifest, merged, namespace)._replace(coverage=coverage))
        changes = _pod_changes(source, manifest, merged)
        if changes:
            effects_by_document[index].append(_effect(position, changes))
            manifest.update(merged)
    for index, effects in effects_by_document.items():
        texts[index] = rewritten(texts[index], documents[index], _MARK + _digest(effects))

    if settings.defaults:
        warn_of_unknown(manifests, sources, "Install their CRDs first, and allow these credentials to list CRDs.", warn)
        if not rows:
            warn("The chart has no workload, so helm_defaults changes nothing")
    return Rendering("".join(texts), rows, crds)


def marks_in(text: str) -> list[str]:
    """Return the marks in a rendering. They are equal for the same effect, even if the chart renders random text."""
    return sorted(re.findall(rf"# {re.escape(_MARK)}([0-9a-f]+)", text))


def row_between(source: PodSource, before: Manifest, after: Manifest, namespace: str) -> Row:
    """Return a row with the changes to an object's pods."""
    changes = _pod_changes(source, before, after)
    return Row.of(named(after, namespace), Action.CHANGED if changes else Action.UNCHANGED, changes)


def _coverage(source: PodSource, manifest: Manifest, settings: Settings, warn: Warn) -> Coverage | None:
    """Return which of a custom resource's pods the settings reach, and warn of its operator's caveats."""
    coverage = None if settings.is_empty else source.coverage(manifest, settings, warn)
    if coverage:
        for caveat in source.caveats:
            warn(f"{display_name(manifest)}: {caveat}")
    return coverage


def _marks_of(position: int, source: PodSource, before: Manifest, after: Manifest) -> list[str]:
    """Return the marks that a document would get which holds only this object."""
    changes = _pod_changes(source, before, after)
    return [_digest([_effect(position, changes)])] if changes else []


def _effect(position: int, changes: list[Change]) -> list[Any]:
    """Return what the settings do to an object. It goes by position, since a chart may put random text in a name."""
    return [position, [(change.path, change.after) for change in changes]]


def _digest(effects: list[Any]) -> str:
    return hashlib.sha256(json.dumps(effects, sort_keys=True).encode()).hexdigest()


def _crds_for(manifests: list[Manifest], texts: list[str], find_crds: FindCrds | None) -> list[Manifest]:
    """Return the CRDs of the custom resources, from the chart's templates or else from the cluster."""
    resources = list(filter(is_custom, manifests))
    crds = read_crds(texts, {resource["kind"] for resource in resources})
    context = Context(None, crds)
    missing_kinds = {
        f"{resource['kind']}.{resource['apiVersion'].rpartition('/')[0]}"
        for resource in resources
        if not context.schema(resource)
    }
    return [*crds, *find_crds(sorted(missing_kinds))] if missing_kinds and find_crds else crds


def _pod_changes(source: PodSource, before: Manifest, after: Manifest) -> list[Change]:
    changes = changes_between(source.shape, source.get(before), source.get(after))
    return [change for change in changes if change.path[0] != SPELLING]
