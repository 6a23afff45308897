"""The task's host, as the loop sees it: somewhere to read the cluster from, and to run kubernetes.core's modules."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ..module_utils._collector import collector_paused
from ..module_utils._converge.plan import Run
from ..module_utils._errors import PodspecError, suggestion
from ..module_utils._k8s.api import Api
from ..module_utils._k8s.connection import connect, connection_argument_spec
from ..module_utils._redact import redacted_message
from ..module_utils._transport import pack, unpack
from ._action import KubernetesAction
from ._filters import warn

T = TypeVar("T")


class HostAction(KubernetesAction):
    """Implements _converge.plan.Host."""

    warn = staticmethod(warn)

    def _connect(self, arguments: dict[str, Any]) -> None:
        self._credentials = self._connection_options(arguments)
        self.check_mode = bool(self._task.check_mode)

    def read(self, step: Callable[..., T], *arguments: Any) -> T:
        warnings: list[str] = []
        try:
            if self._local_api:
                with collector_paused():
                    return step(Run(self._local_api, warnings.append, self.check_mode), *arguments)
            options = {**self._credentials, "step": step.__name__, "arguments": pack(arguments)}
            result = self._run_module("podspec.core._cluster", options)
            warnings += result.get("notices", ())
            if result.get("failed"):
                raise PodspecError(redacted_message(f"{result.get('msg')} {result.get('module_stderr', '')}".strip()))
            return unpack(result["answer"])
        finally:
            for message in dict.fromkeys(warnings):
                warn(message)

    def write(self, module: str, options: dict[str, Any]) -> dict[str, Any]:
        return self._run_module(module, {**self._credentials, **options})

    @cached_property
    def _local_api(self) -> Api | None:
        """Starting a module takes longer than planning for a hundred workloads.

        So where a module would run in this very Python, as this user and with this environment, steps run here.
        """
        variables = self._variables.get("ansible_delegated_vars", {}).get(self._task.delegate_to, self._variables)
        is_here = (
            self._connection.transport == "local"
            and self._templar.template(variables.get("ansible_python_interpreter")) == sys.executable
            and not (self._connection.become or self._compute_environment_string())
            and "kubernetes" not in sys.modules  # It remembers the last cluster that it was given.
            and sys.platform == "linux"  # On macOS, networking libraries can crash a forked process.
        )
        if not is_here:
            return None
        os.chdir(self._loader.get_basedir())  # As for a local module. This process ends with the task.
        return connect(validated(connection_argument_spec(), self._credentials))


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
