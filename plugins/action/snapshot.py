"""The action of podspec.core.snapshot, which the playbook of that name runs too."""

from __future__ import annotations

from typing import Any

from ..module_utils._commands.snapshot.command import OPTIONS, take_snapshot
from ..plugin_utils._host import HostAction
from ..plugin_utils._options import validated


class ActionModule(HostAction):
    """Reads the options, and runs the command."""

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        options, prefix = self._info_options(arguments, OPTIONS)
        if options.get("dest") and isinstance(options["dest"], str):
            options["dest"] = self._own_file(options["dest"], f"{prefix}dest")
        return take_snapshot(self, validated(OPTIONS, options, prefix), prefix)

    def _prepare(self, arguments: dict[str, Any]) -> None:
        """Begin no report, since this task has no such option."""

    def _refusal(self, error: Exception) -> dict[str, Any]:
        return {"failed": True, "msg": str(error)}
