"""Runs a role's command on the role's variables."""

from __future__ import annotations

from typing import Any

from ..module_utils._commands.admission import apply_admission
from ..module_utils._commands.awx import apply_awx
from ..module_utils._commands.scheduler import deploy_scheduler, read_server_version
from ..module_utils._plan.pace import PACE_OPTIONS
from ..plugin_utils._host import HostAction
from ..plugin_utils._options import validated

_COMMANDS = {
    command.__name__: command for command in (apply_admission, apply_awx, deploy_scheduler, read_server_version)
}


class ActionModule(HostAction):
    """The action of the admission, awx and scheduler roles."""

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        self._connect(arguments)
        options = self._role_options(arguments) if "variables" in arguments else {}
        return _COMMANDS[arguments["job"]](self, {**options, **arguments.get("options", {})})

    def _prefix(self, arguments: dict[str, Any]) -> str:
        return arguments["variables"][0].partition("_")[0] + "_" if "variables" in arguments else ""

    def _role_options(self, arguments: dict[str, Any]) -> dict[str, Any]:
        prefix, variable_names = self._prefix(arguments), arguments["variables"]
        options = self._prefixed_variables(prefix, (name.removeprefix(prefix) for name in variable_names))
        self._limit_requests(options["request_timeout"], f"{prefix}request_timeout")
        # Older versions of ansible-core give every variable that was set on the command line as text.
        pace_spec = {name: option for name, option in PACE_OPTIONS.items() if name in options}
        return {**options, **validated(pace_spec, {name: options[name] for name in pace_spec})}
