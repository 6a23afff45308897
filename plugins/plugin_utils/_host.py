"""The task's host, as the loop sees it: somewhere to read the cluster from, and to run kubernetes.core's modules."""

from __future__ import annotations

import math
import os
import shlex
import sys
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._cluster.connection import connection_argument_spec
from ..module_utils._cluster.retries import REQUEST_TIMEOUT
from ..module_utils._commands.queries import Call, read_reply, reply_to
from ..module_utils._errors import PodspecError
from ..module_utils._redact import redacted_message
from ..module_utils._transport import pack
from ..module_utils._wording import suggestion
from ._action import KubernetesAction, overridden
from ._filters import warn
from ._values import check_spellings

T = TypeVar("T")

# Sets an alarm and becomes the command that follows. The alarm outlasts that, and ends the process.
_WITH_ALARM = "import os, signal, sys; signal.alarm(int(sys.argv[1])); os.execvp(sys.argv[2], sys.argv[2:])"


class HostAction(KubernetesAction):
    """Implements _converge.host.Host."""

    warn = staticmethod(warn)
    request_timeout: float = REQUEST_TIMEOUT
    _time_limit = 0
    _directory: str | None = None

    def _connect(self, arguments: dict[str, Any]) -> None:
        self._credentials = self._connection_options(arguments)
        self.check_mode = bool(self._task.check_mode)

    def _limit_requests(self, seconds: Any, name: str) -> None:
        self.request_timeout = float(seconds or 0)
        if self.request_timeout <= 0:
            raise PodspecError(f"{name} is {seconds}; give a number of seconds, such as {REQUEST_TIMEOUT}")

    @property
    def context(self) -> str | None:
        """The kubeconfig's context, if the task names one."""
        return self._credentials.get("context")

    def query(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call a function on the task's host, with a `ClusterAccess` before the arguments, and return its answer."""
        call = pack(Call(function.__name__, arguments, self.request_timeout, self.check_mode, self._directory))
        if self._is_here:
            os.chdir(self._loader.get_basedir())  # A local module starts there too. This process ends with the task.
            return read_reply(
                reply_to(call, [function], validated(connection_argument_spec(), self._credentials)), warn
            )
        result = self._run_module("podspec.core._cluster", {**self._credentials, "call": call})
        if result.get("failed"):
            raise PodspecError(redacted_message(f"{result.get('msg')} {result.get('module_stderr', '')}".strip()))
        return read_reply(result["reply"], warn)

    def _info_options(self, arguments: dict[str, Any], spec: dict[str, Any]) -> tuple[dict[str, Any], str]:
        """Return the options and their prefix. A shipped playbook names its variables, and its task has defaults."""
        self._connect(arguments)
        prefix = arguments.pop("_variable_prefix", "")
        for name in arguments.keys() & {"components", "defaults"}:
            check_spellings(arguments[name], name)
        if prefix and self._connection.transport == "local":
            self._directory = os.getcwd()
        variables = {name: self._variable(prefix + name) for name in spec if prefix}
        return {**arguments, **{name: value for name, value in variables.items() if value is not None}}, prefix

    def write(self, module: str, options: dict[str, Any], time_limit: float) -> dict[str, Any]:
        started = time.monotonic()
        with overridden(self, _time_limit=math.ceil(time_limit)):
            result = self._run_module(module, {**self._credentials, **options})
        if "result" not in result and time.monotonic() - started >= time_limit:
            return {"failed": True, "timed_out": True, "msg": f"the write got no answer in {time_limit:.0f} s"}
        return result

    def _compute_environment_string(self, raw_environment_out: Any = None) -> str:
        """It goes before a module's command, so the time limit can follow it.

        The module must end on its own host: one that the controller merely left behind could go on writing.
        """
        variables: str = super()._compute_environment_string(raw_environment_out)
        if not self._time_limit or not self._used_interpreter or raw_environment_out is not None:
            return variables
        python = self._connection._shell.build_module_command("", self._used_interpreter, "")
        return f"{variables} {python} -c {shlex.quote(_WITH_ALARM)} {self._time_limit}"

    @cached_property
    def _is_here(self) -> bool:
        """Starting a module takes longer than planning for a hundred workloads.

        So where a module would run in this very Python, as this user and with this environment, steps run here.
        """
        variables = self._variables.get("ansible_delegated_vars", {}).get(self._task.delegate_to, self._variables)
        return (
            self._connection.transport == "local"
            and self._templar.template(variables.get("ansible_python_interpreter")) == sys.executable
            and not (self._connection.become or self._compute_environment_string())
            and "kubernetes" not in sys.modules  # It remembers the last cluster that it was given.
            and sys.platform == "linux"  # On macOS, networking libraries can crash a forked process.
        )


def validated(spec: dict[str, Any], given: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Typed, and with defaults. Raw values skip Ansible's check, which would copy them."""
    for name in given.keys() - spec.keys():
        raise PodspecError(f"{prefix}{name} is not an option; {suggestion(name, spec)}")
    raw = {name: value for name, value in given.items() if spec[name].get("type") == "raw"}
    typed = {name: value for name, value in given.items() if name not in raw and value is not None}
    result = ArgumentSpecValidator(spec).validate(typed)
    if result.error_messages:
        raise PodspecError("\n".join(result.error_messages))
    return {**result.validated_parameters, **raw}
