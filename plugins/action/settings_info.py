from __future__ import annotations

from typing import Any

from ..module_utils._commands.settings_info.command import OPTIONS, audit
from ..plugin_utils._questions import QuestionAction


class ActionModule(QuestionAction):
    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return self._answer(audit, OPTIONS, self._options(arguments, OPTIONS))
