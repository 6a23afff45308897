"""The action behind every module that reads a cluster."""

from __future__ import annotations

import os
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._cluster.connection import connection_argument_spec
from ._values import to_plain

# In rising precedence, as for a kubernetes.core.k8s task.
_DEFAULTS_KEYS = ("group/k8s", "group/kubernetes.core.k8s", "kubernetes.core.k8s")


class ConnectedAction(ActionBase):
    """Gives a module kubernetes.core's `module_defaults`, whose group another collection cannot join."""

    def run(self, tmp: Any = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        omit = (task_vars or {}).get("omit", object())
        options = connection_argument_spec()
        names = {alias: name for name, option in options.items() for alias in (name, *option.get("aliases", ()))}
        arguments = {
            **{names[key]: value for key, value in self._kubernetes_defaults(omit).items() if key in names},
            **{names.get(key, key): value for key, value in to_plain(self._task.args, omit).items()},
        }
        if arguments.get("kubeconfig") and isinstance(arguments["kubeconfig"], str):
            arguments["kubeconfig"] = self._locate(arguments["kubeconfig"])
        return {**result, **self._execute_module(module_args=arguments, task_vars=task_vars)}

    def _kubernetes_defaults(self, omit: Any) -> dict[str, Any]:
        scopes = {key: value for scope in self._task.module_defaults or () for key, value in scope.items()}
        defaults: dict[str, Any] = {}
        for key in _DEFAULTS_KEYS:
            defaults.update(to_plain(self._templar.template(scopes.get(key) or {}), omit))
        return defaults

    def _locate(self, kubeconfig: str) -> str:
        """kubernetes.core looks for a local kubeconfig under files/, and decrypts a vaulted one."""
        if self._connection.transport != "local":
            return kubeconfig
        paths = [self._find_needle("files", path) for path in kubeconfig.split(os.pathsep)]
        return os.pathsep.join(self._loader.get_real_file(path, decrypt=True) for path in paths)
