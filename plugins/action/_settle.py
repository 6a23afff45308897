from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._apply.outcome import settle
from ..plugin_utils._filters import warn


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: Any = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        plan, write, earlier = ((task_vars or {}).get(self._task.args[key], {}) for key in ("plan", "write", "earlier"))
        for notice in dict.fromkeys(plan.get("notices", ())):
            warn(notice)
        outcome = settle(plan, write, earlier, int(self._task.args["retries"]))
        return {**result, **outcome, "diff": outcome["diff"] if self._task.diff else []}
