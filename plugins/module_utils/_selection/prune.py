"""Finds the objects that have an owner's settings and that no component selects."""

from __future__ import annotations

from collections.abc import Sequence

from .._cluster.concurrency import at_once
from .._cluster.kinds import ServedKind
from .._errors import PodspecError, Warn
from .._objects.reference import Manifest, ObjectRef
from .._record.annotation import read_record, record_text
from .._record.owners import matches_owner
from .._record.record import Owner
from .._wording import abridged
from .inventory import Scope, is_custom_kind
from .selection import Selection, SelectionRequest
from .selector import Selector

# They are many, and none is ever a definition of ours. A ControllerRevision holds a copy of its owner's record.
NEVER_OURS = ("Event", "ControllerRevision", "EndpointSlice", "Node")


def has_settings_of(owner: str, manifest: Manifest) -> bool:
    record = read_record(manifest)
    return bool(record.fields_to_disown) or any(matches_owner(each, Owner(owner)) for each in record.owners)


def unselected(selection: Selection, wanted: SelectionRequest, warn: Warn, kinds: str) -> list[Manifest]:
    """In the namespaces that are searched. `kinds` adds to the searched ones: `custom`, `every` or none."""
    inventory = selection.inventory
    scopes = [search.scope for _component, search in selection.searches]
    if wanted.namespaces:
        scopes.append(Scope(wanted.namespaces))
    scopes = list({repr(each): each for each in scopes}.values())
    usual = [*Selector().default_kinds, *(kind for _component, search in selection.searches for kind in search.kinds)]
    usual = list({str(each): each for each in usual}.values())
    listed = [each for kind in usual for scope in scopes for each in inventory.listing(kind, scope).found]
    if kinds:
        others = [
            each
            for each in inventory.served
            if str(each) not in map(str, usual)
            and each.kind not in NEVER_OURS
            and (kinds == "every" or is_custom_kind(each))
        ]
        recorded = _recorded(selection, others, scopes, warn)
        # A mere definition that a play has dropped is none of its settings.
        listed += [each for each in recorded if kinds == "every" or read_record(each).changes]
    found = {ObjectRef.of(each): each for each in listed}
    return [
        each for ref, each in found.items() if ref not in selection.selected and has_settings_of(wanted.owner, each)
    ]


def _recorded(selection: Selection, kinds: Sequence[ServedKind], scopes: Sequence[Scope], warn: Warn) -> list[Manifest]:
    """Lists only metadata, and then reads the few objects that have a record."""
    inventory, found, unread = selection.inventory, [], []
    asked = [(kind, scope) for kind in kinds for scope in scopes if kind.is_namespaced or scope.is_wide]
    for (kind, scope), listing in zip(asked, at_once(lambda pair: inventory.listing(*pair, is_brief=True), asked)):
        # Credentials for one namespace lack most kinds, and cannot have selected any of those.
        if isinstance(listing, PodspecError) or (listing.forbidden and scope.is_wide):
            unread.append(str(kind))
        briefs = () if isinstance(listing, PodspecError) else filter(record_text, listing.found)
        found += [inventory.reader.get_object(ObjectRef.of(each), kind.api_version) for each in briefs]
    if unread:
        warn(f"These kinds could not be listed everywhere, so settings on them may stay: {abridged(unread, 30)}")
    return list(filter(None, found))
