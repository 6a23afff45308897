"""Works out which fields a deployer declares for an object, and with which values.

A client-side deployer leaves its whole manifest behind. Of a server-side one, managedFields names the fields, and the
object without our changes has their values.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._cluster.reader import ClusterReader
from .._objects.kinds import is_workload
from .._objects.reference import Manifest
from .deployer import Deployer
from .helm import manifest_in_release
from .lists import CLIENT_SIDE_KEYS, SERVER_SIDE_ATOMIC, SERVER_SIDE_KEYS, Exclusive, Keyed, Whole, identity
from .markers import annotation, entries_of_managers
from .others import LAST_APPLIED

# A set of fields in Kubernetes' FieldsV1 format: a tree whose keys are `f:NAME` for a field and `k:{...}` for an entry.
Fields = dict[str, Any]

_UNDECLARED: Any = object()
# The API server fills these values in, so that an object has one does not show that its deployer declares it.
_DEFAULTS: dict[str, Any] = {
    "dnsPolicy": "ClusterFirst",
    "failureThreshold": 3,
    "maxSurge": "25%",
    "maxUnavailable": "25%",
    "periodSeconds": 10,
    "restartPolicy": "Always",
    "schedulerName": "default-scheduler",
    "successThreshold": 1,
    "terminationGracePeriodSeconds": 30,
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
    "timeoutSeconds": 1,
    "type": "RollingUpdate",
}


class Declared(NamedTuple):
    """What a deployer's next write sends. The classes in `lists.py` mark how each part of it is merged."""

    patch: Manifest
    is_server_side: bool
    # The deployer's manifest could not be read, and managedFields does not show an empty list or a null in it.
    may_be_incomplete: bool = False


def declared_by(deployer: Deployer, live: Manifest, original: Manifest, reader: ClusterReader) -> Declared:
    """Return what the deployer declares. `original` is the live object without the recorded changes."""
    entries = entries_of_managers(live, *deployer.managers)
    applies = [entry for entry in entries if entry.get("operation") == "Apply"]
    if applies:
        return Declared(_owned_content(original, live, applies), is_server_side=True)
    manifest = manifest_in_release(live, deployer.helm_storage, reader) if deployer.helm_storage else last_applied(live)
    if manifest and deployer.helm_storage and not is_workload(live):
        # For a custom resource, Helm 3 sends only what differs between its own two manifests.
        return Declared({}, is_server_side=False)
    if not manifest:
        known = _owned_content(original, live, entries) if entries else original
        return Declared(_as_client_side(known, is_workload(live)), False, deployer.helm_storage is not None)
    return Declared(_as_client_side(manifest, is_workload(live)), is_server_side=False)


def surely_declared_by(deployer: Deployer, live: Manifest, reader: ClusterReader) -> Manifest:
    """Return those of the object's fields that the deployer is seen to declare, with the values that it gives them."""
    entries = entries_of_managers(live, *deployer.managers)
    applies = [entry for entry in entries if entry.get("operation") == "Apply"]
    if applies:
        return _owned_content(live, live, applies)
    manifest = manifest_in_release(live, deployer.helm_storage, reader) if deployer.helm_storage else last_applied(live)
    return manifest or _owned_content(live, live, entries)


def last_applied(live: Manifest) -> Manifest:
    """Return the manifest of the last client-side apply, which is empty if there is none that can be read."""
    try:
        manifest = json.loads(annotation(live, LAST_APPLIED) or "{}")
    except (ValueError, RecursionError):
        return {}
    return manifest if isinstance(manifest, dict) else {}


def union(first: Fields, second: Fields) -> Fields:
    """Return the fields that are in either set."""
    return {key: union(first.get(key, {}), second.get(key, {})) for key in {**first, **second}}


