from __future__ import annotations

from typing import Any

from ..module_utils._commands.admission import apply_admission
from ..module_utils._commands.awx import apply_awx
from ..module_utils._commands.scheduler import deploy_scheduler, read_server_version
from ..module_utils._plan.pace import PACE_OPTIONS
from ..plugin_utils._host import HostAction, validated

_JOBS = {job.__name__: job for job in (apply_admission, apply_awx, deploy_scheduler, read_server_version)}


class ActionModule(HostAction):
    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        self._connect(arguments)
        names = arguments.get("variables", ())
        options = {name.partition("_")[2]: self._variable(name) for name in names}
        for name in (name for name in names if name.endswith("_request_timeout")):
            self._limit_requests(options["request_timeout"], name)
        # Older cores give every variable that was set on the command line as text.
        paced = {name: option for name, option in PACE_OPTIONS.items() if name in options}
        options.update(validated(paced, {name: options[name] for name in paced}))
        return _JOBS[arguments["job"]](self, {**options, **arguments.get("options", {})})
