---
argument_specs:
  main:
    short_description: Apply pod settings to AWX's web, task, postgres and job pods
    description:
      - Merges pod settings into an AWX custom resource, so that the operator itself gives them to the pods.
      - Sets C(awx_result). It has C(changed), C(fields) (the resource's fields that changed), C(findings), C(placement)
        (the verdict and the nodes for each pod that changed) and C(table).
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
    author: The podspec.core contributors
    options:
      awx_name:
        description: The name of the AWX resource. It must be set.
        type: str
        default: ""
      awx_namespace:
        description: The namespace of the AWX resource. It must be set.
        type: str
        default: ""
      awx_defaults:
        description:
          - A layer of pod settings for all four pods. If the resource has no field for a setting on one of them, you
            get a warning.
        type: raw
        default: {}
      awx_components:
        description:
          - A mapping from C(web), C(task), C(postgres) or C(jobs) to a layer for that pod, which is merged over the
            defaults. Here a setting that the resource has no field for is an error.
        type: raw
        default: {}
      awx_state:
        description:
          - V(present) applies the settings. V(absent) restores the fields that this role changed, and never deletes the
            resource.
        type: str
        choices: [present, absent]
        default: present
      awx_preflight:
        description:
          - Which findings of the check before the write stop the run. V(fail) stops it for harm, such as pods that fit
            no node. V(strict) also stops it if some replicas would not move, or could not be checked. V(warn) only
            prints the findings, and V(skip) turns the check off.
        type: str
        choices: [strict, fail, warn, skip]
        default: fail
      awx_accept:
        description:
          - Findings that do not stop this run. An entry is a code such as V(too_few), or a mapping with C(code) and
            keys that select objects, such as C(kind) and C(name).
        type: raw
        default: []
      awx_approved:
        description: The C(plan_id) of an earlier run in check mode. With any other changes, nothing is written.
        type: raw
      awx_report:
        description:
          - A path that ends in C(.html) or C(.md). The results, findings and diffs are written there, even if the run
            fails.
        type: str
        default: ""
      awx_node_pools:
        description:
          - Node pools that an autoscaler can grow but that the cluster does not show. Each has a C(name) and C(labels),
            and may have C(taints) and the C(allocatable) resources of one node.
        type: raw
        default: []
      awx_request_timeout:
        description:
          - How many seconds one request to the API server may take, including its retries.
        type: int
        default: 90
      awx_retries:
        description:
          - How many times to try a write again after a conflict or a server error.
        type: int
        default: 5
      awx_wait:
        description: Wait until the operator has changed its workloads and they have rolled out.
        type: bool
        default: false
      awx_wait_timeout:
        description:
          - How many seconds to wait for the rollouts.
        type: int
        default: 300
      awx_soak:
        description:
          - How many seconds the new pods must stay ready without a restart. The default is 10 with batches or a
            rollback, and otherwise 0.
        type: raw
        default: ""
      awx_serial:
        description:
          - It only turns the wait on, because the resource is always one batch.
        type: raw
        default: ""
      awx_rollback:
        description:
          - With V(failed) or V(all), the resource is put back when a rollout fails. A rollback implies the wait.
        type: str
        choices: [none, failed, all]
        default: none
      awx_delete_stuck_pods:
        description:
          - Delete a StatefulSet's pod if it is not ready and has an outdated revision. Kubernetes never replaces such a
            pod.
        type: bool
        default: false
