"""Keeps the env literals that have left an object out of its undo record.

Such a literal is often a password that has moved to a Secret. It goes into an *undo Secret*, which the object owns, and
the record holds a reference such as `$podspec-undo-0a1b2c3d4e/1` in its place.
"""

from __future__ import annotations

import json
import re
import secrets
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .._cluster.errors import tolerating
from .._cluster.reader import ClusterReader
from .._layers.settings import Settings
from .._objects.reference import Manifest
from .._redact import is_command_line, is_env_value
from .._schema.changes import Change, changes_between
from .._schema.shapes import Shape
from .document import Document
from .record import DIGEST, SPELLING, Record

SECRET_TYPE = "podspec.core/undo"
_REFERENCE = re.compile(r"\$(podspec-undo-[0-9a-f]{10})/([0-9]+)")

# A function that gets a text of the record after the keys that lead to it, and returns the text to put in its place.
_Rewrite = Callable[[Sequence[str], str], str]


class Sealed(NamedTuple):
    """A record that is safe to store, and the new undo Secret that it needs, if it needs one."""

    record: Record
    secret_name: str = ""
    secret_data: Mapping[str, str] = {}


def secret_names_in(value: Any) -> set[str]:
    """Return the names of the undo Secrets that a record's text or any other data refers to."""
    return {name for name, _key in _REFERENCE.findall(json.dumps(value, default=str))}


def read_literals(reader: ClusterReader, namespace: str | None, record_text: str | None) -> dict[str, str]:
    """Return the literals that a record refers to, by their references. Those that cannot be read are left out."""
    literals = {}
    for name in secret_names_in(record_text):
        with tolerating(403):
            secret = reader.get("Secret", namespace, name)
            if secret and secret.get("type") == SECRET_TYPE:
                data = secret.get("data") or {}
                literals.update({f"${name}/{key}": b64decode(text).decode() for key, text in data.items()})
    return literals


def unsealed(record: Record, literals: Mapping[str, str]) -> Record:
    """Return the record with these literals in the places of their references."""
    return _rewritten(record, lambda _keys, text: literals.get(text, text)) if literals else record


def sealed(record: Record, shape: Shape, view: Any, known_literals: Mapping[str, str]) -> Sealed:
    """Return the record with references for the literals that the object's view no longer holds.

    `known_literals` are in undo Secrets already, by their references.
    """
    gone = {literal for literal in _gone_literals(record, Document(shape, view)) if not _REFERENCE.fullmatch(literal)}
    if not gone:
        return Sealed(record)
    name = f"podspec-undo-{secrets.token_hex(5)}"
    data: dict[str, str] = {}
    references = {literal: reference for reference, literal in known_literals.items()}

    def reference_for(keys: Sequence[str], text: str) -> str:
        # A text field as it was written may hold a literal in any quoting.
        is_secret = (
            bool(text) if keys[:1] == [SPELLING] else text in gone and (is_env_value(keys) or is_command_line(keys))
        )
        if not is_secret or _REFERENCE.fullmatch(text):
            return text
        if text not in references:
            key = str(len(data) + 1)
            data[key], references[text] = b64encode(text.encode()).decode(), f"${name}/{key}"
        return references[text]

    safe_record = _rewritten(record, reference_for)
    return Sealed(safe_record, name if data else "", data)


def undo_secret(name: str, data: Mapping[str, str], holder: Manifest) -> Manifest:
    """Return the manifest of an undo Secret. It belongs to the object that holds the record, once that has a UID."""
    names = holder["metadata"]
    metadata = {"name": name, "namespace": names.get("namespace")}
    if "uid" in names:
        kind = {key: holder[key] for key in ("apiVersion", "kind")}
        metadata["ownerReferences"] = [{**kind, "name": names["name"], "uid": names["uid"]}]
    head = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata}
    return {**head, "type": SECRET_TYPE, "immutable": True, "data": dict(data)}


def _gone_literals(record: Record, view: Document) -> Iterator[str]:
    """Yield the record's literals whose variables the object has lost, or now takes from a reference."""
    for change in [*record.changes, *(change for revision in record.earlier for change in revision.changes)]:
        yield from _replaced_literals(change, view)
    variables = list(_variables_in(view.get()))
    literal_names = {variable["name"] for variable in variables if "valueFrom" not in variable}
    literal_names -= {variable["name"] for variable in variables if "valueFrom" in variable}
    shown = set(_literals([], view.get()))
    for owner in record.owners:
        for change in owner.replayed_changes:
            yield from _replaced_literals(change, view)
        layers = owner.settings.all_layers
        given = [[layer.settings for layer in layers], [change.after for change in owner.replayed_changes]]
        for variable in _variables_in(given):
            if variable["name"] not in literal_names and variable.get("value") not in (None, "", *shown):
                yield variable["value"]


def _replaced_literals(change: Change, view: Document) -> Iterator[str]:
    if is_command_line(_keys_of(change)) and isinstance(change.before, list):
        yield from _words_replaced_by_variables(change.before, view.get(change.path) or [])
    if change.path[0] == SPELLING or not any(_literals(_keys_of(change), change.before)):
        return
    for part in changes_between(view.shape_at(change.path), change.before, view.get(change.path), change.path):
        if not any(_literals(_keys_of(part), part.after)):
            yield from _literals(_keys_of(part), part.before)


def _words_replaced_by_variables(before: list[Any], after: list[Any]) -> list[str]:
    """Return the words that have left a command line, if it has gained a `$(VARIABLE)` such as a password's."""
    has_new_variable = any("$(" in str(word) and word not in before for word in after)
    return [word for word in before if has_new_variable and isinstance(word, str) and word and word not in after]


def _keys_of(change: Change) -> list[str]:
    return [step for step in change.path if isinstance(step, str)]


def _literals(keys: Sequence[str], value: Any) -> Iterator[str]:
    """Yield the env literals in a value that stands under these keys."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _literals([*keys, key], child)
    elif isinstance(value, list):
        for child in value:
            yield from _literals(keys, child)
    elif isinstance(value, str) and value and is_env_value(keys):
        yield value


def _variables_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and "name" in value and value.keys() & {"value", "valueFrom"}:
        yield value
    elif isinstance(value, (dict, list)):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _variables_in(child)


def _rewritten(record: Record, rewrite: _Rewrite) -> Record:
    """Return the record with every text among its values rewritten."""

    def value_of(keys: Sequence[str], value: Any) -> Any:
        if isinstance(value, dict):
            return value if DIGEST in value else {key: value_of([*keys, key], child) for key, child in value.items()}
        if isinstance(value, list):
            return [value_of(keys, child) for child in value]
        return rewrite(keys, value) if isinstance(value, str) else value

    def changes_of(changes: Sequence[Change]) -> list[Change]:
        return [
            Change(change.path, value_of(_keys_of(change), change.before), value_of(_keys_of(change), change.after))
            for change in changes
        ]

    def settings_of(settings: Settings) -> Settings:
        def layers_of(layers: Sequence[Any]) -> list[Any]:
            return [layer._replace(settings=value_of([], layer.settings)) for layer in layers]

        parts = {part: layers_of(layers) for part, layers in settings.parts.items()}
        return settings._replace(layers=layers_of(settings.layers), parts=parts)

    return record._replace(
        owners=[
            owner._replace(settings=settings_of(owner.settings), replayed_changes=changes_of(owner.replayed_changes))
            for owner in record.owners
        ],
        changes=changes_of(record.changes),
        earlier=[revision._replace(changes=changes_of(revision.changes)) for revision in record.earlier],
    )
