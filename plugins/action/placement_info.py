"""The action of podspec.core.placement_info, which the check and why playbooks run too."""

from __future__ import annotations

import os
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._commands.placement_info.command import ask
from ..module_utils._commands.placement_info.request import OPTIONS, read_paths
from ..plugin_utils._host import HostAction
from ..plugin_utils._options import validated


class ActionModule(HostAction):
    """Reads the options, finds the files that they name, and runs the command."""

    _subject = "Placement"

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        options, prefix = self._info_options(arguments, OPTIONS)
        # A shipped playbook's paths start where the command was typed, and are not searched for.
        if self.is_local and not prefix:
            options["src"] = [self._located(path) for path in read_paths(options.get("src"), "src")]
            if self._has_snapshot and isinstance(options["snapshot"], str):
                options["snapshot"] = self._located(options["snapshot"])
        return ask(self, validated(OPTIONS, options, prefix), prefix)

    def _refusal(self, error: Exception) -> dict[str, Any]:
        return {"failed": True, "msg": str(error)}

    def _located(self, path: str) -> str:
        """Return where other modules would find the file, from the playbook's directory if it is below that."""
        try:
            full_path = self.find_file(path)
        except AnsibleError:
            # The command's own error says how to fix the path.
            return path
        return full_path.removeprefix(os.path.join(self.playbook_directory, "")) or full_path
