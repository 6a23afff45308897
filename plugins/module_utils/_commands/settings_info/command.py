"""podspec.core.settings_info, from its options to its result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._cluster.access import ClusterAccess
from ..._errors import Warn
from ..._layers.where import Where
from ..._objects.reference import Manifest
from ..._record.owners import EVERY_OWNER
from ..._report.rows import Row
from ..._report.settings_report import InstalledPolicy, SettingsReport
from ..._run.host import Host
from ..._selection.namespaces import SearchedNamespaces
from ..._selection.selector import read_names, read_namespaces
from ..._wording import nearest, suggestion
from .policies import installed_policies
from .search import objects_with_record
from .settings import settings_rows

OPTIONS: dict[str, dict[str, Any]] = {
    "namespace": {"type": "raw", "default": "*"},
    "name": {"type": "raw"},
    "owner": {"type": "str"},
}


def audit(host: Host, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Return the result of a settings_info task. `prefix` is what the user writes before the options' names."""
    return host.query(list_settings, options, prefix)


def list_settings(access: ClusterAccess, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Read the undo records and the admission policies in the namespaces that the options name. This is a query."""
    reader, warn = access.reader, access.warn
    scope = SearchedNamespaces(reader, read_namespaces(options["namespace"], Where(f"{prefix}namespace"), warn))
    scope.check(f"{prefix}namespace")
    names = read_names(options["name"], Where(f"{prefix}name"), warn)
    objects, policies = objects_with_record(reader, scope, prefix, warn), installed_policies(reader, scope, warn)
    if names:
        _warn_of_unknown_names(names, objects, policies, prefix, warn)
        objects = [manifest for manifest in objects if manifest["metadata"]["name"] in names]
        policies = [policy for policy in policies if policy.name in names]
    rows = settings_rows(reader, objects)
    if options["owner"] and options["owner"] != EVERY_OWNER:
        rows = _of_owner(rows, options["owner"], prefix, warn)
    report = SettingsReport(rows, policies)
    for problem in report.problem_lines():
        warn(problem)
    return report.result()


def _warn_of_unknown_names(
    names: Sequence[str], objects: Sequence[Manifest], policies: Sequence[InstalledPolicy], prefix: str, warn: Warn
) -> None:
    known = {*(manifest["metadata"]["name"] for manifest in objects), *(policy.name for policy in policies)}
    for name in names:
        if name not in known:
            hint = f"; did you mean {guess}?" if (guess := nearest(name, known)) else ""
            warn(f"{prefix}name: nothing named {name!r} has settings there{hint}")


def _of_owner(rows: Sequence[Row], owner: str, prefix: str, warn: Warn) -> list[Row]:
    """Return the rows with only this owner's settings, and warn if only other owners have any."""
    owners = sorted({setting.owner for row in rows for setting in row.settings})
    if owners and owner not in owners:
        warn(f"{prefix}owner: {owner!r} has set nothing there; {suggestion(owner, owners)}")
    return [row._replace(settings=[setting for setting in row.settings if setting.owner == owner]) for row in rows]
