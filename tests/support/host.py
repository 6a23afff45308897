"""Runs the loop in this process, with kubernetes.core's own code for the writes, which is much quicker than a play."""

import json
from dataclasses import dataclass
from importlib import import_module

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.podspec.core.plugins.module_utils._cluster.access import ClusterAccess
from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import connect
from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._transport import pack, unpack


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

    def query(self, step, *arguments):
        """Everything travels as it would to another host and back."""
        return unpack(
            pack(step(ClusterAccess(ClusterReader(self.api), self.warn, self.check_mode), *unpack(pack(arguments))))
        )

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
        self.writes += [each["result"] for each in results if each.get("result")]
        return result

    def write_at_once(self, name, runs, time_limit):
        return [self.write(name, options, time_limit) for options in runs]

    def runs_worth_starting(self, requests):
        return 1

    def run(self, job, *arguments, fails=False):
        """A run that fails raises its message, unless that is expected."""
        self.warnings, self.writes = [], []
        result = job(self, *arguments)
        if result.get("failed") and not fails:
            raise PodspecError(result["msg"])
        assert result.get("failed", False) == fails
        return Done(result, self.warnings, self.writes)


@dataclass
class Done:
    result: dict
    warnings: list
    writes: list

    rows = property(lambda self: self.result["workloads"])
    diffs = property(lambda self: self.result["diff"])
    actions = property(lambda self: {row["name"]: row["action"] for row in self.rows})
