"""The action of podspec.core.settings_info, which the audit playbook runs too."""

from __future__ import annotations

from typing import Any

from ..module_utils._commands.settings_info.command import OPTIONS, audit
from ..plugin_utils._host import HostAction
from ..plugin_utils._options import validated


class ActionModule(HostAction):
    """Reads the options, and runs the command."""

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        options, prefix = self._info_options(arguments, OPTIONS)
        return audit(self, validated(OPTIONS, options, prefix), prefix)

    def _prepare(self, arguments: dict[str, Any]) -> None:
        """Begin no report, since this task has no such option."""

    def _refusal(self, error: Exception) -> dict[str, Any]:
        return {"failed": True, "msg": str(error)}
