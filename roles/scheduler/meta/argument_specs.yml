---
argument_specs:
  main:
    short_description: Write a scheduler's configuration, or install a second scheduler that uses it
    version_added: 1.0.0
    author: The podspec.core contributors
    description:
      - Runs M(podspec.core.scheduler_config), whose page describes the options in full, and sets C(scheduler_result) to
        its result.
      - When the file changes, the role notifies the handler topic C(scheduler config changed).
      # `make docs` copies the fragment layer to here.
      - "Pod settings are given as a I(layer), which is a mapping with any of the following keys."
      - "C(node_selector): The labels that a pod's node must have, as a mapping or as text such as V(pool=gpu,disk=ssd).
        They are added to the pod's own selector. A label with the value V(null) is removed."
      - "C(tolerations): Tolerations to add to the pod's own. Each is a Kubernetes toleration, or a taint as kubectl
        writes it, such as V(dedicated=db:NoSchedule)."
      - "C(affinity): Node affinity, pod affinity and pod anti-affinity, as in a pod spec. A node must meet both the
        pod's required node affinity and the layer's. Where both name the same label key, the layer's requirement
        replaces the pod's."
      - "C(topology_spread_constraints): Spread constraints, as in a pod spec. Here and in pod affinity, a
        C(label_selector) of V($own) stands for the workload's own selector."
      - "C(unpin): Node label keys to remove from the node selector and from all node affinity, before the rest of the
        layer is merged."
      - "C(priority_class): The name of the pod's PriorityClass. The key may also be spelt C(priority_class_name)."
      - "C(labels): Labels for the pod. It is an error to change one that the workload's selector uses."
      - "C(annotations): Annotations for the pod."
      - "C(container): The name of the main container, which gets C(resources), C(env), C(env_from) and
        C(volume_mounts). V(*) means every container. It is needed only if the pod has several containers and no
        C(kubectl.kubernetes.io/default-container) annotation."
      - "C(resources): The C(requests) and C(limits) of the main container. The key may also be spelt
        C(resource_requirements). An amount is a quantity such as V(512Mi), or a rule that starts from the current
        value. A rule is a mapping with any of C(default), C(scale), C(at_least) and C(at_most), which apply in that
        order."
      - "C(env): Environment variables for the main container, as a Kubernetes list or as a mapping from names to
        values. In a mapping, V(null) removes a variable, and a mapping with C(field), C(resource), C(secret) or
        C(config-map) says where the value comes from."
      - "C(env_from): Secrets and ConfigMaps whose keys the main container imports, as in a container's C(envFrom)."
      - "C(volume_mounts): Volume mounts for the main container, merged by their mount path."
      - "C(volumes): Volumes for the pod, merged by name."
      - "C(containers): Any fields of any containers, as a Kubernetes list or as a mapping from a container's name to
        its fields. A name may be that of an init container, and V(*) means every container. A new name adds a
        container, which needs an C(image). V(null) removes one."
      - "C(image_pull_secrets): The names of pull Secrets to add."
      - "C(autopilot): V(true) sizes the pod's resources so that GKE Autopilot leaves them alone. It may also be a
        mapping with C(bursting) and C(compute_class)."
      - "C(metadata): The metadata of a fragment of a Pod. C(api_version) and C(kind) may stand beside it, and are
        ignored."
      - "C(spec): The spec of a fragment of a Pod. Pod-level C(resources) go here. The other fields of a pod spec may
        stand either here or at the top of the layer. They are C(active_deadline_seconds),
        C(automount_service_account_token), C(dns_config), C(dns_policy), C(enable_service_links),
        C(ephemeral_containers), C(host_aliases), C(host_ipc), C(host_network), C(host_pid), C(host_users), C(hostname),
        C(hostname_override), C(init_containers), C(node_name), C(os), C(overhead), C(preemption_policy), C(priority),
        C(readiness_gates), C(resource_claims), C(restart_policy), C(runtime_class_name), C(scheduler_name),
        C(scheduling_gates), C(security_context), C(service_account), C(service_account_name), C(set_hostname_as_fqdn),
        C(share_process_namespace), C(subdomain) and C(termination_grace_period_seconds)."
      # The copy ends here.
    options:
      scheduler_predicates:
        description: Rules that a node must pass. If unset, C(openshift_master_scheduler_predicates) is used.
        type: raw
      scheduler_priorities:
        description: Rules that rank the nodes. If unset, C(openshift_master_scheduler_priorities) is used.
        type: raw
      scheduler_extenders:
        description:
          - A list of scheduler extenders.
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
        description:
          - Whether to V(warn) or to V(fail) when an entry has no equivalent in that release.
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
        description:
          - A layer of pod settings for the second scheduler's own pods.
        type: raw
        default: {}
      scheduler_state:
        description:
          - V(present) installs the second scheduler, and V(absent) removes it.
        type: str
        choices: [present, absent]
        default: present
