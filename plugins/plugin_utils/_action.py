"""What all the collection's action plugins share: reading options, and showing the result."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError

from ..module_utils._cluster.connection import connection_argument_spec
from ..module_utils._errors import PodspecError
from ..module_utils._report.report import Report
from ..module_utils._report.result_document import KEYS_OF_THE_REPORT
from ..module_utils._terminal import printable
from ._ansible import AnsibleAction
from ._closing import diff_lines, is_long_failure, with_failure_deferred
from ._options import refuse_slips
from ._terminal import printable_result
from ._values import check_spellings

# Ansible stores `group/k8s` under the first name. The last one is this collection's own, which the roles read here.
_K8S_GROUPS = ("group/ansible.builtin.k8s", "group/kubernetes.core.k8s", "group/podspec.core.k8s")
# The collection's own playbooks set this variable.
_IN_SHIPPED_PLAYBOOK = "__podspec_in_shipped_playbook"
# A play sets this if its next task is playbooks/tasks/stop.yml, since Ansible prints all of a failed task's result.
_STOPS_AFTERWARDS = "__podspec_result_variable"


class KubernetesAction(AnsibleAction):
    """An action that takes its connection options as kubernetes.core's modules do.

    Ansible lets no other collection join kubernetes.core's `module_defaults` groups, so they are read here.
    """

    _credentials: dict[str, Any]
    # The option `report` as the user would set it, if the task has that option and it is not set.
    _unset_report_option = ""

    def task_result(self) -> dict[str, Any]:
        """Do the task's work, show its table, and return its result."""
        self._credentials = {}
        result = {key: value for key, value in self._outcome().items() if key not in KEYS_OF_THE_REPORT}
        if not self.wants_diff:
            result.pop("diff", None)
        if result.get("table"):
            result["table"] = [*self._cluster_line(), *result["table"]]
            self.show("\n".join(result["table"]))
        return printable_result(self._closed(result))

    def show(self, text: str) -> None:
        """Print text at once, while the task runs."""
        self.display(printable(text))

    @property
    def context(self) -> str | None:
        """The kubeconfig's context, if the task names one."""
        return self._credentials.get("context")

    def _closed(self, result: dict[str, Any]) -> dict[str, Any]:
        """Print what belongs below the table, and return the result as Ansible is to get it."""
        is_deferred = self.variables.get(_STOPS_AFTERWARDS) and is_long_failure(result) and self.is_read_by_a_person
        lines: list[str] = []
        if result.get("failed") and not (is_deferred and result.get("changed")):
            lines += diff_lines(result)
        if is_deferred:
            lines.append(result["msg"])
            result = with_failure_deferred(result, self.check_mode, self._unset_report_option)
        elif self.check_mode and result.get("changed") and result.get("plan_id"):
            lines.append(f"plan_id: {result['plan_id']}")
        if lines:
            self.show("\n".join(lines))
        return result

    def _outcome(self) -> dict[str, Any]:
        """Return the result of the task's work, which is a failure if an error stops it."""
        try:
            arguments = self.arguments()
            self._prepare(arguments)
            return self._act(arguments)
        except AnsibleConnectionFailure:
            raise
        except (PodspecError, AnsibleError) as error:
            # After an error of Ansible's, such as an undefined variable, `register` gets the usual keys too.
            return self._refusal(error)

    def _prepare(self, arguments: dict[str, Any]) -> None:
        """Do what must come before the task's work."""

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Return the result for the task's arguments, or raise PodspecError."""
        raise NotImplementedError

    def _refusal(self, error: Exception) -> dict[str, Any]:
        """Return the result of a task that an error has stopped."""
        return Report([], error=str(error)).result()

    @property
    def _is_in_shipped_playbook(self) -> bool:
        return bool(self.variables.get(_IN_SHIPPED_PLAYBOOK))

    def _cluster_line(self) -> list[str]:
        """Return a line that names the cluster, if a context or an inventory's host has chosen it."""
        host = self.variables.get("inventory_hostname")
        context = self.context or os.environ.get("K8S_AUTH_CONTEXT")
        if host in (None, "localhost", context):
            return [f"Cluster {context}"] if context else []
        if context:
            return [f"Cluster {host} (context {context})"]
        # The host of a delegated task is often a node, as in a play that patches them.
        return [f"For {host}" if self.is_delegated else f"Cluster {host}"]

    def _variable(self, name: str) -> Any:
        """Return a variable's value, or None if it is not defined."""
        value = self.templated_variable(name)
        check_spellings(value, name)
        return value

    def _prefixed_variables(self, prefix: str, names: Iterable[str]) -> dict[str, Any]:
        """Return options from the variables of a role or a shipped playbook, such as `state` from `awx_state`."""
        names = list(names)
        self._check_variable_names(prefix, names)
        return {name: self._variable(prefix + name) for name in names}

    def _check_variable_names(self, prefix: str, names: Iterable[str] = ()) -> None:
        """Refuse a misspelt variable, which would otherwise leave its option at the default in silence."""
        defaults = self.role_defaults
        options = {prefix + name for name in names} | {name for name in defaults if name.startswith(prefix)}
        if self._is_in_shipped_playbook:
            options.add(f"{prefix}hosts")
        unset = [name for name in sorted(options) if self.variables.get(name) is defaults.get(name)]
        # A shipped playbook has no variables of the user's own play, so there the slip may be in the prefix too.
        start = prefix[:2] if self._is_in_shipped_playbook else prefix
        refuse_slips((name for name in self.variables if name.startswith(start) and name not in options), unset)

    def _connection_options(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Return the connection options that a kubernetes.core.k8s task would have here. They leave `arguments`."""
        main_names = {}
        for name, option in connection_argument_spec().items():
            main_names.update(dict.fromkeys([name, *option.get("aliases", ())], name))
        defaults = self.module_defaults(_K8S_GROUPS, "kubernetes.core.k8s")
        own = {key: arguments.pop(key) for key in main_names if key in arguments}
        options = self._context_option()
        for layer in (defaults, own):
            options.update({main_names[key]: value for key, value in layer.items() if key in main_names})
        return self._with_usable_credentials(options)

    def _context_option(self) -> dict[str, Any]:
        context = self._variable("podspec_context")
        return {"context": str(context)} if context else {}

    def _with_usable_credentials(self, options: dict[str, Any]) -> dict[str, Any]:
        """Trim a token that was read from a file, and find and decrypt a local kubeconfig as kubernetes.core does."""
        options = dict(options)
        if isinstance(options.get("api_key"), str):
            options["api_key"] = options["api_key"].strip()
        kubeconfig = options.get("kubeconfig")
        if kubeconfig and isinstance(kubeconfig, str) and self.is_local:
            paths = [self.decrypted_file(self.find_file(path)) for path in kubeconfig.split(os.pathsep)]
            options["kubeconfig"] = os.pathsep.join(paths)
        return options
