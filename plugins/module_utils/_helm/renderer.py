"""Merges the settings into a chart's rendered text."""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any, NamedTuple

from .._apply.edits import Edit
from .._apply.report import plan_result
from .._errors import PodspecError, Warn
from .._merge.stack import merge_workload
from .._objects.kinds import pod_template
from .._schema.changes import Change, changes_between
from .._schema.shapes import TEMPLATE
from .documents import Manifest, read_document, rewritten, split_documents, workloads_in
from .settings import Settings

# A comment stays in the release and never reaches the cluster. Unlike a value, no schema can forbid it.
_MARK = "podspec.core settings: "


class Rendering(NamedTuple):
    text: str
    rows: list[dict[str, Any]]
    diffs: list[dict[str, str]]


def render(text: str, settings: Settings, namespace: str, warn: Warn) -> Rendering:
    """Documents that the settings do not change come back byte for byte."""
    pieces = split_documents(text)
    documents = [read_document(piece) for piece in pieces]
    if problems := settings.unmatched([each for document in documents for each in workloads_in(document)], namespace):
        raise PodspecError("; ".join(problems[:5]))
    edits: list[Edit] = []
    for index, document in enumerate(documents):
        effect = []
        for workload in workloads_in(document):
            merged = merge_workload(workload, settings.layers_for(workload, namespace), warn)
            edits.append(edit := edit_between(workload, merged, namespace))
            if edit.changes:
                # By place, since a chart may put the revision or random text in a name.
                effect.append([len(edits), [(change.path, change.after) for change in edit.changes]])
                workload.update(merged)
        if effect:
            digest = hashlib.sha256(json.dumps(effect, sort_keys=True).encode()).hexdigest()
            pieces[index] = rewritten(pieces[index], document, _MARK + digest)
    if settings.defaults and not edits:
        warn("The chart has no workload, so helm_defaults changes nothing")
    plan = plan_result(edits)
    rows = [{key: row[key] for key in ("kind", "namespace", "name", "fields")} for row in plan["rows"]]
    return Rendering("".join(pieces), rows, plan["diffs"])


def marks_in(text: str) -> list[str]:
    """Equal for two renderings in which the settings had the same effect, even if the chart rolls dice."""
    return sorted(re.findall(rf"# {re.escape(_MARK)}([0-9a-f]+)", text))


def edit_between(before: Manifest, after: Manifest, namespace: str) -> Edit:
    changes: list[Change] = list(changes_between(TEMPLATE, pod_template(before), pod_template(after)))
    metadata = after.get("metadata") or {}
    name = metadata.get("name") or metadata.get("generateName")
    result = {
        "apiVersion": "",
        **after,
        "metadata": {"name": name, "namespace": metadata.get("namespace") or namespace},
    }
    return Edit(result, after if changes else None, changes, [], "changed" if changes else "unchanged")