def _as_client_side(value: Any, is_built_in: bool, name: str = "") -> Any:
    """Mark a manifest as a strategic merge patch. A custom resource gets a JSON merge patch, which needs no marks."""
    if isinstance(value, dict):
        mapping = {key: _as_client_side(child, is_built_in, key) for key, child in value.items()}
        return Exclusive(mapping) if is_built_in and name in ("strategy", "volumes") else mapping
    if isinstance(value, list) and is_built_in and name in CLIENT_SIDE_KEYS:
        return Keyed((_as_client_side(entry, is_built_in, name) for entry in value), CLIENT_SIDE_KEYS[name])
    return list(value) if isinstance(value, list) else value


def _owned_content(original: Manifest, live: Manifest, entries: Sequence[dict[str, Any]]) -> Manifest:
    fields: Fields = {}
    for entry in entries:
        fields = union(fields, entry.get("fieldsV1") or {})
    spec = _Pruner(is_workload(live)).declared("spec", original.get("spec"), live.get("spec"), fields.get("f:spec"))
    return {} if spec is _UNDECLARED else {"spec": spec}


def _default_pull_policy(image: object) -> str:
    name, _at, digest = str(image).rpartition("/")[2].partition("@")
    tag = name.partition(":")[2]
    return "Always" if tag == "latest" or not (tag or digest) else "IfNotPresent"


class _Pruner(NamedTuple):
    """Cuts an original down to the fields that its deployer owns, and to those that a patch has taken from it."""

    is_built_in: bool

    def declared(self, name: str, original: Any, live: Any, fields: Fields | None) -> Any:
        """Return the declared part of one value, or `_UNDECLARED`. `fields` is None if the deployer owns none of it."""
        if fields is None and (original is None or original == live):
            return _UNDECLARED
        if keys := self._keys_of(name, original, fields):
            return self._declared_entries(original or [], live or [], fields or {}, keys)
        is_atomic = name in SERVER_SIDE_ATOMIC if self.is_built_in else fields == {} and bool(original)
        if isinstance(original or live, dict) and not is_atomic:
            return self._declared_fields(original or {}, live or {}, fields or {})
        # A field keeps its manager only while it has that manager's value, which may be one that we set first.
        value = original if fields is None or live is None else live
        if value is None and not is_atomic:
            # The API server drops an empty mapping or list, which then has an owner but no value.
            return [] if name in ("tolerations", "envFrom", "args", "command") else _UNDECLARED
        return Whole(value) if isinstance(value, dict) and is_atomic else value

    def _keys_of(self, name: str, original: Any, fields: Fields | None) -> Sequence[str]:
        for key in fields or ():
            if key.startswith("k:"):
                return list(json.loads(key.removeprefix("k:")))
        return SERVER_SIDE_KEYS.get(name, ()) if self.is_built_in and isinstance(original, list) else ()

    def _declared_fields(self, original: dict[str, Any], live: dict[str, Any], fields: Fields) -> Any:
        names = dict.fromkeys([*original, *(key.removeprefix("f:") for key in fields if key.startswith("f:"))])
        defaults = {**_DEFAULTS, "imagePullPolicy": _default_pull_policy(original.get("image"))}
        values = {
            name: self.declared(name, original.get(name), live.get(name), fields.get(f"f:{name}"))
            for name in names
            if f"f:{name}" in fields or name not in defaults or original.get(name) != defaults[name]
        }
        return {name: value for name, value in values.items() if value is not _UNDECLARED} or _UNDECLARED

    def _declared_entries(self, original: list[Any], live: list[Any], fields: Fields, keys: Sequence[str]) -> Any:
        owned = {
            identity(json.loads(key.removeprefix("k:")), keys): subfields
            for key, subfields in fields.items()
            if key.startswith("k:")
        }
        live_entries = {identity(entry, keys): entry for entry in live}
        original_entries = {identity(entry, keys): entry for entry in original}
        adopted_entries = {key: entry for key, entry in live_entries.items() if key in owned}
        entries = []
        for key, entry in {**adopted_entries, **original_entries}.items():
            content = self.declared("", original_entries.get(key), live_entries.get(key), owned.get(key))
            if content is not _UNDECLARED:
                entries.append({**content, **{name: entry[name] for name in keys if name in entry}})
        return Keyed(entries, keys) if entries else _UNDECLARED
