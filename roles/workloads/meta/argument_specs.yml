---
argument_specs:
  main:
    short_description: Change pod settings on workloads, with a check first and a way back
    description:
      - Merges pod settings into live workloads, custom resources or manifests. It checks that the new pods can be
        scheduled before it writes, and records what it changed so that a later run can undo it.
      - The role is one M(podspec.core.apply) task, and sets C(workloads_result) to that module's result.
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
      # `make docs` copies the fragment components to here.
      - "A I(component) selects objects and gives them settings. It takes the following keys."
      - "C(name): Selects the objects that have this name."
      - "C(label_selector): Selects the objects whose own labels match. Give kubectl's syntax, a mapping of labels or a
        LabelSelector."
      - "C(all): Selects every workload. DaemonSets are left out unless C(kind) names them."
      - "C(definition): Manifests to create or update as a whole, with the settings merged into them first."
      - "C(kind): The kinds to search, as kubectl spells them, such as V(deploy) or V(Kafka.kafka.strimzi.io). Without
        it, Deployments, StatefulSets, DaemonSets and CronJobs are searched."
      - "C(namespace): The namespaces to search, in place of the task's. Give one name, a list, or V(*). V(*) leaves out
        C(kube-*) and C(openshift-*), except in an undo."
      - "C(namespace_selector): Searches the namespaces whose labels match this label selector."
      - "C(on_nodes): A label selector for nodes. It keeps only the workloads that have a pod on such a node, or that
        can run on no other node."
      - "C(pinned_to): A label selector for nodes. It keeps only the workloads that can run on no other node."
      - "C(exclude): A list of selections to leave out. An entry takes C(name), C(label_selector), C(kind),
        C(namespace), C(namespace_selector), C(on_nodes) and C(pinned_to). An entry that excludes nothing is an error,
        unless its C(optional) is V(true)."
      - "C(optional): Allows the component to match nothing."
      - "C(owned): What to do with a workload that an operator has made for a custom resource. V(follow) sets the custom
        resource instead, V(patch) patches the workload anyway, and V(skip) leaves it. With C(all), the default is
        V(follow). Otherwise the task stops and asks you to choose."
      - "C(settings): A layer for the selected objects. It takes the same keys as the defaults, and is merged over
        them."
      - "C(parts): For a custom resource, a mapping from the name of a I(part) to a layer for that part alone. A part is
        a block that holds the settings of one kind of pod, such as C(kafka) in a Kafka resource."
      - "C(strategy): A Deployment's C(strategy), or the C(updateStrategy) of another kind. Give a type such as
        V(Recreate), or the whole block."
      # The copy ends here.
    author: The podspec.core contributors
    options:
      workloads_namespace:
        description:
          - The namespaces of the components and manifests that do not name their own. Give one name, a list, or V(*)
            for all but C(kube-*) and C(openshift-*).
        type: raw
        default: ""
      workloads_defaults:
        description:
          - A layer of pod settings for every selected workload. It does not select any workload by itself.
        type: raw
        default: {}
      workloads_components:
        description:
          - A list of components. Each selects some objects, and may give them settings of their own.
        type: raw
        default: []
      workloads_ignore:
        description:
          - Keys to skip in every layer, such as C(replicas) in a block from an operator's custom resource.
        type: list
        elements: str
        default: []
      workloads_state:
        description:
          - V(present) applies the settings. V(absent) undoes what this owner changed on the selected objects, and never
            deletes one.
          - V(kept) keeps today's values for good and removes this owner from the undo record. No pod restarts.
        type: str
        choices: [present, absent, kept]
        default: present
      workloads_owner:
        description:
          - The name under which settings are recorded. Give each job its own, so that jobs can share a workload.
          - If it is unset, the owner is C(default). With C(absent) or C(kept), C(*) means every owner.
        type: str
      workloads_prune:
        description:
          - Also undo this owner's settings on the objects that no component selects any more, in the namespaces that
            are searched.
        type: bool
        default: false
      workloads_preflight:
        description:
          - Which findings of the check before the write stop the run. V(fail) stops it for harm, such as pods that fit
            no node. V(strict) also stops it if some replicas would not move, or could not be checked. V(warn) only
            prints the findings, and V(skip) turns the check off.
        type: str
        choices: [strict, fail, warn, skip]
        default: fail
      workloads_accept:
        description:
          - Findings that do not stop this run. An entry is a code such as V(too_few), or a mapping with C(code) and
            keys that select objects, such as C(kind) and C(name).
        type: raw
        default: []
      workloads_approved:
        description: The C(plan_id) of an earlier run in check mode. With any other changes, nothing is written.
        type: raw
      workloads_report:
        description:
          - A path that ends in C(.html) or C(.md). The results, findings and diffs are written there, even if the run
            fails.
        type: str
        default: ""
      workloads_node_pools:
        description:
          - Node pools that an autoscaler can grow but that the cluster does not show. Each has a C(name) and C(labels),
            and may have C(taints) and the C(allocatable) resources of one node.
        type: raw
        default: []
      workloads_request_timeout:
        description:
          - How many seconds one request to the API server may take, including its retries.
        type: int
        default: 90
      workloads_retries:
        description:
          - How many times to try a write again after a conflict or a server error.
        type: int
        default: 5
      workloads_wait:
        description:
          - Wait until the new pods are ready and show the settings.
        type: bool
        default: false
      workloads_wait_timeout:
        description:
          - How many seconds to wait for the rollouts of one batch.
        type: int
        default: 300
      workloads_soak:
        description:
          - How many seconds the new pods must stay ready without a restart. The default is 10 with batches or a
            rollback, and otherwise 0.
        type: raw
        default: ""
      workloads_serial:
        description:
          - Change the objects in batches of this size, given as a count or a percentage. A batch starts when the pods
            of the one before it are ready.
        type: raw
        default: ""
      workloads_rollback:
        description:
          - Which objects to put back when a rollout fails. It is V(none), the V(failed) ones, or V(all) that this run
            changed. A rollback implies the wait.
        type: str
        choices: [none, failed, all]
        default: none
      workloads_delete_stuck_pods:
        description:
          - Delete a StatefulSet's pod if it is not ready and has an outdated revision. Kubernetes never replaces such a
            pod.
        type: bool
        default: false
