"""The forecast behind the findings about a deployer."""

from ansible_collections.podspec.core.plugins.module_utils._cluster.access import ClusterAccess
from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._commands.apply.request import read_request
from ansible_collections.podspec.core.plugins.module_utils._plan.deployer_findings import forecast_of
from ansible_collections.podspec.core.plugins.module_utils._plan.planner import edit_goals
from ansible_collections.podspec.core.plugins.module_utils._plan.settings_goal import settings_goals
from ansible_collections.podspec.core.plugins.module_utils._record.record import Owner
from ansible_collections.podspec.core.plugins.module_utils._selection.selection import checked_selection


def forecast_for(host, options):
    """Return the forecast for the one object that these options of `apply` select, or None if they set nothing."""
    access, request = ClusterAccess(ClusterReader(host.api), host.warn, False), read_request(options, "", host.warn)
    selection = checked_selection(access.reader, host.warn, request.selection)
    goals = settings_goals(list(selection.selected.values()), Owner(options["owner"]), [], selection.context)
    [edit] = edit_goals(access, selection.context, goals)
    return forecast_of(access, edit)
