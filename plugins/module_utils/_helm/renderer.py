"""Merges the settings into a chart's rendered text."""

from __future__ import annotations

import hashlib
import json
import re
from typing import NamedTuple

from .._errors import PodspecError, Warn
from .._merge.stack import merge_workload
from .._objects.kinds import pod_template
from .._objects.reference import Manifest
from .._report.rows import Row
from .._schema.changes import Change, changes_between
from .._schema.shapes import TEMPLATE
from .documents import read_document, rewritten, split_documents, workloads_in
from .settings import Settings

# A comment stays in the release and never reaches the cluster. Unlike a value, no schema can forbid it.
_MARK = "podspec.core settings: "


class Rendering(NamedTuple):
    text: str
    rows: list[Row]


def render(text: str, settings: Settings, namespace: str, warn: Warn) -> Rendering:
    """Documents that the settings do not change come back byte for byte."""
    pieces = split_documents(text)
    documents = [read_document(piece) for piece in pieces]
    if problems := settings.unmatched([each for document in documents for each in workloads_in(document)], namespace):
        raise PodspecError("\n".join(problems))
    rows: list[Row] = []
    for index, document in enumerate(documents):
        effect = []
        for workload in workloads_in(document):
            merged = merge_workload(workload, settings.layers_for(workload, namespace), warn)
            rows.append(row_between(workload, merged, namespace))
            if changes := _pod_changes(workload, merged):
                # By place, since a chart may put the revision or random text in a name.
                effect.append([len(rows), [(change.path, change.after) for change in changes]])
                workload.update(merged)
        if effect:
            digest = hashlib.sha256(json.dumps(effect, sort_keys=True).encode()).hexdigest()
            pieces[index] = rewritten(pieces[index], document, _MARK + digest)
    if settings.defaults and not rows:
        warn("The chart has no workload, so helm_defaults changes nothing")
    return Rendering("".join(pieces), rows)


def marks_in(text: str) -> list[str]:
    """Equal for two renderings in which the settings had the same effect, even if the chart rolls dice."""
    return sorted(re.findall(rf"# {re.escape(_MARK)}([0-9a-f]+)", text))


def row_between(before: Manifest, after: Manifest, namespace: str) -> Row:
    changes, metadata = _pod_changes(before, after), after.get("metadata") or {}
    names = {
        "name": metadata.get("name") or metadata.get("generateName"),
        "namespace": metadata.get("namespace") or namespace,
    }
    return Row.of({**after, "metadata": names}, "changed" if changes else "unchanged", changes)


def _pod_changes(before: Manifest, after: Manifest) -> list[Change]:
    return list(changes_between(TEMPLATE, pod_template(before), pod_template(after)))
