---
argument_specs:
  main:
    short_description: Write a scheduler's configuration, or install a second scheduler that uses it
    version_added: 1.0.0
    author: The podspec.core contributors
    description:
      - Runs M(podspec.core.scheduler_config), whose page describes the options in full, and sets C(scheduler_result) to its results.
      - When the file changes, the role notifies the handler topic C(scheduler config changed).
    options:
      scheduler_predicates:
        description: Rules that a node must pass. If unset, C(openshift_master_scheduler_predicates) is used.
        type: raw
      scheduler_priorities:
        description: Rules that rank the nodes. If unset, C(openshift_master_scheduler_priorities) is used.
        type: raw
      scheduler_extenders:
        description: Scheduler extenders.
        type: raw
      scheduler_hard_pod_affinity_symmetric_weight:
        description: How strongly a pod is drawn to running pods whose required affinity selects it, up to 100.
        type: raw
      scheduler_src:
        description: An existing Policy file on the managed host.
        type: path
      scheduler_openshift_version:
        description: Takes the default lists from this OpenShift release, V(v3.1) to V(v3.11).
        type: raw
      scheduler_kubernetes_version:
        description: The release that must load the configuration. With O(scheduler_deploy), it defaults to the cluster's.
        type: raw
      scheduler_scheduler_name:
        description: The name by which pods choose this scheduler. With O(scheduler_deploy), it defaults to C(podspec-scheduler).
        type: str
      scheduler_name:
        description: Short for O(scheduler_scheduler_name), which wins if both are set.
        type: str
      scheduler_kubeconfig:
        description: The path of the kubeconfig that the scheduler will use. Not allowed with O(scheduler_deploy).
        type: path
      scheduler_on_loss:
        description: What to do about an entry that has no equivalent.
        type: str
        choices: [warn, fail]
        default: warn
      scheduler_dest:
        description: The file to write. If unset, the role prints the configuration.
        type: path
      scheduler_backup:
        description: Keep a timestamped copy of the file before replacing it.
        type: bool
        default: false
      scheduler_validate:
        description: A command that must accept the new file. C(%s) stands for its path.
        type: str
      scheduler_mode:
        description: The file's mode.
        type: raw
      scheduler_owner:
        description: The file's owner.
        type: str
      scheduler_group:
        description: The file's group.
        type: str
      scheduler_attributes:
        description: The file's C(chattr) attributes.
        type: str
      scheduler_seuser:
        description: The user part of the file's SELinux context.
        type: str
      scheduler_serole:
        description: The role part of the file's SELinux context.
        type: str
      scheduler_setype:
        description: The type part of the file's SELinux context.
        type: str
      scheduler_selevel:
        description: The level part of the file's SELinux context.
        type: str
      scheduler_unsafe_writes:
        description: Write in place where an atomic write fails, as on a file mounted into a container.
        type: bool
        default: false
      scheduler_deploy:
        description: Install a second scheduler in the cluster instead of writing a file. Needs Kubernetes 1.23 or later.
        type: bool
        default: false
      scheduler_namespace:
        description: The existing namespace in which the second scheduler runs.
        type: str
        default: kube-system
      scheduler_image:
        description: The second scheduler's image. It defaults to the Kubernetes project's own for O(scheduler_kubernetes_version).
        type: str
      scheduler_replicas:
        description: The second scheduler's number of pods. One leads and the others stand by.
        type: int
        default: 1
      scheduler_settings:
        description: A layer for the second scheduler's own pods.
        type: raw
        default: {}
      scheduler_state:
        description: Whether the second scheduler is installed or removed.
        type: str
        choices: [present, absent]
        default: present
