from __future__ import annotations

from typing import Any

from ..plugin_utils._connected_action import ConnectedAction


class ActionModule(ConnectedAction):
    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        request = arguments["request"]
        request.update({key: self._settings_in(name) for key, name in request.pop("variables", {}).items()})
        return super()._act(arguments)
