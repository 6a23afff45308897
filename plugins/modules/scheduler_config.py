#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: scheduler_config
short_description: Render scheduler predicates and priorities for any Kubernetes release
version_added: 1.0.0
description:
  - Checks lists of predicates and priorities, and renders them as a scheduler C(Policy) or, for Kubernetes 1.23 and
    later, as a C(KubeSchedulerConfiguration).
  - Each list comes from its option, else from O(src), else from the default. An unset, null or empty-text option
    leaves the list to those; V([]) means none.
  - A list may be structured, or JSON, YAML or Python-literal text. The module never contacts a cluster.
author: The podspec.core contributors (!UNKNOWN)
requirements:
  - Python 3.9 or later
  - PyYAML on the managed host, only to read YAML
extends_documentation_fragment:
  - ansible.builtin.files
  - ansible.builtin.action_common_attributes
attributes:
  check_mode:
    support: full
  diff_mode:
    support: full
  platform:
    platforms: posix
options:
  predicates:
    description:
      - Rules that a node must pass. Each is a built-in name, or a mapping with C(name) and an optional C(argument)
        that holds C(serviceAffinity) or C(labelsPresence).
      - The default is C(MatchNodeSelector), C(PodFitsResources), C(PodFitsPorts), C(NoDiskConflict) and C(Region).
    type: raw
  priorities:
    description:
      - Rules that rank the nodes that pass. Each is a built-in name, or a mapping with C(name), C(weight) (1 if left
        out) and an optional C(argument) that holds C(serviceAntiAffinity), C(labelPreference) or
        C(requestedToCapacityRatioArguments).
      - The default is C(LeastRequestedPriority), C(SelectorSpreadPriority) and, with a weight of 2, C(Zone).
    type: raw
  extenders:
    description:
      - Scheduler extenders, with the fields of either format. C(httpTimeout) is a duration such as V(30s), or
        nanoseconds.
      - They appear in the results, so prefer C(tlsConfig.keyFile) to C(tlsConfig.keyData), or set C(no_log).
    type: raw
  hard_pod_affinity_symmetric_weight:
    description:
      - How strongly a pod is drawn to running pods whose required affinity selects it, up to 100.
        As in any Policy, 0 means the scheduler's default of 1.
    type: raw
  src:
    description:
      - An existing Policy file on the managed host, in JSON or YAML.
      - A list that it leaves out means the scheduler's own defaults, unless O(openshift_version) is given.
      - While the result is a Policy too, it may be the same file as O(dest), and then need not exist yet.
    type: path
  openshift_version:
    description: Takes the default lists from this OpenShift release, V(v3.1) to V(v3.11).
    type: raw
  kubernetes_version:
    description:
      - The release that must load the file, such as V(v1.34.3), V("1.30") or V(v1.31.2-eks-7f9249a).
      - Before 1.23 the result is a Policy in which retired names are mapped or dropped. From 1.23 it is a
        C(KubeSchedulerConfiguration).
      - If unset, the result is a Policy with the names as given.
    type: raw
  scheduler_name:
    description:
      - The name by which pods choose this scheduler; C(default-scheduler) if unset. Any other name also names the
        leader election lease.
      - Only a C(KubeSchedulerConfiguration) holds it.
    type: str
  kubeconfig:
    description:
      - The path of the kubeconfig that the scheduler will use, such as C(/etc/kubernetes/scheduler.conf). The module
        does not read it.
      - Only a C(KubeSchedulerConfiguration) holds it.
    type: path
  on_loss:
    description: What to do about an entry that has no equivalent in O(kubernetes_version).
    type: str
    choices: [warn, fail]
    default: warn
  dest:
    description:
      - The file to write, atomically. One that already means the same, in JSON or YAML, is left as it is.
      - If unset, the module only returns the result.
    type: path
  backup:
    description: Keep a timestamped copy of the file before replacing it.
    type: bool
    default: false
  validate:
    description:
      - A command that must accept the new file before it replaces O(dest). C(%s) stands for its path. No shell is
        involved.
    type: str
