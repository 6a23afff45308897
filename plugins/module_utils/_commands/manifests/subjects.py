"""The objects that a task can give settings to: those in the files, and those of the HelmReleases there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ..._checkout.authorship import owner_key
from ..._checkout.destination import Destination, Item
from ..._checkout.live_release import read_live_release
from ..._checkout.post_renderer import entries_of, is_helm_release, is_own
from ..._checkout.release import Release
from ..._cluster.access import ClusterAccess
from ..._errors import PodspecError
from ..._findings.check import Preflight
from ..._objects.kinds import dig, display_name
from ..._objects.reference import Manifest, ObjectRef
from ..._plan.manifest_edit import named_manifest
from ..._sources.context import Context
from ..._sources.registry import source_of
from ..._sources.source import PodSource
from .request import Request


class Subject(NamedTuple):
    """An object with pods, or one that may have some."""

    item: Item
    # This is its manifest beneath the owner's settings, with the namespace that it is deployed to.
    named: Manifest
    source: PodSource
    keeps_original: bool
    # The HelmRelease whose chart renders it, if it is not in a file itself.
    release: Release | None = None

    @property
    def ref(self) -> ObjectRef:
        """Its identity in the cluster."""
        return ObjectRef.of(self.named)

    @property
    def namespace(self) -> str:
        """The namespace that it is deployed to."""
        return self.named["metadata"]["namespace"]


def read_releases(access: ClusterAccess, request: Request, items: Sequence[Item]) -> list[Release]:
    """Return the HelmReleases among the items. An undo reads only those that it changes, and only to judge them."""
    key = owner_key(request.selection.owner)
    items = [item for item in items if is_helm_release(item.beneath)]
    if request.is_undo:
        is_judged = request.check.mode is not Preflight.SKIP
        items = [item for item in items if is_judged and any(is_own(entry, key) for entry in entries_of(item.current))]
    releases = []
    for item in items:
        with errors_about(item):
            if not dig(item.beneath, "metadata", "name") or not isinstance(item.beneath.get("spec"), dict):
                raise PodspecError("it has no metadata.name or no spec; give the whole manifest")
            try:
                live = read_live_release(access.reader, item.beneath, request.only_namespace)
            except PodspecError as error:
                raise PodspecError(f"its workloads must be read from the cluster: {error}") from None
            releases.append(Release(item, live, key, access.warn))
    return releases


def subjects_of(
    destinations: Sequence[Destination], releases: Sequence[Release], request: Request, context: Context
) -> list[Subject]:
    """Return the objects that have pods or may have, first those in the files and then those of the releases."""

    def subjects_in(items: Sequence[Item], namespace: str, keeps: bool, release: Release | None) -> Iterator[Subject]:
        for item in items:
            named = named_manifest(item.beneath, namespace)
            with errors_about(item):
                source = source_of(named, context)
            if source.has_pods or source.is_unknown:
                yield Subject(item, named, source, keeps, release)

    subjects: list[Subject] = []
    for destination in destinations:
        subjects += subjects_in(
            destination.items, request.only_namespace or "default", destination.keeps_originals, None
        )
    for release in releases:
        subjects += subjects_in(release.items, release.live.target_namespace, True, release)
    return subjects


@contextmanager
def errors_about(item: Item) -> Iterator[None]:
    """Put an object's file and name in front of an error."""
    try:
        yield
    except PodspecError as error:
        is_named = str(error).startswith(f"{item.beneath['kind']} ")
        place = item.file if is_named else f"{item.file}: {display_name(item.beneath)}"
        raise PodspecError(f"{place}: {error}") from None
