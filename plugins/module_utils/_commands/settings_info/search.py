"""Finds the objects that have an undo record. Every kind is searched, because a definition may be of any kind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..._cluster.concurrency import at_once
from ..._cluster.errors import ApiError
from ..._cluster.kinds import ServedKind
from ..._cluster.reader import ClusterReader
from ..._cluster.views import View
from ..._errors import PodspecError, Warn
from ..._objects.reference import Manifest
from ..._record.annotation import record_text
from ..._selection.namespaces import SearchedNamespaces
from ..._selection.prune import NEVER_OURS
from ..._wording import abridged

_WITH_RECORD = View(lambda manifest: manifest if record_text(manifest) else None, only_metadata=True)


class _ListAttempt(NamedTuple):
    """The outcome of one request for a kind's objects."""

    kind: ServedKind
    # This is None if the objects could not be listed.
    objects: list[Manifest] | None
    is_forbidden: bool


def objects_with_record(reader: ClusterReader, scope: SearchedNamespaces, prefix: str, warn: Warn) -> list[Manifest]:
    """Return the metadata of the objects that have a record, in order of namespace and name."""
    kinds = [kind for kind in reader.all_kinds() if kind.kind not in NEVER_OURS]
    if scope.named:
        attempts = _list_all(reader, [kind for kind in kinds if kind.is_namespaced], scope.named)
    else:
        attempts = _list_all(reader, kinds, [None])
        # An account that may not list a kind across the cluster may still list it in some namespaces.
        forbidden_kinds = [attempt.kind for attempt in attempts if attempt.is_forbidden and attempt.kind.is_namespaced]
        if forbidden_kinds:
            attempts += _list_all(reader, forbidden_kinds, scope.namespaces)
    if all(attempt.objects is None for attempt in attempts):
        raise PodspecError(f"this account may list nothing there; set {prefix}namespace to a namespace in which it may")
    if unread := dict.fromkeys(attempt.kind.kind for attempt in attempts if attempt.objects is None):
        warn(f"These kinds could not be listed everywhere, so settings on them may be missing: {abridged(unread, 30)}")
    return sorted((manifest for attempt in attempts for manifest in attempt.objects or ()), key=_place_in_table)


def _list_all(
    reader: ClusterReader, kinds: Sequence[ServedKind], namespaces: Sequence[str | None]
) -> list[_ListAttempt]:
    """List every kind in every namespace, where None stands for the whole cluster."""

    def list_one(request: tuple[ServedKind, str | None]) -> list[Manifest] | None:
        kind, namespace = request
        return reader.list_objects(kind, namespace, _WITH_RECORD)

    requests = [(kind, namespace) for kind in kinds for namespace in namespaces]
    attempts = []
    for (kind, _namespace), outcome in zip(requests, at_once(list_one, requests)):
        if not isinstance(outcome, PodspecError):
            attempts.append(_ListAttempt(kind, outcome, is_forbidden=outcome is None))
            continue
        is_forbidden = isinstance(outcome, ApiError) and outcome.status == 403
        # An extension's API may be down for good, but Kubernetes' own must answer.
        if not is_forbidden and "." not in kind.group:
            raise outcome
        attempts.append(_ListAttempt(kind, None, is_forbidden))
    return attempts


def _place_in_table(manifest: Manifest) -> tuple[str, str, str]:
    return manifest["metadata"].get("namespace") or "", manifest["metadata"]["name"], manifest["kind"]
