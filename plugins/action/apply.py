from __future__ import annotations

from typing import Any

from ..module_utils._commands.apply.command import apply
from ..module_utils._commands.apply.request import OPTIONS
from ..plugin_utils._host import HostAction, validated
from ..plugin_utils._values import check_spellings


class ActionModule(HostAction):
    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        self._connect(arguments)
        # The workloads role names its variables instead of passing their values, which older cores would mangle.
        if prefix := arguments.pop("_variable_prefix", ""):
            arguments = {name: self._variable(prefix + name) for name in OPTIONS}
        for name, value in arguments.items():
            check_spellings(value, name)
        options = validated(OPTIONS, arguments, prefix)
        self._limit_requests(options["request_timeout"], f"{prefix}request_timeout")
        return apply(self, options, prefix)
