"""The action of podspec.core.apply, which the workloads role runs too."""

from __future__ import annotations

from typing import Any

from ..module_utils._commands.apply.command import apply
from ..module_utils._commands.apply.request import OPTIONS
from ..plugin_utils._host import HostAction
from ..plugin_utils._options import validated
from ..plugin_utils._values import check_spellings


class ActionModule(HostAction):
    """Reads the options, and runs the command."""

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        self._connect(arguments)
        # The role names its variables instead of passing their values, which older versions of Ansible would mangle.
        prefix = arguments.pop("_variable_prefix", "")
        if prefix:
            arguments = self._prefixed_variables(prefix, OPTIONS)
        for name, value in arguments.items():
            check_spellings(value, name)
        options = validated(OPTIONS, arguments, prefix)
        self._limit_requests(options["request_timeout"], f"{prefix}request_timeout")
        return apply(self, options, prefix)
