"""placement_info, from its options to its result."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..._cluster.access import ClusterAccess
from ..._cluster.reader import ClusterReader
from ..._cluster.snapshot import Snapshot
from ..._errors import PodspecError, Warn
from ..._layers.where import Where
from ..._objects.kinds import is_workload
from ..._predict.predict import judge
from ..._predict.scenario import Scenario, pod_models_keeping
from ..._run.host import Host
from ..._selection.namespaces import SearchedNamespaces
from ..._wording import abridged, counted
from .answer import Answer, Skipped
from .drain.answers import drain_answers
from .drain.nodes import RemovedNodes, read_removed_nodes
from .manifests.entries import given_entries
from .output.page import page
from .output.table import failure, table
from .pending import is_pending, pending_answers
from .reading import ClusterReading
from .request import Request, read_request


def ask(host: Host, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Return the result of a placement_info task. `prefix` is what the user writes before the options' names."""
    return host.query(answer_placement, {**options, "context": host.context}, prefix)


def answer_placement(access: ClusterAccess, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Judge the subjects that the options name, in the snapshot or else in the live cluster."""
    # The page shows the warnings too.
    warnings: list[str] = []

    def warn(message: str) -> None:
        warnings.append(message)
        access.warn(message)

    request = read_request(options, prefix, warn)
    reader = ClusterReader(Snapshot(options["snapshot"], warn)) if options["snapshot"] else access.reader
    reading = ClusterReading(reader)
    removed = _removed_nodes(request, reading, warn)
    reading.scenario = Scenario(removed.names)
    answers: list[Answer] = []
    skipped: list[Skipped] = []
    if request.is_drain:
        reading.scenario = Scenario(
            removed.names, pod_models_keeping(lambda pod: pod["spec"].get("nodeName") in removed.names)
        )
        answers, skipped = drain_answers(request, removed, reading, warn)
    elif request.pending:
        reading.scenario = Scenario(removed.names, pod_models_keeping(is_pending))
        scope = SearchedNamespaces(reading.reader, request.wanted.namespaces)
        answers = pending_answers(request, reading, scope, warn)
    lead = _lead(request, removed, answers)
    if request.has_workloads:
        given, skipped = _of_workloads(request, reading, warn)
        answers = given + answers
    if options["report"]:
        title = _title(options["snapshot"] or options.get("context"), removed)
        _write(options["report"], page(title, answers, skipped, reading, dict.fromkeys(warnings)), prefix)
    problem = failure(answers, request.fail_on)
    return {
        "changed": False,
        "workloads": [each.row for each in answers],
        "skipped_items": [each._asdict() for each in skipped],
        "table": [*lead, *table(answers, skipped, reading.nodes if answers else {})],
        **({"failed": True, "msg": problem} if problem else {}),
    }


def _removed_nodes(request: Request, reading: ClusterReading, warn: Warn) -> RemovedNodes:
    if request.without_nodes is None:
        return RemovedNodes(set())
    where = Where(f"{request.wanted.prefix}without_nodes")
    if not reading.nodes:
        raise where.error("the cluster has no nodes, or this account may not list them; grant it that right")
    return read_removed_nodes(request.without_nodes, where, reading.nodes, warn)


def _of_workloads(request: Request, reading: ClusterReading, warn: Warn) -> tuple[list[Answer], list[Skipped]]:
    entries, skipped = given_entries(request, reading, warn)
    if request.wanted.components and reading.reader.is_live:
        from .components import selected_entries  # It loads the planner, which no other subject needs.

        selected, unselected = selected_entries(request, reading.reader, warn)
        entries, skipped = entries + selected, skipped + unselected
    manifests = [each.manifest for each in entries]
    judged = judge(
        manifests,
        reading.reader,
        warn,
        request.namespace,
        request.node_pools,
        request.together,
        scenario=reading.scenario,
    )
    if not judged:
        subject = "components select" if request.definition is None else "definition holds"
        warn(f"{subject} no workload, so nothing was judged.")
    if unjudged := [each.label for each in skipped if each.kind]:
        warn(f"These were not judged, and the table says why: {abridged(unjudged, 5)}")
    workloads = (each for each in entries if is_workload(each.manifest))
    return [Answer.of(one, **each.fields).having(each.findings) for each, one in zip(workloads, judged)], skipped


def _title(cluster: str | None, removed: RemovedNodes) -> str:
    title = f"Placement in {cluster}" if cluster else "Placement"
    return f"{title} without {abridged(sorted(removed.names), 3)}" if removed.names else title


def _lead(request: Request, removed: RemovedNodes, answers: list[Answer]) -> list[str]:
    lines = []
    if removed.names:
        lines.append(f"Without {counted(len(removed.names), 'node')}: {abridged(sorted(removed.names), 5)}")
    if request.is_drain and not answers:
        lines.append("No pod there needs another node.")
    if request.pending and not answers:
        named = f" under the name {request.name}" if request.name else ""
        lines.append(f"No Pending pod was found{named}.")
    return lines


def _write(path: str, text: str, prefix: str) -> None:
    try:
        Path(path).write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise PodspecError(
            f"{prefix}report: {path} cannot be written ({error.strerror}); name a file in a folder that exists"
        ) from None
