"""Converts between a `Record` and the plain data that is stored as JSON.

Anyone can edit an annotation, so the data is checked as it is read. Damaged data raises ValueError, TypeError,
KeyError or AttributeError, which `read_record` turns into one message.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._layers.layers import LAYER, Layer
from .._layers.settings import Settings
from .._objects.kinds import dig
from .._schema.changes import ORDER, Change
from .record import Owner, Record, Revision


def record_data(record: Record) -> dict[str, Any]:
    """Return the record as plain data, without its empty fields."""
    return _without_empty(
        owners=[owner_data(owner) for owner in record.owners],
        changes=_changes_data(record.changes),
        earlier=[
            _without_empty(digest=revision.digest, owner=revision.owner, changes=_changes_data(revision.changes))
            for revision in record.earlier
        ],
        release=record.fields_to_disown,
    )


def owner_data(owner: Owner) -> dict[str, Any]:
    """Return one owner's entry as plain data, without its empty fields."""
    settings = owner.settings
    return _without_empty(
        name=owner.name,
        role=owner.role,
        time=owner.time,
        layers=_layers_data(settings.layers),
        parts={part: _layers_data(layers) for part, layers in settings.parts.items()},
        container=settings.container,
        strategy=settings.strategy,
        on_nodes=list(settings.on_nodes),
        parts_left_alone=list(settings.parts_left_alone),
        manifest=owner.definition_outline,
        changes=_changes_data(owner.replayed_changes),
    )


def record_from_data(data: Any) -> Record:
    """Return the record that `record_data` stored."""
    owners = [_read_owner(entry) for entry in _optional(data, "owners", list)]
    if len({owner.key for owner in owners}) != len(owners):
        raise ValueError
    return Record(
        owners=owners,
        changes=_read_changes(data),
        earlier=[_read_revision(entry) for entry in _optional(data, "earlier", list)],
        fields_to_disown=_optional(data, "release", dict) or None,
    )


def expect_type(value: Any, expected: type | tuple[type, ...]) -> Any:
    """Return the value if it has the expected type, and raise TypeError otherwise."""
    if not isinstance(value, expected):
        raise TypeError
    return value


def _layers_data(layers: Iterable[Layer]) -> list[dict[str, Any]]:
    return [layer.settings for layer in layers]


def _changes_data(changes: Iterable[Change]) -> list[dict[str, Any]]:
    return [{key: value for key, value in change._asdict().items() if value is not None} for change in changes]


def _without_empty(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _optional(data: Any, key: str, expected: type) -> Any:
    """Return a field of the expected type, or that type's empty value if the field was left out."""
    return expect_type(data.get(key, expected()), expected)


def _read_owner(data: Any) -> Owner:
    name = expect_type(data["name"], str)
    settings = Settings(
        layers=_read_layers(data.get("layers", []), name),
        parts={part: _read_layers(patches, name) for part, patches in _optional(data, "parts", dict).items()},
        container=_optional(data, "container", str) or None,
        is_recorded=True,
        strategy=_optional(data, "strategy", dict) or None,
        on_nodes=[expect_type(selector, str) for selector in _optional(data, "on_nodes", list)],
        parts_left_alone=[expect_type(part, str) for part in _optional(data, "parts_left_alone", list)],
    )
    return Owner(
        name=name,
        role=_optional(data, "role", str) or None,
        settings=settings,
        definition_outline=_optional(data, "manifest", dict) or None,
        time=_optional(data, "time", str) or None,
        replayed_changes=_read_changes(data),
    )


def _read_layers(patches: Any, owner_name: str) -> list[Layer]:
    if not all(patch.keys() <= LAYER.fields.keys() for patch in expect_type(patches, list)):
        raise ValueError
    return [Layer(f"owner {owner_name!r}", patch) for patch in patches]


def _read_revision(data: Any) -> Revision:
    return Revision(expect_type(data["digest"], str), _read_changes(data), _optional(data, "owner", str) or None)


def _read_changes(data: Any) -> list[Change]:
    return [_read_change(entry) for entry in _optional(data, "changes", list)]


def _read_change(data: Any) -> Change:
    path = tuple(expect_type(step, (str, dict)) for step in expect_type(data["path"], list))
    if not path or data.keys() - set(Change._fields):
        raise ValueError
    # Undo looks inside the values of two kinds of change: a list's order, and required node affinity.
    for side in ("before", "after"):
        if path[-1] == ORDER:
            _expect_mappings(expect_type(data[side], list))
        if path[-2:-1] == ("nodeAffinity",):
            _expect_mappings(dig(data, side, "nodeSelectorTerms") or ())
    return Change(path, data.get("before"), data.get("after"))


def _expect_mappings(entries: Iterable[Any]) -> None:
    for entry in entries:
        expect_type(entry, dict)
