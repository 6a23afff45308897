"""Describes the options that every module which checks pods takes."""

from __future__ import annotations


class ModuleDocFragment:
    """The options `accept` and `node_pools`."""

    DOCUMENTATION = r"""
options:
  accept:
    description:
      - A list of findings that do not stop this task. They are still shown, marked as accepted.
      - An entry is a finding's code, such as V(too_few), which accepts it for every object.
      - To accept it for some objects only, give a mapping with C(code) and any of C(kind), C(namespace),
        C(namespace_selector), C(name), C(label_selector), C(on_nodes) and C(pinned_to).
    type: raw
  node_pools:
    description:
      - A list of node pools that an autoscaler can grow but that the cluster does not show, such as a pool that is
        scaled to zero.
      - A pod that fits only such a pool gets the verdict V(unknown) instead of V(unschedulable).
    type: raw
    suboptions:
      name:
        description: The pool's name.
        type: str
        required: true
      labels:
        description: The labels that its nodes will have.
        type: raw
        required: true
      taints:
        description: The taints that its nodes will have, such as V(gpu=yes:NoSchedule).
        type: raw
      allocatable:
        description: The resources of one node, such as C(cpu) and C(memory). Without it, a pod of any size fits.
        type: dict
"""
