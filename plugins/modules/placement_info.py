#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: placement_info
short_description: Say whether pods would schedule, and why not
version_added: 1.0.0
description:
  - Applies kube-scheduler's filters to the pods that each workload would create. Nothing is written.
  - Each workload is judged by itself against the cluster as it stands. Its own pods make room for their successors.
  - The API server is asked about each pod in a dry run, and the update is played through to see where it would stop.
  - It reads a live cluster, or a O(snapshot) file so that a CI job needs no cluster.
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment:
  - kubernetes.core.k8s_auth_options
options:
  definition:
    description:
      - A manifest, a list of manifests, or YAML or JSON text of them.
      - Pods, Deployments, StatefulSets, DaemonSets, ReplicaSets, ReplicationControllers, Jobs, CronJobs and
        DeploymentConfigs are judged.
      - Other kinds get no result. A PersistentVolumeClaim, PriorityClass, RuntimeClass, ServiceAccount,
        LimitRange or Namespace among them stands in if the cluster has none of that name. A ResourceQuota always does.
    type: raw
    required: true
  namespace:
    description: The namespace of manifests that name none.
    type: str
    default: default
  node_pools:
    description:
      - Pools that can grow and that the cluster cannot show, as a list.
      - Each has a C(name) and C(labels), and may have C(taints) and the C(allocatable) of one node.
    type: raw
    version_added: 1.1.0
  snapshot:
    description:
      - A file to read in place of a cluster, in JSON or YAML, made with
        C(kubectl get nodes,pods,ns,limits,quota,runtimeclasses,priorityclasses,pvc,pv,csinodes,csidrivers -A -o json).
      - It is read on the host that runs the task. With a local connection, a relative path is looked for under
        C(files/) and beside the playbook first.
    type: path
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
  diff_mode:
    description: Reports what it changed in diff mode.
    support: N/A
    details: It changes nothing.
requirements:
  - kubernetes, unless O(snapshot) is given
  - PyYAML
notes:
  - The rules and their wording are those of Kubernetes 1.34 with the default scheduler profile.
  - Without the right to list something that it needs, the module warns once and checks what it can.
  - On a snapshot, or without the right to create pods, Pod Security, admission policies and webhooks are not seen.
"""

EXAMPLES = r"""
- name: Ask where a Deployment could run
  podspec.core.placement_info:
    namespace: shop
    definition:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 3
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            nodeSelector: {pool: shared}
            containers:
              - {name: web, image: nginx, resources: {requests: {cpu: 500m}}}
  register: placement

- name: Stop unless every replica fits
  ansible.builtin.assert:
    that: placement.workloads[0].replicas_fit == 3
    fail_msg: "{{ placement.workloads[0].message }}"

- name: Check a file of manifests with no cluster
  podspec.core.placement_info:
    definition: "{{ lookup('ansible.builtin.file', 'manifests.yml') }}"
    snapshot: cluster.json
  register: placement
  failed_when: placement is failed or 'unschedulable' in placement.workloads | map(attribute='verdict')
"""

RETURN = r"""
workloads:
  description: One entry for each workload, in the order given.
  returned: success
  type: list
  elements: dict
  contains:
    kind:
      description: The workload's kind.
      type: str
    namespace:
      description: Its namespace.
      type: str
    name:
      description: Its name.
      type: str
    verdict:
      description:
        - V(fits) if a node can take a pod, and V(unschedulable) if none can.
        - V(unknown) if that depends on something that is not modelled or could not be read. The message names it.
      type: str
      choices: [fits, unschedulable, unknown]
    nodes:
      description: The nodes that can take one more pod, once the workload's own pods are gone.
      type: list
      elements: str
    pools:
      description: The node pools that would have to grow. A pod that fits only such a pool is V(unknown).
      type: list
      elements: str
    findings:
      description: What would go wrong or deserves a look, the gravest first.
      type: list
      elements: dict
      contains:
        code:
          description: The kind of finding.
          type: str
          choices: [unschedulable, outage, too_few, not_together, rollout_blocked, pods_stay, loses_nodes, downtime,
                    new_architecture, no_effect, unknown]
        message:
          description: The finding in words, with the fix.
          type: str
    replicas:
      description: How many pods are wanted. For a Job that is its parallelism, for a DaemonSet the nodes it selects.
      type: int
    replicas_fit:
      description: How many of them fit, placed one after another.
      type: int
    reasons:
      description: The number of nodes that refuse the first pod, by the scheduler's reason.
      type: dict
      sample: {"node(s) had untolerated taint(s)": 2, "Insufficient cpu": 1}
    rollout_blocked:
      description: Whether a rolling update would stall, because no new pod can start beside the old ones.
      type: bool
    gains:
      description: The nodes that would get a pod and have none today.
      returned: for a DaemonSet
      type: list
      elements: str
    loses:
      description: The nodes that have a pod today and would have none after an update.
      returned: for a DaemonSet
      type: list
      elements: str
    message:
      description: The outcome in words, with the mend if pods do not fit.
      type: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._collector import collector_paused
from ..module_utils._errors import PodspecError, Warn
from ..module_utils._k8s.connection import connect, connection_argument_spec, unmask_kubeconfig
from ..module_utils._objects.manifests import read_manifests
from ..module_utils._placement.pools.declared import read_node_pools
from ..module_utils._placement.predict import judge
from ..module_utils._placement.sources import Live, Snapshot


def predict(params: dict[str, Any], warn: Warn) -> list[dict[str, Any]]:
    pools = read_node_pools(params.get("node_pools"), "node_pools", warn)
    manifests = read_manifests(params["definition"], "definition", warn)
    source = Snapshot(params["snapshot"], warn) if params["snapshot"] else Live(connect(params))
    judged = judge(manifests, source, warn, params["namespace"] or "default", pools)
    if not judged:
        warn("definition holds no workload, so nothing was judged.")
    return [each.result() for each in judged]


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            **connection_argument_spec(),
            "definition": {"type": "raw", "required": True},
            "namespace": {"type": "str", "default": "default"},
            "node_pools": {"type": "raw"},
            "snapshot": {"type": "path"},
        },
        supports_check_mode=True,
    )
    unmask_kubeconfig(module)
    with collector_paused():
        try:
            module.exit_json(changed=False, workloads=predict(module.params, module.warn))
        except PodspecError as error:
            module.fail_json(msg=str(error))


if __name__ == "__main__":
    main()
