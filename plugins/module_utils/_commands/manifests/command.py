"""podspec.core.manifests, from its options to its result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._checkout.destination import Destination
from ..._checkout.files import FileChange, check_inside, locked, replace_files
from ..._checkout.post_renderer import is_helm_release
from ..._cluster.access import ClusterAccess
from ..._cluster.reader import ClusterReader
from ..._cluster.snapshot import Snapshot
from ..._errors import PodspecError, Warn
from ..._findings.check import Preflight
from ..._report.rows import Row
from ..._run.host import Host
from ..._sources.context import Context
from ..._wording import abridged
from .destinations import open_destinations
from .judging import judged_rows
from .merging import merge_subjects, plan_files
from .outcome import refuse_unrelated_task
from .request import Request, read_request
from .result import task_result
from .selecting import settings_of_subjects
from .subjects import Subject, read_releases, subjects_of

_USE_GIT = "plain manifests keep no record of their former values; take the change back with git, as in `git revert`"


def manifests(host: Host, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Write the settings into the files on the task's host, and return the task's result."""
    return host.query(write_manifests, read_request(options, prefix, host.warn))


def write_manifests(access: ClusterAccess, request: Request) -> dict[str, Any]:
    """Plan the files, judge their pods, and only then replace them. This is a query, and only reads the cluster."""
    if request.snapshot:
        access = access._replace(reader=ClusterReader(Snapshot(request.snapshot, access.warn)))
    with locked(request.path):
        rows, changes = _plan(access, request)
        if not (access.check_mode or any(row.problem for row in rows)):
            replace_files(changes)
    return task_result(rows, changes, access.check_mode)


def _plan(access: ClusterAccess, request: Request) -> tuple[list[Row], list[FileChange]]:
    destinations, remarks = open_destinations(request, access.warn)
    items = [item for destination in destinations for item in destination.items]
    releases = read_releases(access, request, items)
    needs_cluster = request.check.mode is not Preflight.SKIP or releases or request.snapshot
    context = Context(access.reader if needs_cluster else None, [item.beneath for item in items])
    subjects = subjects_of(destinations, releases, request, context)
    if request.is_undo:
        _check_undo(request, destinations, subjects, access.warn)
        merged = {}
    else:
        settings = settings_of_subjects(access, request, context, destinations, releases, subjects, remarks)
        merged = merge_subjects(request, context, subjects, settings, access.warn)
    changes, outcomes = plan_files(destinations, releases, subjects, merged, request.is_undo, access.warn)
    check_inside(changes, request.path)
    refuse_unrelated_task(outcomes, request)
    return judged_rows(access, request, context, outcomes, items), changes


def _check_undo(request: Request, destinations: Sequence[Destination], subjects: Sequence[Subject], warn: Warn) -> None:
    """Raise if the path holds nothing but plain manifests, which do not tell what was written into them."""
    has_release = any(is_helm_release(item.beneath) for destination in destinations for item in destination.items)
    if not (has_release or any(destination.keeps_originals for destination in destinations)):
        raise PodspecError(f"{request.prefix}state cannot be absent for {request.path}: {_USE_GIT}")
    if files := {subject.item.file for subject in subjects if subject.source.has_pods and not subject.keeps_original}:
        warn(f"The workloads in {abridged(sorted(files), 3)} stay as they are, since {_USE_GIT}")
