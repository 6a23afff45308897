"""The task's host, as a command sees it: somewhere to run queries and kubernetes.core's modules."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import cached_property
from io import StringIO
from typing import Any, TypeVar

from ..module_utils._cluster.connection import Connection, connection_argument_spec
from ..module_utils._cluster.retries import REQUEST_TIMEOUT
from ..module_utils._commands.queries import Call, Reply, reply_to
from ..module_utils._commands.report_file import ReportFile
from ..module_utils._errors import PodspecError
from ..module_utils._report.causes import joined_warnings, without_objects
from ..module_utils._run.module_failure import failure_reason
from ..module_utils._transport import pack, unpack
from ._action import KubernetesAction
from ._filters import warn
from ._options import validated
from ._processes import in_forked_processes, playbook_pid, stop_if_playbook_is_gone, watchdog_arguments
from ._values import check_aliases, check_spellings

Answer = TypeVar("Answer")

# Every run of a module is a Python with the Kubernetes client in it, so more would cost more than they save.
_MOST_RUNS_AT_ONCE = 4


class HostAction(KubernetesAction):
    """An action that is the `Host` of its command."""

    request_timeout: float = REQUEST_TIMEOUT
    # Relative paths start here. With None they start wherever Ansible starts a module.
    _directory: str | None = None
    _local_connection: Connection | None = None
    _report_file: ReportFile | None = None
    # The task reads a snapshot in place of a cluster.
    _has_snapshot = False
    # The title of the task's report starts with this.
    _subject = "Pod settings"

    def warn(self, message: str) -> None:
        """Give the user a warning, which the report shows too."""
        self._warnings.append(message)
        warn(message)

    def query(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Call a function on the task's host, with a `ClusterAccess` before the arguments, and return its answer."""
        stop_if_playbook_is_gone()
        call = pack(Call(function.__name__, arguments, self.request_timeout, self.check_mode, self._directory))
        reply: Reply = unpack(self._reply_here(call, function) if self._is_here else self._reply_of_module(call))
        # A later batch is judged again, and would repeat the findings that the plan has warned of.
        said = {without_objects(message) for message in self._warnings if "[" in message}
        for message in joined_warnings(reply.warnings):
            if without_objects(message) not in said:
                self.warn(message)
        if reply.error is not None:
            raise PodspecError(reply.error)
        return reply.answer

    def write(self, module: str, options: dict[str, Any], time_limit: float) -> dict[str, Any]:
        """Run a module of kubernetes.core with these options and the connection's, and return its result."""
        return self.write_at_once(module, [options], time_limit)[0]

    def write_at_once(self, module: str, runs: Sequence[dict[str, Any]], time_limit: float) -> list[dict[str, Any]]:
        """Do as `write` does for the options of each run, all at the same time."""
        stop_if_playbook_is_gone()
        watchdog = watchdog_arguments(time_limit, self.playbook_pid_on_host)

        def run(options: dict[str, Any]) -> dict[str, Any]:
            started = time.monotonic()
            result = self.run_module(module, {**self._credentials, **options}, watchdog)
            if "result" not in result and time.monotonic() - started >= time_limit:
                return {"failed": True, "timed_out": True, "msg": f"the write got no answer in {time_limit:.0f} s"}
            return result

        def run_in_fork(options: dict[str, Any]) -> dict[str, Any]:
            self.use_own_temporary_directory()
            try:
                return run(options)
            finally:
                self.remove_temporary_directory()

        return [run(runs[0])] if len(runs) == 1 else in_forked_processes(run_in_fork, runs)

    def runs_worth_starting(self, requests: int) -> int:
        """Return among how many runs of a module these requests should be shared, given the API server's distance."""
        # Forks cannot share a connection to another host, so only the task's own process runs several modules.
        if not self._local_connection:
            return 1
        return self._local_connection.clients_worth_starting(requests, _MOST_RUNS_AT_ONCE)

    @property
    def playbook_pid_on_host(self) -> int | None:
        """The id of the ansible-playbook process, if the task's host can see that process."""
        return playbook_pid() if self.is_local else None

    def use_connection(self, options: dict[str, Any]) -> None:
        """Have the queries and writes from now on use these connection options."""
        self._credentials, self._local_connection = options, None

    def _outcome(self) -> dict[str, Any]:
        """Return the task's result, and write it to the file that the option `report` names."""
        self._warnings: list[str] = []
        self._first_directory = os.getcwd()
        result = super()._outcome()
        if self._report_file:
            title = ", ".join([self._subject, *(line[0].lower() + line[1:] for line in self._cluster_line())])
            try:
                self._report_file.finish(self, title, result, self._warnings)
            except PodspecError as error:
                result.update(failed=True, msg="\n".join(filter(None, (result.get("msg"), str(error)))))
        return result

    def _prepare(self, arguments: dict[str, Any]) -> None:
        """Begin the report before the other options are read, so that it also tells of a mistake in them."""
        prefix = self._prefix(arguments)
        value = self._variable(f"{prefix}report") if prefix else arguments.get("report")
        file = ReportFile.read(value, f"{prefix}report")
        if file:
            file = file._replace(path=self._own_file(file.path, file.option_name))
            file.begin(self, self._subject)
            self._report_file = file
        else:
            self._unset_report_option = f"{prefix}report"

    def _own_file(self, path: str, variable: str) -> str:
        """Return where to write a file that a variable names. In a shipped playbook, no host overwrites another's."""
        if not (self._is_in_shipped_playbook and self.is_local):
            return path
        host, hosts = self.variables["inventory_hostname"], list(self.variables["ansible_play_hosts_all"])
        if any(self.variables["hostvars"][earlier].get(variable) == path for earlier in hosts[: hosts.index(host)]):
            stem, suffix = os.path.splitext(path)
            path = f"{stem}-{host.replace(os.sep, '-')}{suffix}"
            self.show(f"{variable} is the same for several hosts, so {host} gets {path}")
        # A shipped playbook's own folder means nothing to its user.
        return os.path.join(self._first_directory, os.path.expanduser(os.path.expandvars(path)))

    def _prefix(self, arguments: dict[str, Any]) -> str:
        """Return what the user writes before the options' names. It is empty for a task that names the module."""
        return str(arguments.get("_variable_prefix", ""))

    def _connect(self, arguments: dict[str, Any]) -> None:
        """Take the connection options out of the task's arguments, and use them."""
        self.use_connection(self._connection_options(arguments))

    def _limit_requests(self, seconds: Any, name: str) -> None:
        """Set the time for each request from the option of this name."""
        self.request_timeout = float(seconds or 0)
        if self.request_timeout <= 0:
            raise PodspecError(f"{name} is {seconds}; give a number of seconds, such as {REQUEST_TIMEOUT}")

    def _info_options(self, arguments: dict[str, Any], spec: dict[str, Any]) -> tuple[dict[str, Any], str]:
        """Connect, and return the options of a module that has a shipped playbook, with their variables' prefix.

        That playbook's task names the prefix, and its other arguments are defaults for the variables.
        """
        if arguments.get("snapshot"):
            # A play's default kubeconfig need not exist where there is no cluster.
            arguments["kubeconfig"] = None
        self._connect(arguments)
        prefix = arguments.pop("_variable_prefix", "")
        for name in arguments.keys() & {"components", "defaults"}:
            check_spellings(arguments[name], name)
        options = dict(arguments)
        if prefix:
            variables = self._prefixed_variables(prefix, spec)
            options.update({name: value for name, value in variables.items() if value is not None})
        if prefix and self.is_local:
            # A shipped playbook's own folder means nothing to its user.
            self._directory = self._first_directory
        for name, value in options.items():
            check_aliases(value, prefix + name)
        if options.get("snapshot"):
            self._has_snapshot = True
            self.use_connection({})
        return options, prefix

    def _cluster_line(self) -> list[str]:
        return [] if self._has_snapshot else super()._cluster_line()

    def _reply_here(self, call: str, function: Callable[..., Any]) -> str:
        if not self._local_connection:
            self._local_connection = Connection(validated(connection_argument_spec(), self._credentials))
        # A local module starts there too. This process ends with the task.
        os.chdir(self.playbook_directory)
        # Ansible forks while it holds the lock on these streams, so a library that warns in a thread would hang for
        # ever. What a module prints there is dropped too.
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            return reply_to(call, [function], self._local_connection)

    def _reply_of_module(self, call: str) -> str:
        result = self.run_module("podspec.core._cluster", {**self._credentials, "call": call})
        if result.get("failed"):
            raise PodspecError(failure_reason(result))
        return result["reply"]

    @cached_property
    def _is_here(self) -> bool:
        """Whether queries run in this process. Starting a module takes longer than planning for a hundred workloads."""
        return (
            self.modules_run_like_this_process()
            # The Kubernetes client remembers the last cluster that it was given.
            and "kubernetes" not in sys.modules
            # On macOS, networking libraries can crash a forked process.
            and sys.platform == "linux"
        )
