#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _server_version
short_description: Internal. Read the API server's version
description:
  - Private to this collection's roles. It may change in any release.
  - Unlike M(kubernetes.core.k8s_cluster_info), it follows the C(module_defaults) of M(kubernetes.core.k8s),
    so it asks the cluster that a role then writes to.
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment: kubernetes.core.k8s_auth_options
"""

EXAMPLES = r"""
- name: Ask the cluster for its version
  podspec.core._server_version:
  register: server
"""

RETURN = r"""
version: {description: The version as the server spells it., type: str, returned: success, sample: v1.34.3}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._errors import PodspecError
from ..module_utils._k8s.connection import connect, connection_argument_spec, unmask_kubeconfig


def main() -> None:
    module = AnsibleModule(connection_argument_spec(), supports_check_mode=True)
    unmask_kubeconfig(module)
    try:
        module.exit_json(changed=False, version=connect(module.params).read("/version")["gitVersion"])
    except PodspecError as error:
        module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
