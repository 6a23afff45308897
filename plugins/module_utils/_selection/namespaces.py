"""The namespaces in which a task looks."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from .._cluster.errors import ApiError, tolerating
from .._cluster.reader import ClusterReader
from .._cluster.views import METADATA
from .._errors import PodspecError
from .._objects.kinds import dig
from .._wording import abridged, nearest
from .label_selector import LabelSelector
from .selector import EVERY_NAMESPACE

_SYSTEM_PREFIXES = ("kube-", "openshift-")
_WHO_AM_I = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview", "metadata": {}}


class Scope(NamedTuple):
    """Some namespaces: those that are named, as far as they also match the selector."""

    namespaces: Sequence[str]
    selector: LabelSelector | None = None
    # Without this, `*` leaves out the cluster's own namespaces, which then only their names reach.
    with_system: bool = False

    @property
    def is_wide(self) -> bool:
        """Whether `*` is among the names."""
        return EVERY_NAMESPACE in self.namespaces

    @property
    def named(self) -> list[str]:
        """The names other than `*`."""
        return [name for name in self.namespaces if name != EVERY_NAMESPACE]

    def names_include(self, namespace: str | None) -> bool:
        """Return whether the names take in this namespace, whatever its labels are."""
        is_left_out = not self.with_system and (namespace or "").startswith(_SYSTEM_PREFIXES)
        return namespace in self.namespaces or (self.is_wide and not is_left_out)

    def __str__(self) -> str:
        place = "any namespace" if self.is_wide else f"namespace {' or '.join(self.namespaces)}"
        return f"{place} that namespace_selector selects" if self.selector else place


def namespace_names(reader: ClusterReader) -> list[str] | None:
    """Return the names of all namespaces, or None if they cannot be listed."""
    namespaces = reader.list_objects("Namespace", view=METADATA)
    return [namespace["metadata"]["name"] for namespace in namespaces] if namespaces else None


def missing_namespace(reader: ClusterReader, name: str) -> str | None:
    """Return a message if there is no such namespace. Return None if there is one, or if that cannot be told."""
    names = namespace_names(reader)
    if names is None:
        with tolerating(403):
            if reader.is_live and reader.get("Namespace", None, name) is None:
                return f"there is no namespace {name!r}; create it first"
        return None
    if name in names:
        return None
    guess = nearest(name, names)
    hint = f"did you mean {guess}?" if guess else f"there are {abridged(names)}"
    return f"there is no namespace {name!r}; {hint}"


class SearchedNamespaces:
    """The namespaces that a question is about. A question hides nothing, so `*` takes in the cluster's own too."""

    def __init__(self, reader: ClusterReader, namespaces: Sequence[str]) -> None:
        self._reader = reader
        self.named = () if EVERY_NAMESPACE in namespaces else namespaces

    def covers(self, namespace: str | None) -> bool:
        """Return whether the question is about this namespace."""
        return not self.named or namespace in self.named

    def check(self, label: str) -> None:
        """Raise if a live cluster lacks one of the named namespaces. `label` is the option that names them."""
        for name in self.named if self._reader.is_live else ():
            if problem := missing_namespace(self._reader, name):
                raise PodspecError(f"{label}: {problem}")

    @cached_property
    def namespaces(self) -> Sequence[str]:
        """The namespaces to ask one by one, for an account that may not list across the cluster."""
        if self.named or not self._reader.is_live:
            return self.named
        return namespace_names(self._reader) or _own_namespaces(self._reader)


def _own_namespaces(reader: ClusterReader) -> list[str]:
    """Return the connection's default namespace, and that of its service account if it has one."""
    names = [reader.api.default_namespace()]
    with suppress(ApiError):
        user = dig(reader.api.dry_run(_WHO_AM_I, create=True), "status", "userInfo", "username") or ""
        if user.startswith("system:serviceaccount:"):
            names.append(user.split(":")[2])
    return list(dict.fromkeys(names))
