#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _cluster
short_description: Internal. Do a role's work in a cluster
description:
  - Private to this collection's roles. It may change in any release.
  - The action runs a role's C(job) on the controller, with C(options) and with the C(variables) that are named.
  - The module runs one step of a job on the host that reaches the cluster. A step reads and makes dry runs.
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment: kubernetes.core.k8s_auth_options
options:
  step: {description: The name of the step., type: str, required: true}
  arguments: {description: The step's packed arguments., type: str, required: true}
  request_timeout: {description: Seconds for each request with its retries., type: float, required: true}
"""

EXAMPLES = r"""
- name: Ask the cluster for its version
  podspec.core._cluster:
    job: read_server_version
"""

RETURN = r"""
answer: {description: The step's packed answer., type: str, returned: success}
notices: {description: Warnings for the action to show., type: list, elements: str, returned: always}
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._cluster.access import ClusterAccess
from ..module_utils._cluster.connection import connect, connection_argument_spec
from ..module_utils._cluster.reader import ClusterReader
from ..module_utils._commands.admission import installed_placement, plan_admission, policy_status
from ..module_utils._commands.apply.plan import plan_apply
from ..module_utils._commands.awx import plan_awx
from ..module_utils._commands.scheduler import server_version
from ..module_utils._errors import PodspecError
from ..module_utils._garbage_collection import garbage_collection_paused
from ..module_utils._helm.placement import namespace_labels, place_release
from ..module_utils._plan.planner import plan_afresh
from ..module_utils._run.await_rollouts import look_at_rollouts
from ..module_utils._run.baselines import read_baselines
from ..module_utils._run.name_old_pods import find_old_pods
from ..module_utils._run.read_back import read_back
from ..module_utils._run.roll_back import plan_rollback
from ..module_utils._run.stuck_pods import is_there
from ..module_utils._transport import pack, unpack

_OPTIONS = {"step": "str", "arguments": "str", "request_timeout": "float"}
STEPS: list[Any] = [
    find_old_pods,
    installed_placement,
    is_there,
    look_at_rollouts,
    namespace_labels,
    place_release,
    plan_admission,
    plan_afresh,
    plan_awx,
    plan_rollback,
    plan_apply,
    policy_status,
    read_back,
    server_version,
    read_baselines,
]


@garbage_collection_paused()
def main() -> None:
    options = {name: {"type": kind, "required": True} for name, kind in _OPTIONS.items()}
    module = AnsibleModule({**connection_argument_spec(), **options}, supports_check_mode=True)
    # Ansible would blank a credential's words inside the patches too. The action runs this under no_log.
    module.no_log_values.clear()
    step = next(each for each in STEPS if each.__name__ == module.params["step"])
    notices: list[str] = []
    try:
        run = ClusterAccess(
            ClusterReader(connect(module.params, module.params["request_timeout"])), notices.append, module.check_mode
        )
        module.exit_json(answer=pack(step(run, *unpack(module.params["arguments"]))), notices=notices)
    except PodspecError as error:
        module.fail_json(msg=str(error), notices=notices)


if __name__ == "__main__":
    main()
