"""Describes the keys of a component, for every module that takes some. `make docs` copies them to the roles."""

from __future__ import annotations


class ModuleDocFragment:
    """The option `components`."""

    DOCUMENTATION = r"""
options:
  components:
    description:
      - A list of I(components). A component selects some objects, and may give them settings of their own.
      - Each has exactly one of C(name), C(label_selector), C(all) and C(definition).
      - A component that matches nothing is an error, and so is a selecting key with an empty value.
    type: raw
    suboptions:
      name:
        description: Selects the objects that have this name.
        type: str
      label_selector:
        description:
          - Selects the objects whose own labels match. Give kubectl's syntax, a mapping of labels or a LabelSelector.
        type: raw
      all:
        description: Selects every workload. DaemonSets are left out unless C(kind) names them.
        type: bool
      definition:
        description: Manifests to create or update as a whole, with the settings merged into them first.
        type: raw
      kind:
        description:
          - The kinds to search, as kubectl spells them, such as V(deploy) or V(Kafka.kafka.strimzi.io).
          - Without it, Deployments, StatefulSets, DaemonSets and CronJobs are searched.
        type: raw
      namespace:
        description:
          - The namespaces to search, in place of the task's. Give one name, a list, or V(*).
          - V(*) leaves out C(kube-*) and C(openshift-*), except in an undo.
        type: raw
      namespace_selector:
        description: Searches the namespaces whose labels match this label selector.
        type: raw
      on_nodes:
        description:
          - A label selector for nodes. It keeps only the workloads that have a pod on such a node, or that can run on
            no other node.
        type: raw
      pinned_to:
        description: A label selector for nodes. It keeps only the workloads that can run on no other node.
        type: raw
      exclude:
        description:
          - A list of selections to leave out. An entry takes C(name), C(label_selector), C(kind), C(namespace),
            C(namespace_selector), C(on_nodes) and C(pinned_to).
          - An entry that excludes nothing is an error, unless its C(optional) is V(true).
        type: raw
      optional:
        description: Allows the component to match nothing.
        type: bool
      owned:
        description:
          - What to do with a workload that an operator has made for a custom resource.
          - V(follow) sets the custom resource instead, V(patch) patches the workload anyway, and V(skip) leaves it.
          - With C(all), the default is V(follow). Otherwise the task stops and asks you to choose.
        type: str
        choices: [follow, patch, skip]
      settings:
        description: A layer for the selected objects. It takes the same keys as the defaults, and is merged over them.
        type: raw
      parts:
        description:
          - For a custom resource, a mapping from the name of a I(part) to a layer for that part alone.
          - A part is a block that holds the settings of one kind of pod, such as C(kafka) in a Kafka resource.
        type: raw
      strategy:
        description:
          - A Deployment's C(strategy), or the C(updateStrategy) of another kind. Give a type such as V(Recreate), or
            the whole block.
        type: raw
"""
