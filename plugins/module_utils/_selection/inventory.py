"""What the cluster holds, as far as a selection asks. Each list is read once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from .._cluster.errors import tolerating
from .._cluster.kinds import BUILT_IN_KINDS, WORKLOAD_KINDS, ServedKind
from .._cluster.reader import ClusterReader
from .._cluster.views import METADATA, WHOLE, View
from .._errors import PodspecError
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._schema.selectors import selector_matches
from .._sources.registry import is_custom
from .._wording import abridged, nearest, suggestion
from .selector import EVERY_NAMESPACE, LabelSelector, is_among

NAMESPACE, NODE = BUILT_IN_KINDS["Namespace"], BUILT_IN_KINDS["Node"]


class UnknownKindError(PodspecError):
    """Another cluster might serve it, so an optional component gets over this."""


class Scope(NamedTuple):
    namespaces: Sequence[str]
    selector: LabelSelector | None = None

    @property
    def is_wide(self) -> bool:
        return EVERY_NAMESPACE in self.namespaces

    def __str__(self) -> str:
        place = "any namespace" if self.is_wide else f"namespace {' or '.join(self.namespaces)}"
        return f"{place} that namespace_selector selects" if self.selector else place


class Listing(NamedTuple):
    found: list[Manifest]
    forbidden: list[str]  # The namespaces in which listing is.


class Inventory:
    def __init__(self, reader: ClusterReader) -> None:
        self.reader = reader
        self._listings: dict[str, Listing] = {}

    @cached_property
    def served(self) -> list[ServedKind]:
        return self.reader.all_kinds()

    def kind(self, text: str) -> ServedKind:
        """As with kubectl, Kubernetes' own kind wins over a custom one of the same name."""
        found = [each for each in WORKLOAD_KINDS.values() if each.is_called(text)]
        found = found or [each for each in self.served if each.is_called(text)]
        custom = [each for each in found if each.kind in WORKLOAD_KINDS or is_custom_kind(each)]
        # `Kafka.kafka` may abbreviate several groups, but a group's whole name is never ambiguous.
        custom = [each for each in custom if text.lower().endswith(f".{each.group}")] or custom
        if len(custom) > 1:
            raise PodspecError(f"{text!r} is a kind in several API groups; give one of {', '.join(map(str, custom))}")
        if custom:
            return custom[0]
        if found:
            raise PodspecError(f"{text!r} is not a kind that holds pods; {suggestion(text, WORKLOAD_KINDS)}")
        others = [str(each) if "." in text else each.kind for each in self.served if is_custom_kind(each)]
        raise UnknownKindError(f"the cluster serves no kind {text!r}; {suggestion(text, [*WORKLOAD_KINDS, *others])}")

    def listing(self, kind: ServedKind, scope: Scope, is_brief: bool = False) -> Listing:
        """A wide scope takes one list, unless only some namespaces allow it. Brief objects are only metadata."""
        key = repr((kind[:2], scope, is_brief))
        if key not in self._listings:
            self._listings[key] = self._listing(kind, scope, is_brief)
        return self._listings[key]

    def everywhere(self, kind: ServedKind) -> list[Manifest] | None:
        """The metadata of all. None if listing is forbidden."""
        return self._list(kind, None, True)

    def covers(self, scope: Scope, namespace: str | None) -> bool:
        if not is_among(namespace, scope.namespaces) or not scope.selector:
            return is_among(namespace, scope.namespaces)
        if self._namespaces is None:
            raise PodspecError(
                "namespace_selector needs the right to list namespaces; grant it, or name the namespaces"
            )
        return selector_matches(scope.selector, self._namespaces.get(namespace or "", {}))

    def missing_namespace(self, name: str) -> str | None:
        """Says so if there is no such namespace. None if there is, or if that cannot be told."""
        if self._may_exist(name):
            return None
        guess = nearest(name, self._namespaces or ())
        known = f"there are {abridged(self._namespaces)}" if self._namespaces else "create it first"
        return f"there is no namespace {name!r}; {f'did you mean {guess}?' if guess else known}"

    def _may_exist(self, namespace: str) -> bool:
        if self._namespaces is not None:
            return namespace in self._namespaces
        with tolerating(403):
            return self.reader.get("Namespace", None, namespace) is not None
        return True

    @cached_property
    def _namespaces(self) -> dict[str, dict[str, str]] | None:
        """Their labels, by name."""
        listed = self.everywhere(NAMESPACE) or ()
        return {each["metadata"]["name"]: dig(each, "metadata", "labels") or {} for each in listed} or None

    def _listing(self, kind: ServedKind, scope: Scope, is_brief: bool) -> Listing:
        if not kind.is_namespaced or scope.is_wide:
            listed = self._list(kind, None, is_brief)
            if listed is not None:
                inside = (
                    each
                    for each in listed
                    if not kind.is_namespaced or self.covers(scope, each["metadata"]["namespace"])
                )
                return Listing(list(inside), [])
            if not kind.is_namespaced or self._namespaces is None:
                return Listing([], [EVERY_NAMESPACE])
        names = [
            name for name in (self._namespaces or () if scope.is_wide else scope.namespaces) if self.covers(scope, name)
        ]
        lists = {name: self._list(kind, name, is_brief) for name in names}
        found = [each for listed in lists.values() for each in listed or ()]
        return Listing(found, [name for name, listed in lists.items() if listed is None])

    def _list(self, kind: ServedKind, namespace: str | None, is_brief: bool) -> list[Manifest] | None:
        brief = _BRIEF_PODS if kind.kind == "Pod" else METADATA  # A pod's node is not in its metadata.
        return self.reader.list_objects(kind.kind, namespace, brief if is_brief else WHOLE, kind.api_version)


def is_custom_kind(kind: ServedKind) -> bool:
    return is_custom({"apiVersion": kind.api_version, "kind": kind.kind})


def _brief_pod(pod: Manifest) -> Manifest:
    """Its metadata, its node and its phase."""
    metadata = {key: value for key, value in pod["metadata"].items() if key not in ("managedFields", "annotations")}
    spec, status = {"nodeName": pod["spec"].get("nodeName")}, {"phase": dig(pod, "status", "phase")}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status}


_BRIEF_PODS = View(_brief_pod)
