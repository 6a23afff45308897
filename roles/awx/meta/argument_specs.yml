---
argument_specs:
  main:
    short_description: Apply pod settings to AWX's web, task, postgres and job pods
    description:
      - Merges layers into what an AWX custom resource already says, and patches the resource through
        M(kubernetes.core.k8s). The operator then rolls the pods.
      - Sets C(awx_result), with C(changed), C(fields) (those that changed), C(placement) (a verdict and nodes for each
        pod that changed) and C(table).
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
        description: A layer for all four pods. A setting that the resource cannot give to one of them draws a warning.
        type: raw
        default: {}
      awx_components:
        description:
          - A mapping with a layer for any of C(web), C(task), C(postgres) and C(jobs), over the defaults.
          - A setting that the resource cannot give to that pod is an error.
        type: raw
        default: {}
      awx_state:
        description: C(absent) restores the fields that this role changed. It never deletes the resource.
        type: str
        choices: [present, absent]
        default: present
      awx_preflight:
        description:
          - C(fail) stops the run if pods could not run, or if a running pod would be taken down for good.
          - C(strict) also stops it if not every replica would move.
        type: str
        choices: [strict, fail, warn, skip]
        default: fail
      awx_accept:
        description:
          - Findings that do not stop this run, as a list. They are still shown, as accepted.
          - An entry is a code, or a mapping with C(code) and the keys of a selection, such as C(kind) and C(name).
        type: raw
        default: []
      awx_report:
        description:
          - A path that ends in C(.html) or C(.md), for the rows, findings and diffs. It is written on a failure too.
        type: str
        default: ""
      awx_node_pools:
        description:
          - Pools that can grow and that the cluster cannot show, as a list.
          - Each has a C(name) and C(labels), and may have C(taints) and the C(allocatable) of one node.
        type: raw
        default: []
      awx_request_timeout:
        description: Seconds for each request to the API server, its retries included.
        type: int
        default: 90
      awx_retries:
        description: How often to read and write the resource again after another writer got in first.
        type: int
        default: 5
      awx_wait:
        description: Wait until the operator has changed its workloads and they have rolled out.
        type: bool
        default: false
      awx_wait_timeout:
        description: Seconds to wait for that.
        type: int
        default: 300
      awx_soak:
        description: Seconds that new pods must stay ready, with no restart. By default 10 with batches or a rollback.
        type: raw
        default: ""
      awx_serial:
        description: As in the workloads role. The resource is one batch, so this only implies the wait.
        type: raw
        default: ""
      awx_rollback:
        description: When a rollout fails, put back the C(failed) objects or C(all) of this run. It implies the wait.
        type: str
        choices: [none, failed, all]
        default: none
      awx_delete_stuck_pods:
        description: Delete a StatefulSet's unready pod of an outdated revision, which Kubernetes never replaces.
        type: bool
        default: false
