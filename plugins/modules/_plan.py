#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _plan
short_description: Internal. Work out the writes of a role
description:
  - Private to this collection's roles. It may change in any release.
  - Reads the cluster, merges the settings, has the API server check them in a dry run, and returns the patches.
    It never writes.
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment: kubernetes.core.k8s_auth_options
options:
  planner:
    description: The role to plan for.
    type: str
    required: true
    choices: [workloads, awx, admission]
  request:
    description: The role's variables, without their prefix. Those under C(variables) are given by name.
    type: dict
    required: true
  only:
    description: On a retry, the objects to plan again.
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Plan a run that selects nothing
  podspec.core._plan:
    planner: workloads
    request: {state: present, owner: default, preflight: fail}
"""

RETURN = r"""
rows: {description: A row for each selected object., type: list, elements: dict, returned: success}
writes: {description: What to write. Empty in check mode., type: list, elements: dict, returned: success}
diffs: {description: A diff for each object that changes., type: list, elements: dict, returned: success}
state: {description: The write task's state., type: str, returned: success}
expected: {description: What the admission role waits for., type: dict, returned: for that role}
notices: {description: Warnings for the next task to show., type: list, elements: str, returned: always}
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._apply.edits import Run
from ..module_utils._collector import collector_paused
from ..module_utils._errors import PodspecError
from ..module_utils._k8s.connection import connect, connection_argument_spec


def plan_for(role: str, run: Run, request: dict[str, Any]) -> dict[str, Any]:
    # A module is compiled anew on every run, so only the planner in use is imported.
    if role == "awx":
        from ..module_utils._awx.plan import plan_awx

        return plan_awx(run, request)
    if role == "admission":
        from ..module_utils._admission.plan import plan_admission

        return plan_admission(run, request)
    from ..module_utils._workloads.plan import plan_workloads

    return plan_workloads(run, request)


@collector_paused()
def main() -> None:
    options = {
        "planner": {"type": "str", "required": True, "choices": ["workloads", "awx", "admission"]},
        "request": {"type": "dict", "required": True},
        "only": {"type": "list", "elements": "str"},
    }
    module = AnsibleModule({**connection_argument_spec(), **options}, supports_check_mode=True)
    # Ansible would blank a credential's words inside the patches too. The task runs under no_log.
    module.no_log_values.clear()
    notices: list[str] = []
    try:
        run = Run(connect(module.params), notices.append, module.check_mode, module.params["only"] or None)
        plan = plan_for(module.params["planner"], run, module.params["request"])
    except PodspecError as error:
        module.fail_json(msg=str(error), notices=notices)
    module.exit_json(**{**plan, "writes": [] if module.check_mode else plan["writes"]}, notices=notices)


if __name__ == "__main__":
    main()
