#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: apply
short_description: Change pod settings on workloads, with a check first and a way back
version_added: 1.1.0
description:
  - Merges pod settings, such as a node selector, tolerations or resources, into live workloads, into an operator's
    custom resources or into manifests.
  - Before it writes anything, it tries every write as a dry run and checks that the new pods can be scheduled. That
    check is called the I(preflight), and each problem that it reports is a I(finding).
  - It records what it changed on each object, so that a later run can undo it.
  - It writes through M(kubernetes.core.k8s), and takes the connection options from that module's C(module_defaults).
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment:
  - podspec.core.layer
  - podspec.core.components
  - podspec.core.preflight
  - kubernetes.core.k8s_auth_options
options:
  namespace:
    description:
      - The namespaces of the components and manifests that do not name their own. Give one name, a list, or V(*).
      - V(*) leaves out C(kube-*) and C(openshift-*), except in an undo.
    type: raw
  ignore:
    description: Keys to skip in every layer, such as C(replicas) in a block from an operator's custom resource.
    type: list
    elements: str
  state:
    description:
      - V(present) gives the selected objects this owner's settings, in place of its earlier ones.
      - V(absent) takes back all that this owner has set on the selected objects. It deletes no workload.
      - V(kept) keeps today's values for good and removes this owner from the undo record. No pod restarts.
    type: str
    choices: [present, absent, kept]
    default: present
  owner:
    description:
      - The name under which settings are recorded. Give each job its own, so that jobs can share a workload.
      - If it is unset, the owner is V(default), and the task stops rather than take back an unrelated task's settings.
      - With O(state=absent) or O(state=kept), V(*) means every owner.
    type: str
  prune:
    description:
      - Also undo this owner's settings on the objects that no component selects any more.
      - Only the task's namespaces are searched, and an object that a component excludes is left alone.
    type: bool
    default: false
  preflight:
    description:
      - Which findings stop the task before it writes.
      - V(fail) stops it for harm, such as pods that fit no node, or a change that the workload's deployer would revert.
      - V(strict) also stops it if some replicas would not move, or could not be checked.
      - V(warn) only prints the findings, and V(skip) turns the check off.
      - An undo is stopped only if it would take a ready pod down.
    type: str
    choices: [strict, fail, warn, skip]
    default: fail
  report:
    description:
      - A path that ends in C(.html) or C(.md), on the task's host. It gets the rows, the findings and the diffs.
      - It is written in check mode and when the task fails too. The Markdown fits in a comment on a pull request.
    type: path
    version_added: 2.0.0
  approved:
    description:
      - The RV(plan_id) of an earlier run in check mode, or a list of them. If the changes are now any others, nothing
        is written. A later batch or a retry stops too if its changes differ.
      - An empty value is an error. A run that has nothing left to change passes.
    type: raw
    version_added: 2.0.0
  retries:
    description: How many times to try a write again after a conflict or a server error.
    type: int
    default: 5
  request_timeout:
    description: How many seconds one request to the API server may take, including its retries.
    type: int
    default: 90
  wait:
    description:
      - Wait until the new pods are ready and show the settings.
      - The wait fails early on a problem that will not go away, such as a crash loop or an image that cannot be pulled.
    type: bool
    default: false
  wait_timeout:
    description: How many seconds to wait for the rollouts of one batch.
    type: int
    default: 300
  soak:
    description:
      - How many seconds a batch's new pods must stay ready without a restart. This does not count towards
        O(wait_timeout).
      - The default is 10 with O(serial) or O(rollback), and otherwise 0. More than 0 implies O(wait).
    type: raw
  serial:
    description:
      - Change the objects in batches of this size, given as a count or as a percentage such as V(25%).
      - A batch starts when the pods of the one before it are ready, so this implies O(wait).
    type: raw
  rollback:
    description:
      - Which objects to put back when a rollout fails. V(failed) puts back those whose rollout failed, and V(all) every
        object that this run changed.
      - Any value but V(none) implies O(wait).
    type: str
    choices: [none, failed, all]
    default: none
  delete_stuck_pods:
    description:
      - Delete a StatefulSet's pod if it is not ready and has an outdated revision. Kubernetes never replaces such a
        pod, so it blocks the rollout.
    type: bool
    default: false
