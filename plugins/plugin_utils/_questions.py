"""What the actions of the modules that only ask share."""

from __future__ import annotations

import os
from typing import Any

from ..module_utils._cluster.connection import connection_argument_spec
from ..module_utils._errors import PodspecError
from ..module_utils._garbage_collection import garbage_collection_paused
from ..module_utils._question import Job
from ._host import HostAction, validated
from ._values import check_spellings


class QuestionAction(HostAction):
    _prefix = ""

    def _options(self, arguments: dict[str, Any], spec: dict[str, Any]) -> dict[str, Any]:
        """A shipped playbook names its variables instead of passing their values, and its task has the defaults."""
        self._connect(arguments)
        self._prefix = arguments.pop("_variable_prefix", "")
        for name in arguments.keys() & {"components", "defaults"}:
            check_spellings(arguments[name], name)
        given = {name: self._variable(self._prefix + name) for name in spec if self._prefix}
        return {**arguments, **{name: value for name, value in given.items() if value is not None}}

    def _answer(self, job: Job, spec: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
        checked = validated(spec, options, self._prefix)
        if not self._is_here:
            given = {name: value for name, value in checked.items() if name in options}
            result = self._run_module(
                f"podspec.core.{self._task.action.rpartition('.')[2]}", {**self._credentials, **given}
            )
            return {key: value for key, value in result.items() if key != "invocation"}  # It holds env values.
        connection = validated(connection_argument_spec(), self._credentials)
        if not self._prefix:  # As for a local module. A shipped playbook's folder means nothing to its user.
            os.chdir(self._loader.get_basedir())
        warnings: list[str] = []
        try:
            with garbage_collection_paused():
                result = job({**connection, **checked}, self._prefix, warnings.append)
        except PodspecError as error:
            result = self._refusal(error)
        return {**result, "warnings": warnings} if warnings else result

    def _refusal(self, error: Exception) -> dict[str, Any]:
        return {"failed": True, "msg": str(error)}
