"""Finds a snapshot beside the playbook, as other modules find their files."""

from __future__ import annotations

import os
from typing import Any

from ..plugin_utils._connected_action import ConnectedAction


class ActionModule(ConnectedAction):
    def run(self, tmp: Any = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        snapshot = self._task.args.get("snapshot")
        if snapshot and isinstance(snapshot, str) and self._connection.transport == "local":
            search_path = self._task.get_search_path()
            directories = [directory for base in search_path for directory in (os.path.join(base, "files"), base)]
            paths = (os.path.join(directory, snapshot) for directory in directories)
            self._task.args["snapshot"] = next(filter(os.path.isfile, paths), snapshot)
        return super().run(tmp, task_vars)
