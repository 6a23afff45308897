"""The undo record: an annotation with what each owner set and what it replaced. See docs/undo-record.md."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from .._errors import PodspecError
from .._objects.kinds import dig, display_name
from .._schema.changes import ORDER, Change

ANNOTATION = "podspec.core/undo"
VERSION = 1
# Under this key a view may say how its values are written, so that undo can restore a text to the letter.
SPELLING = "$spelling"
_MAX_ANNOTATIONS = 256 * 1024
_REVISIONS = {("Deployment", "ReplicaSet"), ("DeploymentConfig", "ReplicationController")}
_MEND = (
    "Put the annotation back from a backup, or remove it to keep today's values for good "
    f"(kubectl annotate KIND NAME {ANNOTATION}-)"
)


class Entry(NamedTuple):
    owner: str
    changes: list[Change]
    manifest: dict[str, Any] | None = None  # The outline of the definition that was last applied.

    def says_the_same(self, other: Entry) -> bool:
        """Bookkeeping shifts as others edit the object, and is not worth a write."""
        mine, theirs = (
            {
                json.dumps(change, sort_keys=True)
                for change in entry.changes
                if not change.is_bookkeeping and change.path[0] != SPELLING
            }
            for entry in (self, other)
        )
        return mine == theirs and self.manifest == other.manifest


def read_record(stored: dict[str, Any]) -> list[Entry]:
    text = dig(stored, "metadata", "annotations", ANNOTATION)
    # These controllers copy their own annotations, our record among them, to each revision that they make.
    owners = {each.get("kind") for each in dig(stored, "metadata", "ownerReferences") or ()}
    if text is None or any((owner, stored["kind"]) in _REVISIONS for owner in owners):
        return []
    subject = f"{display_name(stored)}: the undo record in its {ANNOTATION} annotation"
    try:
        record = json.loads(text)
        if isinstance(record["version"], int) and record["version"] > VERSION:
            raise PodspecError(f"{subject} has version {record['version']}, newer than {VERSION}; upgrade podspec.core")
        entries = [_entry(each) for each in _checked(record["owners"], list)]
        if record["version"] != VERSION or len({entry.owner for entry in entries}) != len(entries):
            raise ValueError
    except (ValueError, TypeError, KeyError, RecursionError):
        raise PodspecError(f"{subject} is damaged. {_MEND}") from None
    return entries


def with_record(manifest: dict[str, Any], entries: list[Entry]) -> dict[str, Any]:
    """A copy that holds these entries; with none, a copy without the annotation."""
    metadata = dict(manifest["metadata"])
    annotations = {key: value for key, value in (metadata.pop("annotations", 0) or {}).items() if key != ANNOTATION}
    if entries:
        record = {"version": VERSION, "owners": [_entry_data(entry) for entry in entries]}
        annotations[ANNOTATION] = json.dumps(record, separators=(",", ":"), sort_keys=True)
        if sum(len(f"{key}{value}".encode()) for key, value in annotations.items()) > _MAX_ANNOTATIONS:
            raise PodspecError(
                f"{display_name(manifest)}: the undo record would pass Kubernetes' 256 KiB for annotations; "
                "keep large values in a ConfigMap"
            )
    return {**manifest, "metadata": {**metadata, "annotations": annotations} if annotations else metadata}


def _entry_data(entry: Entry) -> dict[str, Any]:
    changes = [{key: value for key, value in each._asdict().items() if value is not None} for each in entry.changes]
    return {"name": entry.owner, "changes": changes, **({"manifest": entry.manifest} if entry.manifest else {})}


def _entry(data: Any) -> Entry:
    changes = [_change(each) for each in _checked(data["changes"], list)]
    return Entry(_checked(data["name"], str), changes, _checked(data.get("manifest", {}), dict) or None)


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
