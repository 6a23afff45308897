"""The actions behind every module that reaches a cluster."""

from __future__ import annotations

import os
from typing import Any

from ansible.plugins.action import ActionBase

from ..module_utils._collector import collector_paused
from ..module_utils._errors import PodspecError
from ..module_utils._k8s.connection import connection_argument_spec
from ._values import check_spellings, to_plain


class NeighbourAction(ActionBase):
    """Reads its task as kubernetes.core reads its own, though another collection cannot join its defaults groups."""

    def run(self, tmp: Any = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        self._variables = task_vars or {}
        try:
            return {**result, **self._act(self._plain(self._task.args))}
        except PodspecError as error:
            return {**result, "failed": True, "msg": str(error)}

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def _plain(self, value: Any) -> Any:
        return to_plain(value, self._variables.get("omit", object()))

    def _settings_in(self, variable: str) -> Any:
        """Before core 2.19, "{{ variable }}" goes through Python source: that mangles dates and retypes JSON text."""
        # Newer cores refuse to template a lone `omit`, but drop it from a list.
        value = next(iter(self._plain(self._templar.template([self._variables.get(variable)]))), None)
        check_spellings(value, variable)
        return value

    def _module_defaults(self, *keys: str) -> dict[str, Any]:
        """`keys` are in rising precedence."""
        scopes = {key: value for scope in self._task.module_defaults or () for key, value in scope.items()}
        found = (self._plain(self._templar.template(scopes.get(key) or {})) for key in keys)
        return {name: value for defaults in found for name, value in defaults.items()}

    def _with_kubeconfig_located(self, options: dict[str, Any]) -> dict[str, Any]:
        """kubernetes.core looks for a local kubeconfig under files/, and decrypts a vaulted one."""
        kubeconfig = options.get("kubeconfig")
        if not kubeconfig or not isinstance(kubeconfig, str) or self._connection.transport != "local":
            return options
        found = (self._find_needle("files", path) for path in kubeconfig.split(os.pathsep))
        paths = [self._loader.get_real_file(path, decrypt=True) for path in found]
        return {**options, "kubeconfig": os.pathsep.join(paths)}


class ConnectedAction(NeighbourAction):
    """Runs its module with the connection that a kubernetes.core.k8s task in its place would have."""

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        spec = connection_argument_spec()
        names = {alias: name for name, option in spec.items() for alias in (name, *option.get("aliases", ()))}
        defaults = self._module_defaults("group/k8s", "group/kubernetes.core.k8s", "kubernetes.core.k8s")
        options = {
            **{names[key]: value for key, value in defaults.items() if key in names},
            **{names.get(key, key): value for key, value in arguments.items()},
        }
        with collector_paused():  # Ansible parses every file that the module imports.
            return self._execute_module(module_args=self._with_kubeconfig_located(options), task_vars=self._variables)
