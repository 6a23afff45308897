"""The action of podspec.core.drain, which the drain playbook runs too."""

from __future__ import annotations

from typing import Any

from ..module_utils._commands.drain import OPTIONS, drain
from ..module_utils._report.drain_report import drain_result
from ..module_utils._report.report import Report
from ..plugin_utils._host import HostAction
from ..plugin_utils._options import validated


class ActionModule(HostAction):
    """Reads the options, and runs the command."""

    _subject = "Drain"

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        given, prefix = self._info_options(arguments, OPTIONS)
        options = validated(OPTIONS, given, prefix)
        self._limit_requests(options["request_timeout"], f"{prefix}request_timeout")
        return drain(self, options, prefix)

    def _refusal(self, error: Exception) -> dict[str, Any]:
        return drain_result(Report([], error=str(error)))
