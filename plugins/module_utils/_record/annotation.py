"""Reads the undo record from an object's annotation, and writes it there."""

from __future__ import annotations

import json
import zlib
from base64 import b64decode, b64encode
from typing import Any

from .._errors import PodspecError
from .._objects.kinds import dig, display_name
from .._objects.reference import Manifest
from .record import Record
from .stored_form import expect_type, record_data, record_from_data
from .version_1 import as_version_2

ANNOTATION = "podspec.core/undo"
VERSION = 3

# Kubernetes allows this many bytes for all the annotations of one object, keys included.
_MAX_ANNOTATIONS_SIZE = 256 * 1024
_MAX_INFLATED_SIZE = 64 * _MAX_ANNOTATIONS_SIZE


def record_text(stored: Manifest | None) -> str | None:
    """Return the text of the object's undo annotation, or None if it has none."""
    return dig(stored, "metadata", "annotations", ANNOTATION)


def read_record(stored: Manifest | None) -> Record:
    """Return the object's undo record, which is empty if the object has none.

    Controllers copy annotations to the objects that they create. Such a copy also reads as an empty record.
    """
    text = record_text(stored)
    if not stored or text is None:
        return Record()
    try:
        data = _in_current_version(json.loads(text), stored)
        is_copy = expect_type(data["kind"], str) != stored["kind"]
        return Record() if is_copy else record_from_data(data)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, zlib.error):
        raise damaged_record_error(stored) from None


def with_record(manifest: Manifest, record: Record) -> Manifest:
    """Return a copy of the manifest that holds this record. An empty record removes the annotation."""
    metadata = dict(manifest["metadata"])
    annotations = dict(metadata.pop("annotations", None) or {})
    annotations.pop(ANNOTATION, None)
    if record.owners or record.fields_to_disown:
        used = len(ANNOTATION) + sum(len(f"{key}{value}".encode()) for key, value in annotations.items())
        annotations[ANNOTATION] = _text_that_fits(manifest, record, room=_MAX_ANNOTATIONS_SIZE - used)
    if annotations:
        metadata["annotations"] = annotations
    return {**manifest, "metadata": metadata}


def damaged_record_error(stored: Manifest) -> PodspecError:
    """Return the error for an object whose undo record makes no sense."""
    return PodspecError(
        f"{display_name(stored)}: the undo record in its {ANNOTATION} annotation is damaged. Put the annotation back "
        f"from a backup, or remove it to keep today's values for good (kubectl annotate KIND NAME {ANNOTATION}-)"
    )


def _in_current_version(data: Any, stored: Manifest) -> Any:
    """Return the annotation's data in the current version of the format, and not compressed."""
    version = expect_type(data["version"], int)
    if version > VERSION:
        raise PodspecError(
            f"{display_name(stored)}: the undo record in its {ANNOTATION} annotation has version "
            f"{version}, newer than {VERSION}; upgrade podspec.core"
        )
    if version == 1:
        return as_version_2(data, stored)
    # Version 3 has only added to version 2, so the data of version 2 is valid as it is.
    if version not in (2, VERSION):
        raise ValueError
    if "deflated" in data:
        return json.loads(zlib.decompressobj().decompress(b64decode(data["deflated"]), _MAX_INFLATED_SIZE))
    return data


def _text_that_fits(manifest: Manifest, record: Record, room: int) -> str:
    """Return the record as text of at most `room` bytes, compressed only if it must be."""
    text = _as_json({"version": VERSION, "kind": manifest["kind"], **record_data(record)})
    if len(text) > room:
        text = _as_json({"version": VERSION, "deflated": b64encode(zlib.compress(text.encode())).decode()})
    if len(text) > room:
        raise PodspecError(
            f"{display_name(manifest)}: the undo record would pass Kubernetes' 256 KiB for annotations; "
            "keep large values in a ConfigMap"
        )
    return text


def _as_json(data: Any) -> str:
    text = json.dumps(data, separators=(",", ":"), sort_keys=True)
    # The API server escapes these three characters, and would then fail to match the text in a JSON patch's test.
    return text.replace("<", r"\u003c").replace(">", r"\u003e").replace("&", r"\u0026")
