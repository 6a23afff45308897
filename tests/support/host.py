"""Runs the loop in this process, with kubernetes.core's own code for the writes, which is much quicker than a play."""

import json
from dataclasses import dataclass
from importlib import import_module

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.podspec.core.plugins.module_utils._converge.plan import Run
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._k8s.connection import connect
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
    def __init__(self, kubeconfig, check_mode=False):
        self.kubeconfig, self.check_mode = str(kubeconfig), check_mode
        self.api = connect({"kubeconfig": self.kubeconfig})
        self.warnings, self.writes = [], []

    def warn(self, message):
        if message not in self.warnings:
            self.warnings.append(message)

    def read(self, step, *arguments):
        """Everything travels as it would to another host and back."""
        return unpack(pack(step(Run(self.api, self.warn, self.check_mode), *unpack(pack(arguments)))))

    def write(self, name, options):
        module = import_module(f"ansible_collections.kubernetes.core.plugins.modules.{name.rpartition('.')[2]}")
        try:
            module.run_module(_Module(module.argspec(), {**options, "kubeconfig": self.kubeconfig}))
        except _ModuleExit as exit:
            [result] = exit.args
        # Only those that got through: the real controllers cause a conflict now and then.
        self.writes += [each["result"] for each in result["result"].get("results", [result]) if each.get("method")]
        return result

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