attributes:
  check_mode: {description: Can run in check mode., support: full}
  diff_mode: {description: Shows the changed fields without env values and command lines., support: full}
requirements: [Python 3.9 or later, kubernetes, PyYAML]
"""

EXAMPLES = r"""
- name: Move an application to a tainted pool
  podspec.core.apply:
    namespace: shop
    owner: dedicated-pool
    defaults:
      node_selector: {system/dedicated: my-node-group}
      tolerations: ["system/dedicated=my-node-group:NoSchedule"]
    components:
      - {name: web, settings: {resources: {limits: {memory: 1Gi}}}}

- name: Put it back
  podspec.core.apply:
    namespace: shop
    owner: dedicated-pool
    components: [{name: web}]
    state: absent
"""

RETURN = r"""
workloads:
  description: A row for each selected object.
  returned: always
  type: list
  elements: dict
  contains:
    api_version: {description: The object's API version., type: str}
    kind: {description: Its kind., type: str}
    namespace: {description: Its namespace., type: str}
    name: {description: Its name., type: str}
    action:
      description: What happened to the object, or in check mode what would happen.
      type: str
      choices: [unchanged, changed, created, restored, kept, failed, not_started, rolled_back, unconfirmed]
    fields: {description: The fields that changed., type: list, elements: str}
    taken_back: {description: The fields that lose an earlier setting., type: list, elements: str, version_added: 2.0.0}
    deployer:
      description:
        - What deploys the object, such as an Argo CD Application, with its repository and path if they are known.
      type: str
      version_added: 2.0.0
    verdict:
      description:
        - Whether the new pods can be scheduled. It is V(fits), V(unschedulable) or V(unknown), or null if they were not
          checked.
      type: str
    nodes: {description: Every node that can take a pod., type: list, elements: str}
    findings:
      description: What the preflight found. Each entry has a C(code) and a C(message).
      type: list
      elements: dict
    pools: {description: The node pools that would have to grow., type: list, elements: str}
    parts:
      description: The parts of a custom resource that were set.
      type: list
      elements: str
      returned: for a custom resource
    parts_left:
      description: The parts of a custom resource that were not set.
      type: list
      elements: str
      returned: for a custom resource
    max_replicas: {description: The most that its autoscaler allows., type: int, returned: with an autoscaler}
    max_replicas_fit: {description: How many of those fit today's nodes., type: int, returned: with an autoscaler}
    unreached:
      description:
        - The pods that a custom resource has no field for, each with the variables that make the admission role place
          them.
      type: list
      elements: dict
      returned: for a custom resource
    batch:
      description: The number of its batch, starting at 1.
      type: int
      returned: with O(serial)
    pods: {description: How many of its pods run on each pool., type: dict, returned: after a wait}
    verified:
      description: Whether it still holds the settings, and all of its pods are ready and show them.
      type: bool
      returned: after a wait
    deleted_pods: {description: Its stuck pods that were deleted., type: list, elements: str, returned: if any}
    msg:
      description: What went wrong and how to fix it, or which pods were not replaced.
      type: str
      returned: if there is something to say
plan_id:
  description:
    - A short digest of the objects and their changes, for O(approved).
    - The same changes have the same id in every cluster, unless they touch an env value, a command line or a Secret.
  returned: once the changes are planned
  type: str
  version_added: 2.0.0
totals:
  description:
    - What the pods request in addition or no longer, under C(namespaces) and C(pools), by name and by resource.
    - The preflight works them out, so they are empty if it is skipped.
  returned: always
  type: dict
  sample: {namespaces: {shop: {cpu: "-1500m"}}, pools: {general: {cpu: "-1500m"}}}
  version_added: 2.0.0
uncovered_pods:
  description:
    - The pods that a component covers but that no setting can reach, such as bare Pods.
    - Each has a C(namespace), a C(name), a C(node) and a C(reason).
  returned: always
  type: list
  elements: dict
table: {description: The rows as the task prints them., type: list, elements: str, returned: always}
"""
