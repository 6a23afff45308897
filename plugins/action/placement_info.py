"""Looks for files where other modules look for theirs."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._commands.placement_info.command import ask
from ..module_utils._commands.placement_info.request import OPTIONS, read_paths
from ..plugin_utils._host import HostAction, validated


class ActionModule(HostAction):
    _is_offline = False

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if arguments.get("snapshot"):
            arguments["kubeconfig"] = None  # A play's default kubeconfig need not exist where there is no cluster.
        options, self._prefix = self._info_options(arguments, OPTIONS)
        if options.get("snapshot"):
            self._credentials, self._is_offline = {}, True
        if self._connection.transport == "local":
            options["src"] = [self._located(path) for path in read_paths(options.get("src"), f"{self._prefix}src")]
            for name in ("snapshot", "report") if self._prefix else ("snapshot",):
                if options.get(name) and isinstance(options[name], str):
                    options[name] = self._located(options[name])
        return ask(self, validated(OPTIONS, options, self._prefix), self._prefix)

    def _refusal(self, error: Exception) -> dict[str, Any]:
        return {"failed": True, "msg": str(error)}

    def _cluster_line(self) -> list[str]:
        return [] if self._is_offline else super()._cluster_line()

    def _located(self, path: str) -> str:
        """A shipped playbook's paths start where the command was typed."""
        if self._prefix:
            return path
        with suppress(AnsibleError):  # The job's own error has the mend.
            found: str = self._find_needle("files", path)
            return found.removeprefix(os.path.join(self._loader.get_basedir(), "")) or found
        return path
