"""Compares a dry run of an upgrade with the deployed release."""

from __future__ import annotations

from typing import Any

from .._objects.kinds import display_name
from .._report.rows import Row
from .documents import read_workloads
from .renderer import marks_in, row_between

# A release as Helm prints it in JSON.
Release = dict[str, Any]


def is_same(deployed: Release, listed: dict[str, Any], rehearsed: Release) -> bool:
    """By chart version, values and the settings' effect. `listed` is the deployed release's row in `helm list`."""
    chart = rehearsed["chart"]["metadata"]
    return (
        (listed["chart"], listed["app_version"]) == (f"{chart['name']}-{chart['version']}", chart.get("appVersion", ""))
        and (deployed.get("config") or {}) == (rehearsed.get("config") or {})
        and marks_in(_text(deployed)) == marks_in(_text(rehearsed))
    )


def upgraded_rows(deployed: Release, rehearsed: Release) -> list[Row]:
    """What the upgrade does to the pod templates of the workloads that exist."""
    before, after = (
        {display_name(each): each for each in read_workloads(_text(release))} for release in (deployed, rehearsed)
    )
    return [row_between(before[name], each, rehearsed["namespace"]) for name, each in after.items() if name in before]


def hook_workloads(release: Release) -> list[str]:
    """Without the chart's tests, which no install runs."""
    hooks = [hook for hook in release.get("hooks") or () if hook.get("events") != ["test"]]
    return [display_name(each) for hook in hooks for each in read_workloads(hook["manifest"])]


def _text(release: Release) -> str:
    return "\n---\n".join([release.get("manifest", ""), *(hook["manifest"] for hook in release.get("hooks") or ())])
