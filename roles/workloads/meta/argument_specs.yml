---
argument_specs:
  main:
    short_description: Apply pod settings to workloads, checked first and reversibly
    description:
      - Merges layers into live workloads or into manifests, checks the result against the cluster, and writes all
        that changed in one M(kubernetes.core.k8s) task.
      - Sets C(workloads_result), with C(changed), C(workloads) (a row for each object) and C(table).
    author: The podspec.core contributors
    options:
      workloads_namespace:
        description: For components and manifests that name none. One, a list, or C(*) for all but the cluster's own.
        type: raw
        default: ""
      workloads_defaults:
        description: A layer for every selected workload. It selects nothing by itself.
        type: raw
        default: {}
      workloads_components:
        description:
          - A list, as in M(podspec.core.apply).
        type: raw
        default: []
      workloads_ignore:
        description: Layer keys to skip, such as C(replicas) in an operator's component block.
        type: list
        elements: str
        default: []
      workloads_state:
        description:
          - C(absent) restores what this owner changed on the selected workloads. It never deletes one.
          - C(kept) keeps today's values for good. The owner leaves the undo record, and no pod restarts.
        type: str
        choices: [present, absent, kept]
        default: present
      workloads_owner:
        description:
          - The name under which settings are recorded. Give each job its own, so that jobs can share a workload.
          - If it is unset, the owner is C(default). With C(absent) or C(kept), C(*) means every owner.
        type: str
      workloads_prune:
        description: Also restore this owner's workloads that no component selects, in the namespaces that are searched.
        type: bool
        default: false
      workloads_preflight:
        description:
          - C(fail) stops the run if pods could not run, or if a running pod would be taken down for good.
          - C(strict) also stops it if not every replica would move.
        type: str
        choices: [strict, fail, warn, skip]
        default: fail
      workloads_accept:
        description:
          - Findings that do not stop this run, as a list. They are still shown, as accepted.
          - An entry is a code, or a mapping with C(code) and the keys of a selection, such as C(kind) and C(name).
        type: raw
        default: []
      workloads_report:
        description:
          - A path that ends in C(.html) or C(.md), for the rows, findings and diffs. It is written on a failure too.
        type: str
        default: ""
      workloads_node_pools:
        description:
          - Pools that can grow and that the cluster cannot show, as a list.
          - Each has a C(name) and C(labels), and may have C(taints) and the C(allocatable) of one node.
        type: raw
        default: []
      workloads_request_timeout:
        description: Seconds for each request to the API server, its retries included.
        type: int
        default: 90
      workloads_retries:
        description: How often to read and write a workload again after another writer got in first.
        type: int
        default: 5
      workloads_wait:
        description: Wait for the rollouts. It gives up early on what will not mend itself, and says why.
        type: bool
        default: false
      workloads_wait_timeout:
        description: Seconds to wait for the rollouts of one batch.
        type: int
        default: 300
      workloads_soak:
        description: Seconds that new pods must stay ready, with no restart. By default 10 with batches or a rollback.
        type: raw
        default: ""
      workloads_serial:
        description: Write so many objects at a time, or a percentage, and wait for their pods before the next batch.
        type: raw
        default: ""
      workloads_rollback:
        description: When a rollout fails, put back the C(failed) objects or C(all) of this run. It implies the wait.
        type: str
        choices: [none, failed, all]
        default: none
      workloads_delete_stuck_pods:
        description: Delete a StatefulSet's unready pod of an outdated revision, which Kubernetes never replaces.
        type: bool
        default: false
