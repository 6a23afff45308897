"""podspec.core.settings_info, from its options to its result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._cluster.access import ClusterAccess
from ..._errors import Warn
from ..._layers.where import Where
from ..._record.owners import EVERY_OWNER
from ..._report.rows import Row
from ..._report.settings_report import SettingsReport
from ..._run.host import Host
from ..._selection.namespaces import SearchedNamespaces
from ..._selection.selector import read_namespaces
from ..._wording import suggestion
from .policies import installed_policies
from .search import objects_with_record
from .settings import settings_rows

OPTIONS: dict[str, dict[str, Any]] = {"namespace": {"type": "raw", "default": "*"}, "owner": {"type": "str"}}


def audit(host: Host, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Return the result of a settings_info task. `prefix` is what the user writes before the options' names."""
    return host.query(list_settings, options, prefix)


def list_settings(access: ClusterAccess, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Read the undo records and the admission policies in the namespaces that the options name. This is a query."""
    reader, warn = access.reader, access.warn
    scope = SearchedNamespaces(reader, read_namespaces(options["namespace"], Where(f"{prefix}namespace"), warn))
    scope.check(f"{prefix}namespace")
    rows = settings_rows(reader, objects_with_record(reader, scope, prefix, warn))
    if options["owner"] and options["owner"] != EVERY_OWNER:
        rows = _of_owner(rows, options["owner"], prefix, warn)
    report = SettingsReport(rows, installed_policies(reader, scope, warn))
    for problem in report.problem_lines():
        warn(problem)
    return report.result()


def _of_owner(rows: Sequence[Row], owner: str, prefix: str, warn: Warn) -> list[Row]:
    """Return the rows with only this owner's settings, and warn if only other owners have any."""
    owners = sorted({setting.owner for row in rows for setting in row.settings})
    if owners and owner not in owners:
        warn(f"{prefix}owner: {owner!r} has set nothing there; {suggestion(owner, owners)}")
    return [row._replace(settings=[setting for setting in row.settings if setting.owner == owner]) for row in rows]
