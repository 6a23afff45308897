"""What the collection's action plugins share."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ansible import constants
from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase

from ..module_utils._cluster.connection import connection_argument_spec
from ..module_utils._errors import PodspecError
from ..module_utils._garbage_collection import garbage_collection_paused
from ..module_utils._report.report import Report
from ._values import check_spellings, to_plain

# Ansible stores `group/k8s` under the first name.
_K8S_GROUPS = ("group/ansible.builtin.k8s", "group/kubernetes.core.k8s")


class KubernetesAction(ActionBase):
    """Reads its task as kubernetes.core reads its own, though another collection cannot join its defaults groups."""

    def run(self, tmp: Any = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result = super().run(tmp, task_vars)
        self._variables = task_vars or {}
        self._credentials: dict[str, Any] = {}
        try:
            result.update(self._act(self._plain(self._task.args)))
        except AnsibleConnectionFailure:
            raise
        except (PodspecError, AnsibleError) as error:  # Such as an undefined variable: `register` still gets rows.
            result.update(self._refusal(error))
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        if not self._task.diff:
            result.pop("diff", None)
        if result.get("table"):
            result["table"] = [*self._cluster_line(), *result["table"]]
            self.show("\n".join(result["table"]))
        return result

    def show(self, text: str) -> None:
        """Straight to the terminal, since a callback would fold long lines. A JSON callback's output stays JSON."""
        if not self._task.no_log:
            self._display.display(text, stderr="json" in constants.config.get_config_value("DEFAULT_STDOUT_CALLBACK"))

    def _cluster_line(self) -> list[str]:
        """Where a run has chosen among clusters, by a context or by an inventory's host."""
        host, context = self._variables.get("inventory_hostname"), self._credentials.get("context")
        names = [host if host != "localhost" else None, context or os.environ.get("K8S_AUTH_CONTEXT")]
        first, *other = [*dict.fromkeys(filter(None, names))] or [None]
        return [f"Cluster {first}{''.join(f' (context {each})' for each in other)}"] if first else []

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def _refusal(self, error: Exception) -> dict[str, Any]:
        return Report([], error=str(error)).result()

    def _plain(self, value: Any) -> Any:
        return to_plain(value, self._variables.get("omit", object()))

    def _variable(self, name: str) -> Any:
        """Before core 2.19, "{{ name }}" goes through Python source: that mangles dates and retypes JSON text."""
        # Newer cores refuse to template a lone `omit`, but drop it from a list.
        value = next(iter(self._plain(self._templar.template([self._variables.get(name)]))), None)
        check_spellings(value, name)
        return value

    def _module_defaults(self, groups: tuple[str, ...], module: str) -> dict[str, Any]:
        """As Ansible gives them to that module: its groups' in the order written, then its own."""
        scopes = {key: value for scope in self._task.module_defaults or () for key, value in scope.items()}
        keys = [*(key for key in scopes if key in groups), module]
        found = (self._plain(self._templar.template(scopes.get(key) or {})) for key in keys)
        return {name: value for defaults in found for name, value in defaults.items()}

    def _connection_options(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Those that a kubernetes.core.k8s task would have in this one's place. They leave `arguments`."""
        spec = connection_argument_spec()
        names = {alias: name for name, option in spec.items() for alias in (name, *option.get("aliases", ()))}
        defaults = self._module_defaults(_K8S_GROUPS, "kubernetes.core.k8s")
        given = [
            *self._context_option().items(),
            *defaults.items(),
            *((key, arguments.pop(key)) for key in names if key in arguments),
        ]
        return self._with_kubeconfig_located({names[key]: value for key, value in given if key in names})

    def _context_option(self) -> dict[str, Any]:
        context = self._variable("podspec_context")
        return {"context": str(context)} if context else {}

    def _with_kubeconfig_located(self, options: dict[str, Any]) -> dict[str, Any]:
        """kubernetes.core looks for a local kubeconfig under files/, and decrypts a vaulted one."""
        kubeconfig = options.get("kubeconfig")
        if not kubeconfig or not isinstance(kubeconfig, str) or self._connection.transport != "local":
            return options
        found = (self._find_needle("files", path) for path in kubeconfig.split(os.pathsep))
        paths = [self._loader.get_real_file(path, decrypt=True) for path in found]
        return {**options, "kubeconfig": os.pathsep.join(paths)}

    def _run_module(self, name: str, options: dict[str, Any]) -> dict[str, Any]:
        """Its options and its result hold env values, which must reach neither the host's syslog nor -vvv."""
        # Ansible parses every file that a module imports, which makes many objects and no garbage.
        with (
            overridden(self._task, no_log=True),
            overridden(self._play_context, no_log=True),
            garbage_collection_paused(),
        ):
            return self._execute_module(name, dict(options), task_vars=self._variables)


@contextmanager
def overridden(holder: Any, **attributes: Any) -> Iterator[None]:
    before = {name: getattr(holder, name) for name in attributes}
    try:
        for name, value in attributes.items():
            setattr(holder, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(holder, name, value)
