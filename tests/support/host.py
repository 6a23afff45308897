"""Runs a command in this process, with kubernetes.core's own code for the writes. That is much quicker than a play."""

import json
import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import resolve_name

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.podspec.core.plugins.module_utils._cluster.access import ClusterAccess
from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import connect
from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._transport import pack, unpack
from tools.binaries import ROOT

_RELATIVE_IMPORT = re.compile(r"(?m)^ *from (\.\S+) import")
_PACKED_TYPE = re.compile(r'(?<!\\)\["(\._[\w.]+):\w+"')


@cache
def _files_in_the_module():
    """Return the dotted names of the files that Ansible sends to a host along with the internal module."""
    names, pending = set(), ["plugins.modules._cluster"]
    while pending:
        name = pending.pop()
        path = ROOT / f"{name.replace('.', '/')}.py"
        if name not in names and path.exists():
            names.add(name)
            package = name.rpartition(".")[0]
            pending += [resolve_name(imported, package) for imported in _RELATIVE_IMPORT.findall(path.read_text())]
    return names


def _sent_to_the_module(arguments):
    """Return the arguments as they arrive in the internal module, which can rebuild only records whose file it has."""
    packed = pack(arguments)
    needed = {f"plugins.module_utils{name}" for name in _PACKED_TYPE.findall(packed)}
    assert not needed - _files_in_the_module(), "the internal module does not import these files"
    return unpack(packed)


class _ModuleExit(BaseException):
    pass


class _Module:
    """The part of AnsibleModule that kubernetes.core's modules use."""

    check_mode = server_side_dry_run = _diff = False

    def __init__(self, spec, options):
        checked = ArgumentSpecValidator(spec).validate(json.loads(json.dumps(options)))
        assert not checked.error_messages
        self.params = checked.validated_parameters

    def requires(self, *arguments, **options):
        pass

    warn = requires

    def exit_json(self, **result):
        raise _ModuleExit(result)

    def fail_json(self, **result):
        raise _ModuleExit({**result, "failed": True})


class Host:
    """A stand-in for the task's host, which keeps the warnings, the lines shown and the stored writes."""

    context = None

    def __init__(self, kubeconfig, check_mode=False, request_timeout=90):
        self.kubeconfig, self.check_mode, self.request_timeout = (
            kubeconfig and str(kubeconfig),
            check_mode,
            request_timeout,
        )
        self.api = connect({"kubeconfig": self.kubeconfig}, request_timeout)
        self.warnings, self.writes, self.shown = [], [], []

    def show(self, text):
        self.shown.append(text)

    def warn(self, message):
        if message not in self.warnings:
            self.warnings.append(message)

    def query(self, function, *arguments):
        """Run a query, whose arguments and answer travel as they would to another host and back."""
        access = ClusterAccess(ClusterReader(self.api), self.warn, self.check_mode)
        return unpack(pack(function(access, *_sent_to_the_module(arguments))))

    def write(self, name, options, time_limit):
        module = import_module(f"ansible_collections.kubernetes.core.plugins.modules.{name.rpartition('.')[2]}")
        options = {**options, "kubeconfig": self.kubeconfig}
        try:
            if name == "kubernetes.core.k8s":
                module.run_module(_Module(module.argspec(), options))
            stand_in = _Module({**module.AUTH_ARG_SPEC, **module.WAIT_ARG_SPEC, **module.JSON_PATCH_ARGS}, options)
            module.execute_module(stand_in, module.get_api_client(stand_in))
        except _ModuleExit as exit:
            [result] = exit.args
        except Exception as error:  # As Ansible reports a module that has crashed.
            result = {"failed": True, "msg": "MODULE FAILURE", "module_stderr": str(error)}
        # Only those that got through: the real controllers cause a conflict now and then.
        results = result.get("result", {}).get("results", [result])
        self.writes += [own["result"] for own in results if own.get("result")]
        return result

    def write_at_once(self, name, runs, time_limit):
        return [self.write(name, options, time_limit) for options in runs]

    def runs_worth_starting(self, requests):
        return 1

    def run(self, command, *arguments, fails=False):
        """Run a command. If it fails, raise its message, unless that is expected."""
        self.warnings, self.writes = [], []
        result = command(self, *arguments)
        if result.get("failed") and not fails:
            raise PodspecError(result["msg"])
        assert result.get("failed", False) == fails
        return Done(result, self.warnings, self.writes)


@dataclass
class Done:
    """The result of a command, with its warnings and its stored writes."""

    result: dict
    warnings: list
    writes: list

    rows = property(lambda self: self.result["workloads"])
    diffs = property(lambda self: self.result["diff"])
    actions = property(lambda self: {row["name"]: row["action"] for row in self.rows})
