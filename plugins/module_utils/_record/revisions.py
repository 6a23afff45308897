"""Finds a literal in a Deployment's other revisions, when the undo Secret that held it is gone.

`kubectl rollout undo` puts a Deployment's earlier annotations back too. The record that returns may name a Secret that
was deleted once its literal had been restored.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._cluster.ownership import owner_reference
from .._cluster.reader import ClusterReader
from .._objects.kinds import dig, pod_template
from .._objects.reference import Manifest
from .._schema.changes import paths_overlap
from .._schema.shapes import TEMPLATE
from .annotation import read_record
from .literals import secret_names_in
from .record import Record
from .replay import value_at


def literals_in_revisions(reader: ClusterReader, live: Manifest | None, record: Record) -> dict[str, str]:
    """Return, for each reference that is left in the record, the value that the field last had without any owner."""
    sealed_changes = [change for change in record.changes if secret_names_in(change.before)]
    if not (sealed_changes and live and live["kind"] == "Deployment"):
        return {}
    literals: dict[str, str] = {}
    for replica_set in _oldest_first(reader, live):
        recorded = read_record({**replica_set, "kind": live["kind"]}).changes
        for change in sealed_changes:
            if not any(paths_overlap(change.path, other.path) for other in recorded if not other.is_bookkeeping):
                literals.update(_paired(change.before, value_at(TEMPLATE, pod_template(replica_set), change.path)))
    return literals


def _oldest_first(reader: ClusterReader, deployment: Manifest) -> list[Manifest]:
    metadata = deployment["metadata"]
    owned = [
        replica_set
        for replica_set in reader.list_objects("ReplicaSet", metadata["namespace"]) or ()
        if dig(owner_reference(replica_set), "uid") == metadata["uid"]
    ]
    return sorted(
        owned, key=lambda each: int(dig(each, "metadata", "annotations", "deployment.kubernetes.io/revision") or 0)
    )


def _paired(sealed: Any, plain: Any) -> Iterator[tuple[str, str]]:
    """Yield each reference in the sealed value with the text that stands in its place in the plain one."""
    if isinstance(sealed, str) and isinstance(plain, str) and secret_names_in(sealed):
        yield sealed, plain
    elif isinstance(sealed, dict) and isinstance(plain, dict) and sealed.get("name") == plain.get("name"):
        for key, child in sealed.items():
            yield from _paired(child, plain.get(key))
    elif isinstance(sealed, list) and isinstance(plain, list) and len(sealed) == len(plain):
        for pair in zip(sealed, plain):
            yield from _paired(*pair)
