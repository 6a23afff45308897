"""The undo record as the text of an annotation, in every version that was released."""

from __future__ import annotations

import json
import zlib
from base64 import b64decode, b64encode
from typing import Any

from .._errors import PodspecError
from .._layers.layers import LAYER, Layer
from .._layers.settings import Settings
from .._objects.kinds import dig, display_name
from .._objects.reference import Manifest
from .._schema.changes import ORDER, Change
from .record import Owner, Record, Revision

ANNOTATION = "podspec.core/undo"
VERSION = 2
_MAX_ANNOTATIONS = 256 * 1024
_MAX_INFLATED = 64 * _MAX_ANNOTATIONS
_REVISIONS = {("Deployment", "ReplicaSet"), ("DeploymentConfig", "ReplicationController")}


def record_text(stored: Manifest | None) -> str | None:
    return dig(stored, "metadata", "annotations", ANNOTATION)


def read_record(stored: Manifest | None) -> Record:
    """Controllers copy annotations to the objects that they make. Such a copy is no record."""
    if not stored or (text := record_text(stored)) is None:
        return Record()
    try:
        data = json.loads(text)
        if _checked(data["version"], int) > VERSION:
            raise PodspecError(
                f"{display_name(stored)}: the undo record in its {ANNOTATION} annotation has version "
                f"{data['version']}, newer than {VERSION}; upgrade podspec.core"
            )
        record = {1: _from_version_1, 2: _from_version_2}[data["version"]](data, stored)
        if len({owner.key for owner in record.owners}) != len(record.owners):
            raise ValueError
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, zlib.error):
        raise damaged_record_error(stored) from None
    return record


def damaged_record_error(stored: Manifest) -> PodspecError:
    return PodspecError(
        f"{display_name(stored)}: the undo record in its {ANNOTATION} annotation is damaged. Put the annotation back "
        f"from a backup, or remove it to keep today's values for good (kubectl annotate KIND NAME {ANNOTATION}-)"
    )


def with_record(manifest: Manifest, record: Record) -> Manifest:
    """A copy that holds this record; for an empty one, a copy without the annotation."""
    metadata = dict(manifest["metadata"])
    annotations = {key: value for key, value in (metadata.pop("annotations", None) or {}).items() if key != ANNOTATION}
    if record.owners or record.fields_to_disown:
        room = _MAX_ANNOTATIONS - len(ANNOTATION) - sum(len(f"{k}{v}".encode()) for k, v in annotations.items())
        text = _json({"version": VERSION, "kind": manifest["kind"], **_record_data(record)})
        if len(text) > room:
            text = _json({"version": VERSION, "deflated": b64encode(zlib.compress(text.encode())).decode()})
        if len(text) > room:
            raise PodspecError(
                f"{display_name(manifest)}: the undo record would pass Kubernetes' 256 KiB for annotations; "
                "keep large values in a ConfigMap"
            )
        annotations[ANNOTATION] = text
    return {**manifest, "metadata": {**metadata, "annotations": annotations} if annotations else metadata}


def owner_data(owner: Owner) -> dict[str, Any]:
    settings = owner.settings
    return _filled(
        name=owner.name,
        role=owner.role,
        time=owner.time,
        layers=[layer.settings for layer in settings.layers],
        parts={part: [layer.settings for layer in layers] for part, layers in settings.parts.items()},
        container=settings.container,
        strategy=settings.strategy,
        on_nodes=list(settings.on_nodes),
        manifest=owner.definition_outline,
        changes=_changes_data(owner.replayed_changes),
    )


def _record_data(record: Record) -> dict[str, Any]:
    return _filled(
        owners=list(map(owner_data, record.owners)),
        changes=_changes_data(record.changes),
        earlier=[{"digest": each.digest, "changes": _changes_data(each.changes)} for each in record.earlier],
        release=record.fields_to_disown,
    )


def _changes_data(changes: Any) -> list[dict[str, Any]]:
    return [{key: value for key, value in change._asdict().items() if value is not None} for change in changes]


def _filled(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _json(data: Any) -> str:
    """Without <, > and &, which the API server would spell differently and then fail to match in a JSON patch."""
    text = json.dumps(data, separators=(",", ":"), sort_keys=True)
    return text.replace("<", r"\u003c").replace(">", r"\u003e").replace("&", r"\u0026")


def _from_version_1(data: Any, stored: Manifest) -> Record:
    """It holds each owner's changes over the one before, and no settings."""
    owners = [_owner(each) for each in _checked(data["owners"], list)]
    changes = [change for owner in owners for change in owner.replayed_changes]
    holders = {each["kind"] for each in stored["metadata"].get("ownerReferences") or ()}
    is_of_awx = any(change.path[0] == "$spelling" for change in changes)
    if any((kind, stored["kind"]) in _REVISIONS for kind in holders) or (is_of_awx and stored["kind"] != "AWX"):
        return Record()
    if stored["kind"] == "AWX":  # Only the awx role could change its pods.
        owners = [owner._replace(role="awx") if owner.replayed_changes else owner for owner in owners]
    return Record(owners, changes, is_migrated=True)


def _from_version_2(data: Any, stored: Manifest) -> Record:
    if "deflated" in data:
        data = json.loads(zlib.decompressobj().decompress(b64decode(data["deflated"]), _MAX_INFLATED))
    if _checked(data["kind"], str) != stored["kind"]:
        return Record()
    return Record(
        [_owner(each) for each in _checked(data.get("owners", []), list)],
        _changes(data),
        [Revision(_checked(each["digest"], str), _changes(each)) for each in _checked(data.get("earlier", []), list)],
        _checked(data.get("release", {}), dict) or None,
    )


def _owner(data: Any) -> Owner:
    name = _checked(data["name"], str)

    def layers(patches: Any) -> list[Layer]:
        if not all(patch.keys() <= LAYER.fields.keys() for patch in _checked(patches, list)):
            raise ValueError
        return [Layer(f"owner {name!r}", patch) for patch in patches]

    role, container, time = (_checked(data.get(key, ""), str) or None for key in ("role", "container", "time"))
    parts = {part: layers(patches) for part, patches in data.get("parts", {}).items()}
    strategy = _checked(data.get("strategy", {}), dict) or None
    on_nodes = [_checked(each, str) for each in _checked(data.get("on_nodes", []), list)]
    settings = Settings(layers(data.get("layers", [])), parts, container, True, strategy, on_nodes)
    return Owner(name, role, settings, _checked(data.get("manifest", {}), dict) or None, time, _changes(data))


def _changes(data: Any) -> list[Change]:
    return [_change(each) for each in _checked(data.get("changes", []), list)]


def _change(data: Any) -> Change:
    path = tuple(_checked(step, (str, dict)) for step in _checked(data["path"], list))
    if not path or data.keys() - set(Change._fields):
        raise ValueError
    if path[-1] == ORDER:
        for step in [*_checked(data["before"], list), *_checked(data["after"], list)]:
            _checked(step, dict)
    if path[-2:-1] == ("nodeAffinity",):
        for term in (term for side in ("before", "after") for term in dig(data, side, "nodeSelectorTerms") or ()):
            _checked(term, dict)
    return Change(path, data.get("before"), data.get("after"))


def _checked(value: Any, expected: Any) -> Any:
    if not isinstance(value, expected):
        raise TypeError
    return value
