#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _rollout
short_description: Internal. Wait for rollouts
description:
  - Private to this collection's roles. It may change in any release.
  - On a time-out it fails with the scheduler's reason for each pending pod.
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment: kubernetes.core.k8s_auth_options
options:
  rows:
    description: The rows of a plan.
    type: list
    elements: dict
    required: true
  timeout:
    description: Seconds to wait for all of them.
    type: int
    required: true
"""

EXAMPLES = r"""
- name: Wait for nothing
  podspec.core._rollout:
    rows: []
    timeout: 300
"""

RETURN = ""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._converge.rollout import wait_for_rollouts
from ..module_utils._errors import PodspecError
from ..module_utils._k8s.connection import connect, connection_argument_spec


def main() -> None:
    options = {
        "rows": {"type": "list", "elements": "dict", "required": True},
        "timeout": {"type": "int", "required": True},
    }
    # With no support for check mode, Ansible skips it there: nothing was written to wait for.
    module = AnsibleModule({**connection_argument_spec(), **options})
    try:
        wait_for_rollouts(connect(module.params), module.params["rows"], module.params["timeout"])
    except PodspecError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=False)


if __name__ == "__main__":
    main()
