"""Looks for a snapshot where other modules look for their files."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ansible.errors import AnsibleError

from ..plugin_utils._action import KubernetesAction


class ActionModule(KubernetesAction):
    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        snapshot = arguments.get("snapshot")
        if snapshot and isinstance(snapshot, str):
            # A play's default kubeconfig need not exist where there is no cluster.
            arguments["kubeconfig"] = None
            if self._connection.transport == "local":
                with suppress(AnsibleError):  # The module's own error says how to make the file.
                    arguments["snapshot"] = self._find_needle("files", snapshot)
        options = {**self._connection_options(arguments), **arguments}
        return self._execute_module(module_args=options, task_vars=self._variables)

    def _refusal(self, error: Exception) -> dict[str, Any]:
        return {"failed": True, "msg": str(error)}
