"""Describes the keys of a layer, for every plugin that takes one. `make docs` copies them to the roles."""

from __future__ import annotations

_KEYS = r"""
    suboptions:
      node_selector:
        description:
          - The labels that a pod's node must have, as a mapping or as text such as V(pool=gpu,disk=ssd).
          - They are added to the pod's own selector. A label with the value V(null) is removed.
        type: raw
      tolerations:
        description:
          - Tolerations to add to the pod's own.
          - Each is a Kubernetes toleration, or a taint as kubectl writes it, such as V(dedicated=db:NoSchedule).
        type: raw
      affinity:
        description:
          - Node affinity, pod affinity and pod anti-affinity, as in a pod spec.
          - A node must meet both the pod's required node affinity and the layer's. Where both name the same label
            key, the layer's requirement replaces the pod's.
        type: raw
      topology_spread_constraints:
        description:
          - Spread constraints, as in a pod spec.
          - Here and in pod affinity, a C(label_selector) of V($own) stands for the workload's own selector.
        type: raw
      unpin:
        description:
          - Node label keys to remove from the node selector and from all node affinity, before the rest of the layer
            is merged.
        type: raw
      priority_class:
        description: The name of the pod's PriorityClass. The key may also be spelt C(priority_class_name).
        type: str
      labels:
        description: Labels for the pod. It is an error to change one that the workload's selector uses.
        type: raw
      annotations:
        description: Annotations for the pod.
        type: raw
      container:
        description:
          - The name of the main container, which gets C(resources), C(env), C(env_from) and C(volume_mounts).
            V(*) means every container.
          - It is needed only if the pod has several containers and no C(kubectl.kubernetes.io/default-container)
            annotation.
        type: str
      resources:
        description:
          - The C(requests) and C(limits) of the main container. The key may also be spelt C(resource_requirements).
          - An amount is a quantity such as V(512Mi), or a rule that starts from the current value. A rule is a mapping
            with any of C(default), C(scale), C(at_least) and C(at_most), which apply in that order.
        type: raw
      env:
        description:
          - Environment variables for the main container, as a Kubernetes list or as a mapping from names to values.
          - In a mapping, V(null) removes a variable, and a mapping with C(field), C(resource), C(secret) or
            C(config-map) says where the value comes from.
        type: raw
      env_from:
        description: Secrets and ConfigMaps whose keys the main container imports, as in a container's C(envFrom).
        type: raw
      volume_mounts:
        description: Volume mounts for the main container, merged by their mount path.
        type: raw
      volumes:
        description: Volumes for the pod, merged by name.
        type: raw
      containers:
        description:
          - Any fields of any containers, as a Kubernetes list or as a mapping from a container's name to its fields.
          - A name may be that of an init container, and V(*) means every container.
          - A new name adds a container, which needs an C(image). V(null) removes one.
        type: raw
      image_pull_secrets:
        description: The names of pull Secrets to add.
        type: raw
      autopilot:
        description:
          - V(true) sizes the pod's resources so that GKE Autopilot leaves them alone.
          - It may also be a mapping with C(bursting) and C(compute_class).
        type: raw
      metadata:
        description:
          - The metadata of a fragment of a Pod. C(api_version) and C(kind) may stand beside it, and are ignored.
        type: raw
      spec:
        description:
          - The spec of a fragment of a Pod. Pod-level C(resources) go here.
          - The other fields of a pod spec may stand either here or at the top of the layer. They are
            C(active_deadline_seconds), C(automount_service_account_token), C(dns_config), C(dns_policy),
            C(enable_service_links), C(ephemeral_containers), C(host_aliases), C(host_ipc), C(host_network),
            C(host_pid), C(host_users), C(hostname), C(hostname_override), C(init_containers), C(node_name), C(os),
            C(overhead), C(preemption_policy), C(priority), C(readiness_gates), C(resource_claims), C(restart_policy),
            C(runtime_class_name), C(scheduler_name), C(scheduling_gates), C(security_context), C(service_account),
            C(service_account_name), C(set_hostname_as_fqdn), C(share_process_namespace), C(subdomain) and
            C(termination_grace_period_seconds).
        type: raw
"""

_MODULE_OPTION = r"""
options:
  defaults:
    description:
      - Pod settings for every workload of the task. They do not select any workload by themselves.
      - The value is a I(layer), which is a mapping with any of the keys below. It may also be YAML or JSON text of a
        layer, or a list of layers in which later ones win.
      - Kubernetes' field names may be written in snake_case or in camelCase.
    type: raw"""

_FILTER_OPTION = r"""
options:
  _layers:
    description:
      - Pod settings, each given as an argument of its own. Later ones win.
      - Each is a I(layer), which is a mapping with any of the keys below. It may also be YAML or JSON text of a layer,
        or a list of layers.
      - Kubernetes' field names may be written in snake_case or in camelCase.
    type: list
    elements: raw"""


class ModuleDocFragment:
    """A module takes a layer as `defaults`, and a filter takes layers as its arguments."""

    DOCUMENTATION: str = _MODULE_OPTION + _KEYS
    FILTER: str = _FILTER_OPTION + _KEYS
