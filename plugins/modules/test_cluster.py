#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: test_cluster
short_description: Start or stop a Kubernetes control plane for tests
version_added: 1.1.0
description:
  - Starts etcd, the API server, the scheduler and the controllers on loopback. They run until O(state=absent).
  - No container runs. A pod that gets a node is reported as ready.
  - The role C(podspec.core.test_cluster) runs this module with defaults for O(dir) and O(nodes).
author: The podspec.core contributors (!UNKNOWN)
options:
  state: {description: Whether the cluster runs., type: str, choices: [present, absent], default: present}
  dir: {description: Where the cluster keeps its files., type: path, required: true}
  nodes:
    description: A list of the nodes. Each has a C(name), and may have C(labels), C(taints), C(cpu) and C(memory).
    type: raw
  bin_dir:
    description:
      - A directory that holds C(etcd), C(kube-apiserver), C(kube-scheduler) and C(kube-controller-manager).
      - Without it, C(micromamba) installs them from conda-forge.
    type: path
attributes:
  check_mode: {description: Can run in check mode., support: full}
  diff_mode: {description: Reports what it changed in diff mode., support: none}
requirements: [Linux, Python 3.9 or later]
"""

EXAMPLES = r"""
- name: End a cluster, if there is one
  podspec.core.test_cluster:
    dir: cluster
    state: absent
"""

RETURN = r"""
kubeconfig: {description: The path of the cluster's kubeconfig. It is empty after a stop., type: str, returned: success}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._errors import PodspecError
from ..module_utils._test_cluster.lifecycle import ensure_cluster


def main() -> None:
    """Run the module."""
    module = AnsibleModule(
        {
            "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
            "dir": {"type": "path", "required": True},
            "nodes": {"type": "raw"},
            "bin_dir": {"type": "path"},
        },
        supports_check_mode=True,
    )
    try:
        result = ensure_cluster(module.params, module.check_mode, module.warn)
    except PodspecError as error:
        module.fail_json(msg=str(error))
    module.exit_json(**result)


if __name__ == "__main__":
    main()
