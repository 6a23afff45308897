"""The action of podspec.core.manifests, which the playbook of that name runs too."""

from __future__ import annotations

from typing import Any

from ..module_utils._commands.manifests.command import manifests
from ..module_utils._commands.manifests.request import OPTIONS
from ..plugin_utils._host import HostAction
from ..plugin_utils._options import validated


class ActionModule(HostAction):
    """Reads the options, and runs the command."""

    _subject = "Manifests"

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        options, prefix = self._info_options(arguments, OPTIONS)
        options = validated(OPTIONS, options, prefix)
        self._limit_requests(options["request_timeout"], f"{prefix}request_timeout")
        return manifests(self, options, prefix)

    def _refusal(self, error: Exception) -> dict[str, Any]:
        return {**super()._refusal(error), "files": []}
