"""Compares a dry run of an upgrade with the deployed release."""

from __future__ import annotations

from typing import Any

from .._objects.kinds import display_name
from .._objects.reference import Manifest
from .._report.rows import Row
from .._sources.context import Context
from .._sources.registry import source_of
from .._sources.source import PodSource
from .documents import read_workloads
from .renderer import marks_in, row_between

# This is a release as Helm prints it in JSON.
Release = dict[str, Any]


def is_same(deployed: Release, listed: dict[str, Any], rehearsed: Release) -> bool:
    """Return whether the chart's version, the values and the settings' effect are all the same.

    `listed` is the deployed release's entry in `helm list`.
    """
    chart = rehearsed["chart"]["metadata"]
    return (
        listed["chart"] == f"{chart['name']}-{chart['version']}"
        and listed["app_version"] == chart.get("appVersion", "")
        and (deployed.get("config") or {}) == (rehearsed.get("config") or {})
        and marks_in(_text(deployed)) == marks_in(_text(rehearsed))
    )


def dropped_values(before: Any, after: Any, path: str = "") -> list[str]:
    """Return the names of the values that the release has and that the upgrade does not give."""
    if not isinstance(before, dict) or not isinstance(after, dict):
        return []
    names: list[str] = []
    for key, value in before.items():
        names += dropped_values(value, after[key], f"{path}{key}.") if key in after else [path + key]
    return names


def upgraded_rows(deployed: Release, rehearsed: Release, crds: list[Manifest]) -> list[Row]:
    """Return what the upgrade does to the pod templates of the workloads that exist."""
    before = {display_name(manifest): manifest for manifest, _source in _with_pods(_text(deployed), crds)}
    return [
        row_between(source, before[display_name(manifest)], manifest, rehearsed["namespace"])
        for manifest, source in _with_pods(_text(rehearsed), crds)
        if display_name(manifest) in before
    ]


def hook_workloads(release: Release, crds: list[Manifest]) -> list[str]:
    """Return the names of the hooks that have pods, without the chart's tests, which no install runs."""
    hooks = [hook for hook in release.get("hooks") or () if hook.get("events") != ["test"]]
    return [display_name(manifest) for hook in hooks for manifest, _source in _with_pods(hook["manifest"], crds)]


def _with_pods(text: str, crds: list[Manifest]) -> list[tuple[Manifest, PodSource]]:
    context = Context(None, crds)
    pairs = [(manifest, source_of(manifest, context)) for manifest in read_workloads(text)]
    return [(manifest, source) for manifest, source in pairs if source.has_pods]


def _text(release: Release) -> str:
    return "\n---\n".join([release.get("manifest", ""), *(hook["manifest"] for hook in release.get("hooks") or ())])
