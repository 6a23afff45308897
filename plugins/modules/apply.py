#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: apply
short_description: Apply pod settings to workloads, checked first and reversibly
version_added: 1.1.0
description:
  - Merges layers into live workloads or into manifests, has the API server try every write in a dry run, checks that
    the pods would schedule, and then writes through M(kubernetes.core.k8s).
  - It takes the connection options in that module's C(module_defaults), and none of its other defaults.
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment: kubernetes.core.k8s_auth_options
options:
  namespace:
    description:
      - For components and manifests that name none.
      - One, a list, or V(*) for all but the cluster's own, which only O(state=absent) takes in.
    type: raw
  defaults: {description: A layer for every selected workload. It selects nothing by itself., type: raw}
  components:
    description:
      - A list. Each entry has one of C(name), C(label_selector), C(definition) and C(all), and may narrow that with
        C(kind), C(namespace), C(namespace_selector), C(on_nodes), C(pinned_to) and C(exclude).
      - C(on_nodes) and C(pinned_to) are node label selectors. The first means the workloads on those nodes, and the
        second only those that can run on no other node.
      - It gives C(settings) (a layer), C(parts) (for a custom resource, a layer for each part) and C(strategy).
      - With C(optional) it may match nothing. An entry of C(exclude) must exclude something unless it has C(optional).
      - C(owned) is V(patch), V(skip) or V(follow) for an operator's workloads. Only C(all) has a default, V(follow).
      - Without C(kind), Deployments, StatefulSets, CronJobs and, but for C(all), DaemonSets are searched.
    type: raw
  ignore: {description: Layer keys to skip such as an operator's C(replicas)., type: list, elements: str}
  state:
    description: V(absent) restores what this owner changed on the selected workloads. It never deletes one.
    type: str
    choices: [present, absent]
    default: present
  owner:
    description: The name under which settings are recorded. With O(state=absent), V(*) means every owner.
    type: str
    default: default
  prune:
    description: Also restore this owner's workloads that no component selects or excludes.
    type: bool
    default: false
  preflight:
    description:
      - V(fail) stops the run if a workload's pods could not run, or if a running pod would be taken down for good.
      - V(strict) also stops it if not every replica would move. An undo is checked, but never stopped.
    type: str
    choices: [strict, fail, warn, skip]
    default: fail
  accept:
    description:
      - Findings that do not stop this run, as a list. They are still shown, as accepted.
      - An entry is a code, or a mapping with C(code) and the keys of a selection, such as C(kind) and C(name).
    type: raw
  node_pools:
    description:
      - Pools that can grow and that the cluster cannot show, as a list.
      - Each has a C(name) and C(labels), and may have C(taints) and the C(allocatable) of one node.
    type: raw
  report:
    description:
      - A path that ends in C(.html) or C(.md), on the task's host. It gets the rows, the findings and the diffs.
      - It is written in check mode and when the task fails too. The Markdown fits in a comment on a pull request.
    type: path
    version_added: 2.0.0
  retries: {description: How often to try a write again after a conflict or a server error., type: int, default: 5}
  request_timeout: {description: Seconds for each request to the API server with its retries., type: int, default: 90}
  wait: {description: Wait for the rollouts., type: bool, default: false}
  wait_timeout: {description: Seconds to wait for the rollouts of one batch., type: int, default: 300}
  soak:
    description:
      - Seconds that a batch's new pods must stay ready, with no restart. It does not count towards O(wait_timeout).
      - The default is 10 with O(serial) or O(rollback), and otherwise 0. More than 0 implies O(wait).
    type: raw
  serial:
    description: Write so many objects at a time, or a percentage. The next batch starts when this one's pods are ready.
    type: raw
  rollback:
    description: When a rollout fails, put back the V(failed) objects or V(all) of this run. It implies O(wait).
    type: str
    choices: [none, failed, all]
    default: none
  delete_stuck_pods:
    description: Delete a StatefulSet's unready pod of an outdated revision, which Kubernetes never replaces.
    type: bool
    default: false
attributes:
  check_mode: {description: Can run in check mode., support: full}
  diff_mode: {description: Shows the changed fields without env values and command lines., support: full}
requirements: [kubernetes, PyYAML]
"""

EXAMPLES = r"""
- name: Move an application to a tainted pool
  podspec.core.apply:
    namespace: shop
    defaults:
      node_selector: {system/dedicated: my-node-group}
      tolerations: ["system/dedicated=my-node-group:NoSchedule"]
    components:
      - {name: web, settings: {resources: {limits: {memory: 1Gi}}}}

- name: Put it back
  podspec.core.apply:
    namespace: shop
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
      description: What happened to it. In check mode, what would.
      type: str
      choices: [unchanged, changed, created, restored, failed, not_started, rolled_back, unconfirmed]
    fields: {description: The fields that changed., type: list, elements: str}
    verdict: {description: The preflight's verdict if it judged the pods., type: str}
    nodes: {description: Every node that can take a pod., type: list, elements: str}
    findings: {description: What the preflight found as C(code) and C(message)., type: list, elements: dict}
    pools: {description: The node pools that would have to grow., type: list, elements: str}
    parts: {description: The parts that were set., type: list, elements: str, returned: for a custom resource}
    parts_left: {description: The parts that were not., type: list, elements: str, returned: for a custom resource}
    unreached:
      description: Pods that no field reaches, each with the variables that make the admission role place them.
      type: list
      elements: dict
      returned: for a custom resource
    batch: {description: Its batch counted from 1., type: int, returned: with O(serial)}
    pods: {description: How many of its pods run on which pool., type: dict, returned: after a wait}
    verified:
      description: Whether it still holds the settings, and all of its pods are ready and show them.
      type: bool
      returned: after a wait
    deleted_pods: {description: Its stuck pods that were deleted., type: list, elements: str, returned: if any}
    msg: {description: What went wrong and how to mend it or which pods stay., type: str, returned: if there is cause}
uncovered_pods:
  description: The pods that a component means and no setting reaches, with C(namespace), C(name), C(node), C(reason).
  returned: always
  type: list
  elements: dict
table: {description: The rows as the task prints them., type: list, elements: str, returned: always}
"""
