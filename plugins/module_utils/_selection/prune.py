"""Finds the objects that have an owner's settings, so that `prune` can restore those that no component selects."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._cluster.concurrency import all_at_once, at_once
from .._cluster.kinds import ServedKind
from .._cluster.views import WHOLE, View
from .._errors import PodspecError, Warn
from .._objects.reference import Manifest, ObjectRef
from .._record.annotation import read_record, record_text
from .._record.owners import matches_owner
from .._record.record import Owner
from .._sources.registry import is_custom
from .._wording import abridged
from .catalog import Catalog
from .exclusions import Exclusions
from .kinds import is_custom_kind
from .namespaces import Scope

# These kinds have many objects, and none is ever a definition of ours. A ControllerRevision holds a copy of the record
# of its owner.
NEVER_OURS = ("Event", "ControllerRevision", "EndpointSlice", "Node")


def _if_recorded(manifest: Manifest) -> Manifest | None:
    return manifest if record_text(manifest) else None


_RECORDED_METADATA = View(_if_recorded, only_metadata=True)


def has_settings_of(owner: str, manifest: Manifest) -> bool:
    """Return whether an undo by this owner has anything to do on the object."""
    record = read_record(manifest)
    return bool(record.fields_to_disown) or any(matches_owner(entry, Owner(owner)) for entry in record.owners)


def objects_in(catalog: Catalog, kinds: Sequence[ServedKind], scopes: Sequence[Scope]) -> list[Manifest]:
    """Return the live objects of these kinds that are in any of the scopes."""
    lists = [(kind, scope, WHOLE) for kind in kinds for scope in scopes]
    catalog.read_ahead(lists)
    return _distinct(manifest for arguments in lists for manifest in catalog.listing(*arguments).manifests)


def recorded_objects_of_other_kinds(
    catalog: Catalog, searched_kinds: Sequence[ServedKind], scopes: Sequence[Scope], is_undo: bool, warn: Warn
) -> list[Manifest]:
    """Return the objects outside the searched kinds that `prune` looks at.

    An undo looks at every object that has a record. Any other run looks only at custom resources with settings, since
    a definition that a play has dropped is no setting to take back.
    """
    searched = set(map(str, searched_kinds))
    kinds = [kind for kind in catalog.reader.all_kinds() if str(kind) not in searched and kind.kind not in NEVER_OURS]
    if is_undo:
        return _recorded_objects(catalog, kinds, scopes, warn)
    resources = _recorded_objects(catalog, list(filter(is_custom_kind, kinds)), scopes, warn)
    return [resource for resource in resources if read_record(resource).changes]


def without_excluded(
    catalog: Catalog, manifests: list[Manifest], exclusions: Exclusions, scope: Scope
) -> list[Manifest]:
    """Return the objects that are not excluded, and that neither own nor belong to an object that is."""
    if not exclusions:
        return manifests
    groups = []
    for manifest in manifests:
        workloads = catalog.context.ownership.workloads_of(manifest) if is_custom(manifest) else []
        groups.append([manifest, *catalog.resources_above(manifest, scope), *workloads])
    return [manifest for manifest, is_excluded in zip(manifests, exclusions.are_excluded(groups)) if not is_excluded]


def _recorded_objects(
    catalog: Catalog, kinds: Sequence[ServedKind], scopes: Sequence[Scope], warn: Warn
) -> list[Manifest]:
    """List only metadata, and then read the few objects that have a record."""
    lists = [(kind, scope) for kind in kinds for scope in scopes if kind.is_namespaced or scope.is_wide]
    listings = at_once(lambda arguments: catalog.listing(*arguments, _RECORDED_METADATA), lists)
    api_versions: dict[ObjectRef, str] = {}
    unread_kinds = []
    for (kind, scope), listing in zip(lists, listings):
        if isinstance(listing, PodspecError):
            unread_kinds.append(str(kind))
            continue
        # Credentials for one namespace lack most kinds, and cannot have set an object of those kinds.
        if listing.forbidden_namespaces and scope.is_wide:
            unread_kinds.append(str(kind))
        api_versions.update((ObjectRef.of(manifest), kind.api_version) for manifest in listing.manifests)
    if unread_kinds:
        names = abridged(dict.fromkeys(unread_kinds), 30)
        warn(f"These kinds could not be listed everywhere, so settings on them may stay: {names}")
    manifests = all_at_once(lambda ref: catalog.reader.get_object(ref, api_versions[ref]), api_versions)
    return [manifest for manifest in manifests if manifest]


def _distinct(manifests: Iterable[Manifest]) -> list[Manifest]:
    return list({ObjectRef.of(manifest): manifest for manifest in manifests}.values())
