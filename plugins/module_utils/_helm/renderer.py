"""Merges the settings into a chart's rendered text."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from .._errors import Warn
from .._objects.kinds import display_name
from .._objects.reference import Manifest
from .._record.record import SPELLING
from .._report.rows import Action, Row
from .._schema.changes import Change, changes_between
from .._sources.bundle import sources_of, warn_of_unknown
from .._sources.context import Context
from .._sources.registry import is_custom
from .._sources.source import PodSource
from .documents import read_crds, read_document, read_secrets, rewritten, split_documents, workloads_in
from .immutable import FindExisting, immutable_ref, left_alone
from .settings import ReleaseSettings

# A comment stays in the release and never reaches the cluster. Unlike a value, no schema can forbid it.
_MARK = "podspec.core settings: "


# Gives the CRDs that the cluster has for these kinds, each as KIND.GROUP.
FindCrds = Callable[[list[str]], list[Manifest]]


class Rendering(NamedTuple):
    text: str
    rows: list[Row]
    crds: list[Manifest]  # Those that it took to find the custom resources' pods.


def render(
    text: str,
    settings: ReleaseSettings,
    namespace: str,
    warn: Warn,
    find_crds: FindCrds | None = None,
    find_existing: FindExisting | None = None,
) -> Rendering:
    """Documents that the settings do not change come back byte for byte."""
    pieces = split_documents(text)
    documents = [read_document(piece) for piece in pieces]
    found = [(index, each) for index, document in enumerate(documents) for each in workloads_in(document)]
    manifests = [manifest for _index, manifest in found]
    crds = _crds_for(manifests, pieces, find_crds) if settings.defaults or settings.components else []
    context = Context(None, [*crds, *read_secrets(pieces)])
    sources = sources_of(manifests, context)
    with_pods = [(index, manifest, source) for (index, manifest), source in zip(found, sources) if source.has_pods]
    own_settings = settings.for_objects([manifest for _index, manifest, _source in with_pods], namespace, context, warn)
    immutable = [ref for each in manifests if (ref := immutable_ref(each, namespace))]
    existing = find_existing(immutable) if immutable and find_existing else {}
    rows: list[Row] = []
    effects: dict[int, list[Any]] = {}
    for (index, workload, source), own in zip(with_pods, own_settings):
        merged = source.merge(workload, own, warn)
        if (ref := immutable_ref(workload, namespace)) and ref in existing:
            changes = _pod_changes(source, workload, merged)
            # While the settings are those that it was made with, any other change is the chart's own affair.
            if existing[ref].marks != ([_digest([_effect(len(rows) + 1, changes)])] if changes else []):
                merged = left_alone(merged, existing[ref].manifest, ref, warn)
        coverage = None if own.is_empty else source.coverage(workload, own, warn)
        for caveat in source.caveats if coverage else ():
            warn(f"{display_name(workload)}: {caveat}")
        rows.append(row_between(source, workload, merged, namespace)._replace(coverage=coverage))
        if changes := _pod_changes(source, workload, merged):
            effects.setdefault(index, []).append(_effect(len(rows), changes))
            workload.update(merged)
    for index, effect in effects.items():
        pieces[index] = rewritten(pieces[index], documents[index], _MARK + _digest(effect))
    if settings.defaults:
        warn_of_unknown(manifests, sources, "Install their CRDs first, and allow these credentials to list CRDs.", warn)
        if not rows:
            warn("The chart has no workload, so helm_defaults changes nothing")
    return Rendering("".join(pieces), rows, crds)


def _effect(place: int, changes: list[Change]) -> list[Any]:
    """By place, since a chart may put the revision or random text in a name."""
    return [place, [(change.path, change.after) for change in changes]]


def _digest(effects: list[Any]) -> str:
    return hashlib.sha256(json.dumps(effects, sort_keys=True).encode()).hexdigest()


def _crds_for(manifests: list[Manifest], pieces: list[str], find_crds: FindCrds | None) -> list[Manifest]:
    """From the chart's templates, and else from the cluster."""
    custom = [each for each in manifests if is_custom(each)]
    crds = read_crds(pieces, {each["kind"] for each in custom})
    context = Context(None, crds)
    kinds = {f"{each['kind']}.{each['apiVersion'].rpartition('/')[0]}" for each in custom if not context.schema(each)}
    return [*crds, *(find_crds(sorted(kinds)) if kinds and find_crds else ())]


def marks_in(text: str) -> list[str]:
    """Equal for two renderings in which the settings had the same effect, even if the chart rolls dice."""
    return sorted(re.findall(rf"# {re.escape(_MARK)}([0-9a-f]+)", text))


def row_between(source: PodSource, before: Manifest, after: Manifest, namespace: str) -> Row:
    changes, metadata = _pod_changes(source, before, after), after.get("metadata") or {}
    names = {
        "name": metadata.get("name") or metadata.get("generateName"),
        "namespace": metadata.get("namespace") or namespace,
    }
    return Row.of({**after, "metadata": names}, Action.CHANGED if changes else Action.UNCHANGED, changes)


def _pod_changes(source: PodSource, before: Manifest, after: Manifest) -> list[Change]:
    changes = changes_between(source.shape, source.get(before), source.get(after))
    return [change for change in changes if change.path[0] != SPELLING]