"""

EXAMPLES = r"""
- name: Write the default Policy
  podspec.core.scheduler_config:
    dest: /etc/origin/master/scheduler.json
    mode: "0644"

- name: Change its priorities and keep its predicates
  podspec.core.scheduler_config:
    src: /etc/origin/master/scheduler.json
    dest: /etc/origin/master/scheduler.json
    priorities:
      - MostRequestedPriority
      - {name: Rack, weight: 2, argument: {serviceAntiAffinity: {label: rack}}}
    backup: true

- name: Carry that Policy over to a current cluster
  podspec.core.scheduler_config:
    src: /etc/origin/master/scheduler.json
    kubernetes_version: v1.34.3
    kubeconfig: /etc/kubernetes/scheduler.conf
    dest: /etc/kubernetes/scheduler.json
    mode: "0600"

- name: See what OpenShift 3.11's defaults would become, and write nothing
  podspec.core.scheduler_config:
    openshift_version: v3.11
    kubernetes_version: "1.30"
  register: preview
"""

RETURN = r"""
config:
  description: The C(Policy) or C(KubeSchedulerConfiguration).
  returned: success
  type: dict
content:
  description: The same as JSON text.
  returned: success
  type: str
notes:
  description:
    - For a C(KubeSchedulerConfiguration), what became of every entry. For a Policy, of those that were mapped or
      dropped.
  returned: success
  type: list
  elements: dict
  contains:
    name:
      description: The entry's name, or an extender's URL.
      type: str
      sample: Zone
    fidelity:
      description: V(exact), V(approximate) or V(none).
      type: str
      sample: approximate
    message:
      description: What stands in for the entry, or what to use in its place.
      type: str
dest:
  description: The file's path.
  returned: when O(dest) is set
  type: str
backup_file:
  description: The copy's path.
  returned: when a backup was made
  type: str
"""

import os
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._errors import PodspecError
from ..module_utils._scheduler.files import is_in_place, read_source, write_destination
from ..module_utils._scheduler.render import as_json, render


def run(module: AnsibleModule) -> dict[str, Any]:
    """Render the configuration, write it to `dest` if that is set, and return the module's result."""
    src, dest = module.params["src"], module.params["dest"]
    in_place = is_in_place(src, dest)
    # A file that is edited in place need not exist yet, since the first run creates it.
    is_first_run = in_place and not os.path.exists(src)
    src_text = read_source(src) if src and not is_first_run else None
    config, notes, warnings = render(module.params, src_text)
    if in_place and config["kind"] != "Policy":
        raise PodspecError(f"dest: a {config['kind']} would replace the Policy in src; write it to another file")
    for warning in warnings:
        module.warn(warning)
    content = as_json(config)
    file_result = write_destination(module, content) if dest else {"changed": False}
    return {"config": config, "content": content, "notes": [note._asdict() for note in notes], **file_result}


def main() -> None:
    """Run the module."""
    module = AnsibleModule(
        argument_spec={
            "predicates": {"type": "raw"},
            "priorities": {"type": "raw"},
            "extenders": {"type": "raw"},
            "hard_pod_affinity_symmetric_weight": {"type": "raw"},
            "src": {"type": "path"},
            "openshift_version": {"type": "raw"},
            "kubernetes_version": {"type": "raw"},
            "scheduler_name": {"type": "str"},
            "kubeconfig": {"type": "path"},
            "on_loss": {"type": "str", "choices": ["warn", "fail"], "default": "warn"},
            "dest": {"type": "path"},
            "backup": {"type": "bool", "default": False},
            "validate": {"type": "str"},
        },
        add_file_common_args=True,
        supports_check_mode=True,
    )
    try:
        module.exit_json(**run(module))
    except PodspecError as error:
        module.fail_json(msg=str(error))
    except OSError as error:
        module.fail_json(msg=f"dest: cannot update {module.params['dest']} ({error}); check its permissions")


if __name__ == "__main__":
    main()
