"""Hands a value from a playbook to its test, without the two modules that `copy` would run."""

from pathlib import Path

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    """Writes `content` to `dest` on the controller."""

    def run(self, tmp=None, task_vars=None):
        Path(self._task.args["dest"]).write_text(self._task.args["content"])
        return {"changed": False}
