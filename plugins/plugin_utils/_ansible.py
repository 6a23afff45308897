"""The one file that uses ansible-core's underscored names. The other action code calls the methods here.

Ansible's guide for action plugins uses most of these names. The override of `_compute_environment_string` and the
role's defaults go beyond that guide. tests/action/test_upstream.py fails when ansible-core changes any of them.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from shlex import join
from typing import Any

from ansible import constants
from ansible.plugins.action import ActionBase

from ..module_utils._garbage_collection import garbage_collection_paused
from ._values import to_plain


class AnsibleAction(ActionBase):
    """An action plugin that gives its task, its variables and its modules as plain data."""

    _launcher: Sequence[str] = ()

    def run(self, tmp: Any = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        """Carry out the task, and remove the temporary directory that its modules have used."""
        result = super().run(tmp, task_vars)
        self.variables = task_vars or {}
        self.check_mode = bool(self._task.check_mode)
        try:
            return {**result, **self.task_result()}
        finally:
            self.remove_temporary_directory()

    def task_result(self) -> dict[str, Any]:
        """Do the task's work, and return its result."""
        raise NotImplementedError

    @property
    def wants_diff(self) -> bool:
        """Whether the task runs with --diff."""
        return bool(self._task.diff)

    @property
    def is_local(self) -> bool:
        """Whether the task's modules run on the controller."""
        return self._connection.transport == "local"

    @property
    def playbook_directory(self) -> str:
        """The directory in which a local module starts."""
        return self._loader.get_basedir()

    @property
    def role_defaults(self) -> Mapping[str, Any]:
        """The defaults of the task's role. A variable that nobody has set is the very same object as its default."""
        return self._task._role.get_default_vars() if self._task._role else {}

    def modules_run_like_this_process(self) -> bool:
        """Return whether a module would run on the controller, in this Python, as this user and in this environment."""
        variables = self.variables.get("ansible_delegated_vars", {}).get(self._task.delegate_to, self.variables)
        return (
            self.is_local
            and self._templar.template(variables.get("ansible_python_interpreter")) == sys.executable
            and not self._connection.become
            and not super()._compute_environment_string()
        )

    def arguments(self) -> dict[str, Any]:
        """Return a copy of the task's arguments."""
        return self._plain(self._task.args)

    def templated_variable(self, name: str) -> Any:
        """Return a variable's value, or None if it is undefined or `omit`.

        Before ansible-core 2.19, "{{ name }}" goes through Python source, which mangles dates and retypes JSON text.
        """
        # Newer versions refuse to template a lone `omit`, but drop it from a list.
        values = self._plain(self._templar.template([self.variables.get(name)]))
        return values[0] if values else None

    def module_defaults(self, groups: Sequence[str], module: str) -> dict[str, Any]:
        """Return the `module_defaults` that Ansible would give to a module: its groups' in order, then its own."""
        defaults_by_key: dict[str, Any] = {}
        for scope in self._task.module_defaults or ():
            defaults_by_key.update(scope)
        options: dict[str, Any] = {}
        for key in [*(key for key in defaults_by_key if key in groups), module]:
            options.update(self._plain(self._templar.template(defaults_by_key.get(key) or {})))
        return options

    def find_file(self, path: str) -> str:
        """Return where a file is, looking under files/ as other modules do. Raise AnsibleError if it is nowhere."""
        return self._find_needle("files", path)

    def decrypted_file(self, path: str) -> str:
        """Return the path of a decrypted copy if the file is vaulted, and otherwise its own path."""
        return self._loader.get_real_file(path, decrypt=True)

    @property
    def is_delegated(self) -> bool:
        """Whether the task has `delegate_to`."""
        return bool(self._task.delegate_to)

    @property
    def is_read_by_a_person(self) -> bool:
        """Whether the run's output is text, and not JSON for a program."""
        return "json" not in constants.config.get_config_value("DEFAULT_STDOUT_CALLBACK")

    def display(self, text: str) -> None:
        """Print text at once, since a callback would fold long lines. A JSON callback's output stays JSON."""
        if not self._task.no_log:
            self._display.display(text, stderr=not self.is_read_by_a_person)

    def run_module(
        self, name: str, options: Mapping[str, Any], launcher: Sequence[str] = (), ignores_check_mode: bool = False
    ) -> dict[str, Any]:
        """Run a module on the task's host, and return its result.

        `launcher` holds arguments for the host's Python, which then gets the module's command after them.
        """
        # The options and the result hold env values, which must reach neither the host's syslog nor -vvv.
        with (
            _overridden(self._task, no_log=True, check_mode=self.check_mode and not ignores_check_mode),
            _overridden(self._play_context, no_log=True),
            _overridden(self, _launcher=launcher),
            # Ansible parses every file that a module imports, which makes many objects and no garbage.
            garbage_collection_paused(),
        ):
            return self._execute_module(name, dict(options), task_vars=self.variables)

    def use_own_temporary_directory(self) -> None:
        """Leave the task's temporary directory to the process from which this one was forked."""
        self._connection._shell.tmpdir = None

    def remove_temporary_directory(self) -> None:
        """Remove the directory on the host through which modules have travelled, if there is one."""
        self._remove_tmp_path(self._connection._shell.tmpdir)

    def _compute_environment_string(self, raw_environment_out: Any = None) -> str:
        """Return the words that Ansible puts before a module's command, with the launcher at their end.

        The public ways to limit a module's time do not fit. `timeout` leaves the module running, and `async` detaches
        it from the run and saves its result, with every env value, on the host's disk.
        """
        variables: str = super()._compute_environment_string(raw_environment_out)
        # Ansible also calls this for other purposes, such as to discover the interpreter.
        if not self._launcher or not self._used_interpreter or raw_environment_out is not None:
            return variables
        python = self._connection._shell.build_module_command("", self._used_interpreter, "")
        return f"{variables} {python} {join(self._launcher)}"

    def _plain(self, value: Any) -> Any:
        return to_plain(value, self.variables.get("omit", object()))


def collection_version(name: str) -> str | None:
    """Return the version of an installed collection, or None for a checkout, which has no manifest."""
    manifest = Path(import_module(f"ansible_collections.{name}").__path__[0], "MANIFEST.json")
    return json.loads(manifest.read_bytes())["collection_info"]["version"] if manifest.exists() else None


@contextmanager
def _overridden(holder: Any, **attributes: Any) -> Iterator[None]:
    originals = {name: getattr(holder, name) for name in attributes}
    try:
        for name, value in attributes.items():
            setattr(holder, name, value)
        yield
    finally:
        for name, value in originals.items():
            setattr(holder, name, value)
