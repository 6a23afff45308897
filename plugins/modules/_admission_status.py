#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _admission_status
short_description: Internal. Wait for an admission policy, and list the pods that it came too late for
description:
  - Private to this collection's roles. It may change in any release.
  - It creates pods in dry runs only. In check mode it does not wait, since nothing was written.
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment: kubernetes.core.k8s_auth_options
options:
  expected:
    description: The policy's name, its placement and whether it should be in force, from the plan.
    type: dict
    required: true
  timeout:
    description: Seconds to wait.
    type: int
    required: true
"""

EXAMPLES = r"""
- name: Wait for nothing
  podspec.core._admission_status:
    expected: {}
    timeout: 60
"""

RETURN = r"""
in_force: {description: Whether a dry-run pod showed the policy at work., type: bool, returned: success}
nonconforming: {description: Pods that lack a default., type: list, elements: dict, returned: success}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._admission.conformance import nonconforming_pods
from ..module_utils._admission.placement import Placement
from ..module_utils._admission.probe import wait_for_policy
from ..module_utils._errors import PodspecError
from ..module_utils._k8s.connection import connect, connection_argument_spec, unmask_kubeconfig


def main() -> None:
    options = {"expected": {"type": "dict", "required": True}, "timeout": {"type": "int", "required": True}}
    module = AnsibleModule({**connection_argument_spec(), **options}, supports_check_mode=True)
    unmask_kubeconfig(module)
    expected, timeout = module.params["expected"], module.params["timeout"]
    if not expected:
        module.exit_json(changed=False, in_force=False, nonconforming=[])
    name, placement, wanted = expected["name"], Placement(**expected["placement"]), expected["in_force"]
    try:
        api = connect(module.params)
        is_shown = not module.check_mode and wait_for_policy(api, name, placement, wanted, timeout, module.warn)
        pods = nonconforming_pods(api, placement, module.warn) if wanted else []
    except PodspecError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False, in_force=wanted and is_shown, nonconforming=pods)


if __name__ == "__main__":
    main()
