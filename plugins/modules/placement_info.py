#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: placement_info
short_description: Say whether pods would schedule, and why not
version_added: 1.0.0
description:
  - Works out where the pods of some workloads could run, by kube-scheduler's rules. It changes nothing in the cluster.
  - Say what to check with one or more of O(definition), O(src), O(components), O(pending) and O(without_nodes).
  - It asks the API server about each pod in a dry run, and simulates the rolling update to see whether it would finish.
    Each problem that it reports is a I(finding), with a code and a message.
  - Each workload is checked by itself against the cluster as it is, unless O(together) is set.
  - It reads a live cluster, or a O(snapshot) file so that a CI job needs no cluster.
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment:
  - podspec.core.layer
  - podspec.core.components
  - podspec.core.preflight
  - kubernetes.core.k8s_auth_options
options:
  definition:
    description:
      - A manifest, a list of manifests, or YAML or JSON text of them.
      - Pods, Deployments, StatefulSets, DaemonSets, ReplicaSets, ReplicationControllers, Jobs, CronJobs,
        DeploymentConfigs and the pods of custom resources are checked. Other kinds get no result.
      - A PersistentVolumeClaim, PriorityClass, RuntimeClass, ServiceAccount, LimitRange or Namespace among the
        manifests is used if the cluster has none of that name. A ResourceQuota is always used.
    type: raw
  src:
    description:
      - A file or a folder of manifests, or a list of them. Folders are read to any depth.
      - They are found as O(snapshot) is. A manifest that cannot be read, or has a field that Kubernetes does not
        know, fails the task with its file and line.
    type: raw
    version_added: 1.1.0
  owner:
    description:
      - With O(components), the owner whose recorded settings the new ones would replace, as in M(podspec.core.apply).
    type: str
    default: default
    version_added: 1.1.0
  pending:
    description: Check each workload that has a Pending pod, or whose controller could not create a pod.
    type: bool
    default: false
    version_added: 1.1.0
  name:
    description: With O(pending), check only the workload or the pod that has this name.
    type: str
    version_added: 1.1.0
  without_nodes:
    description:
      - Node names or a label selector. The subjects are judged as if those nodes and their pods were gone.
      - With no other subject, all that runs there is judged together, as for a drain.
    type: raw
    version_added: 1.1.0
  together:
    description: Check that the workloads of O(components), O(src) and O(definition) fit at the same time.
    type: bool
    default: false
    version_added: 1.1.0
  fail_on:
    description:
      - A list of the codes of the findings that fail the task. Without it, no finding does.
      - The entry V(strict) stands for all the findings that stop M(podspec.core.apply) under C(preflight=strict).
    type: raw
    version_added: 1.1.0
  report:
    description:
      - A path that ends in C(.html) or C(.md), on the task's host. It gets the findings and the load of each pool.
      - It is written in check mode and when the task fails too. The Markdown fits in a comment on a pull request.
    type: path
    version_added: 1.1.0
  namespace:
    description:
      - The namespace of manifests that do not name one. The default is V(default).
      - For O(components) and O(pending), it is the namespace or the list of namespaces to search. Without it,
        O(pending) searches all of them.
    type: raw
  snapshot:
    description:
      - A file to read in place of a cluster, as M(podspec.core.snapshot) saves it. What C(kubectl get) prints as JSON
        or YAML works too.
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
  - Python 3.9 or later
  - kubernetes, unless O(snapshot) is given
  - PyYAML
notes:
  - The rules and their wording are those of Kubernetes 1.34 with the default scheduler profile.
  - Without the right to list something that it needs, the module checks what it can, and reports C(not_judged).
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
    src: manifests.yml
    snapshot: cluster.json
    together: true
    fail_on: strict
  register: placement

- name: Say why pods are Pending
  podspec.core.placement_info:
    pending: true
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
      description:
        - The nodes that can take one more pod, once the workload's own pods are gone.
        - For a drain, some of them in each pool.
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
          choices: [unschedulable, outage, operator_crash, too_few, not_together, rollout_blocked, pods_stay,
                    breaks_deploy, will_revert, lasts_until_deploy,
                    loses_nodes, downtime, new_architecture, no_effect, unknown, unknown_field, not_created,
                    stuck_revision, pending, bare_pod, eviction_blocked, eviction_waits, local_data, overridden,
                    job_fails, asks_to_stay, wrong_os, exceeds_budget, breaks_autoscaler, moves_autoscaler,
                    not_judged, skewed_spread]
        message:
          description: The finding in words, with the fix.
          type: str
        accepted:
          description: Always V(true), since only a finding that O(accept) names has this key.
          type: bool
          returned: when the finding is accepted
    replicas:
      description:
        - How many pods are wanted. For a Job that is its parallelism, for a DaemonSet the nodes it selects.
        - Under an autoscaler it is the live number, within the autoscaler's bounds.
      type: int
    replicas_fit:
      description: How many of them fit, placed one after another.
      type: int
    max_replicas:
      description: The most replicas that its autoscaler allows.
      returned: with an autoscaler, if a pod fits
      type: int
      version_added: 2.0.0
    max_replicas_fit:
      description: How many of those fit today's nodes and quotas.
      returned: with an autoscaler, if a pod fits
      type: int
      version_added: 2.0.0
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
      description: The outcome in words, with the fix if the pods do not fit.
      type: str
    file:
      description: The file that holds it.
      returned: for O(src)
      type: str
    part:
      description: The part whose pods these are.
      returned: for a custom resource
      type: str
    pods:
      description: The pods that are Pending, or that would be evicted. RV(workloads[].replicas) then counts only those.
      returned: for O(pending), and for O(without_nodes) by itself
      type: list
      elements: str
    last_change:
      description:
        - How the newest C(revision) differs from C(earlier_revision), which is the last healthy one if
          C(was_earlier_healthy) is true, and otherwise the one before. C(way_back) says how to return to it.
        - C(fields) has the placement, resource and image fields, each with its C(field), C(before), C(after), field
          C(manager) and the C(time) of that manager's last write. C(other_fields) only names the rest.
      returned: for O(pending), if the newest revision of a Deployment, StatefulSet or DaemonSet has not rolled out
      type: dict
      version_added: 2.0.0
    pinned:
      description: Whether its own rules or its volumes allow none of the other nodes.
      returned: for O(without_nodes) by itself
      type: bool
snapshot_taken:
  description: When the snapshot was taken, in UTC.
  returned: for a file that M(podspec.core.snapshot) has saved
  type: str
  version_added: 2.0.0
totals:
  description:
    - What the pods request in addition or no longer, under C(namespaces) and C(pools), by name and by resource.
    - Only the workloads that the settings change are counted.
  returned: success
  type: dict
  sample: {namespaces: {shop: {cpu: "-1500m"}}, pools: {general: {cpu: "-1500m"}}}
  version_added: 2.0.0
skipped_items:
  description: The files and the objects that were not judged.
  returned: success
  type: list
  elements: dict
  contains:
    reason: {description: Why it was not judged., type: str}
    file: {description: The file that holds it if there is one., type: str}
    kind: {description: The object's kind. It is null for a whole file., type: str}
    namespace: {description: Its namespace., type: str}
    name: {description: Its name., type: str}
table:
  description: The results as lines of text, the gravest first.
  returned: success
  type: list
  elements: str
"""
