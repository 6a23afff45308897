"""Checks the names of a role's variables, for the roles whose other tasks are plain modules."""

from __future__ import annotations

from typing import Any

from ..plugin_utils._action import KubernetesAction


class ActionModule(KubernetesAction):
    """The first task of the scheduler and test_cluster roles."""

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        self._check_variable_names(arguments["prefix"])
        return {"changed": False}

    def _refusal(self, error: Exception) -> dict[str, Any]:
        return {"failed": True, "msg": str(error)}
