#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: drain
short_description: Empty nodes with no downtime, after checking that the pods have somewhere to go
version_added: 2.0.0
description:
  - Judges the whole drain before it cordons a node. If a finding stops it, nothing has changed.
  - Starts a Deployment's new pod before its old one goes, and moves other pods as their update strategy allows. Every
    pod leaves through the Eviction API, so disruption budgets hold.
  - Succeeds once the nodes hold only DaemonSets' pods and static pods, and every successor is ready.
  - If a successor does not start, it gives the old pod back to its ReplicaSet, and uncordons the nodes.
  - It takes the connection options from the C(module_defaults) of M(kubernetes.core.k8s).
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment:
  - podspec.core.preflight
  - kubernetes.core.k8s_auth_options
options:
  nodes:
    description:
      - The names of the nodes, or a label selector such as V(pool=old).
      - It is an error if it is empty or matches no node.
    type: raw
    required: true
  state:
    description: V(schedulable) uncordons those of the nodes that this module has cordoned, and no others.
    type: str
    choices: [drained, schedulable]
    default: drained
  serial:
    description: How many nodes are emptied at a time. All of them are cordoned first.
    type: int
    default: 1
  surge:
    description:
      - Start a Deployment's new pod before its old one goes, where its strategy, its disks and its quota allow that.
      - To do so, the module takes the label C(pod-template-hash) off the old pod. It writes to no workload.
    type: bool
    default: true
  wait_timeout:
    description: The seconds that one node may take, until it is empty and the successors of its pods are ready.
    type: int
    default: 300
  uncordon_on_failure:
    description: After a failure, uncordon the nodes that this run has cordoned.
    type: bool
    default: true
  preflight:
    description:
      - V(fail) stops the drain if a pod would have no node, would be lost with its data or its Job, has asked to stay,
        or could never be evicted.
      - V(strict) also stops it for what could not be judged. V(warn) only shows the findings, and V(skip) shows only
        C(downtime).
    type: str
    choices: [strict, fail, warn, skip]
    default: fail
  request_timeout:
    description: The seconds that each request to the API server may take, with its retries.
    type: int
    default: 90
  report:
    description:
      - A path that ends in C(.html) or C(.md), on the task's host. It gets the nodes, the workloads and the findings.
      - It is written in check mode and when the task fails too.
    type: path
attributes:
  check_mode: {description: Shows what would happen to each pod., support: full}
  diff_mode: {description: A drain changes no settings., support: none}
requirements: [kubernetes, PyYAML]
seealso:
  - module: podspec.core.placement_info
    description: Its option C(without_nodes) makes the same judgement, also on a snapshot.
"""

EXAMPLES = r"""
- name: Empty a pool, two nodes at a time
  podspec.core.drain:
    nodes: pool=old
    serial: 2
    accept: [local_data]

- name: Let pods onto its nodes again
  podspec.core.drain:
    nodes: pool=old
    state: schedulable
"""

RETURN = r"""
nodes:
  description: A row for each node.
  returned: always
  type: list
  elements: dict
  contains:
    name:
      description: The node's name.
      type: str
    action:
      description:
        - What has become of the node. In check mode, what would.
        - V(cordoned) means that its drain has not finished, and V(changed) that the run has only cleaned up.
      type: str
      choices: [drained, uncordoned, cordoned, changed, unchanged, not_started, failed, unconfirmed]
    left:
      description: The pods that still run on it, those of DaemonSets too, each as C(namespace/name).
      type: list
      elements: str
    msg:
      description: What went wrong, or why the node stays cordoned.
      type: str
      returned: if there is something to say
workloads:
  description: A row for each workload that had a pod on the nodes.
  returned: always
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
    action:
      description: What has become of its pods. A pod with no controller is V(deleted).
      type: str
      choices: [moved, deleted, unchanged, not_started, failed]
    verdict:
      description: Whether its successors have a node, as V(fits), V(unknown) or V(unschedulable).
      type: str
    nodes:
      description: Some of the nodes in each pool that could take a successor.
      type: list
      elements: str
    pools:
      description: The node pools that would have to grow.
      type: list
      elements: str
    findings:
      description: What the preflight has found, each with a C(code) and a C(message).
      type: list
      elements: dict
    pods:
      description: How many of its pods run on each pool when the task ends.
      type: dict
    moves:
      description:
        - An entry for each of its pods on the nodes, with C(pod), C(node) and C(method).
        - The method is V(surge) if the successor starts first, V(evict) if it starts afterwards, and V(wait) if the pod
          is left to finish its Job.
      type: list
      elements: dict
    msg:
      description: What went wrong, and how to fix it.
      type: str
      returned: after a failure
table:
  description: The rows as the task prints them.
  returned: always
  type: list
  elements: str
"""
