---
argument_specs:
  main:
    short_description: Give every new pod in a namespace a default node selector and tolerations
    description:
      - Compiles a layer into a MutatingAdmissionPolicy and its binding, applies them through M(kubernetes.core.k8s),
        and returns once a dry-run pod shows the policy in force. It restarts nothing.
      - Sets C(admission_result), with C(changed), C(in_force), C(nonconforming) (the running pods that lack a default)
        and C(table).
    author: The podspec.core contributors
    options:
      admission_name:
        description: The name of the policy and of its binding. Both are cluster-wide, so each declaration needs its own.
        type: str
        default: pod-placement
      admission_namespaces:
        description: The namespaces whose new pods get the defaults. At least one, and none that starts with C(kube-).
        type: raw
        default: []
      admission_label_selector:
        description: Only pods with these labels. Give kubectl's syntax, a mapping of labels or a LabelSelector.
        type: raw
        default: ""
      admission_settings:
        description: A layer with C(node_selector), C(tolerations) or both. A pod's own values win.
        type: raw
        default: {}
      admission_state:
        description: C(absent) deletes the policy and its binding. Existing pods keep what they got.
        type: str
        choices: [present, absent]
        default: present
      admission_preflight:
        description:
          - C(fail) stops the run if pods could not run, or if a running pod would be taken down for good.
          - C(strict) also stops it if not every replica would move.
        type: str
        choices: [strict, fail, warn, skip]
        default: fail
      admission_accept:
        description:
          - Findings that do not stop this run, as a list. They are still shown, as accepted.
          - An entry is a code, or a mapping with C(code) and the keys of a selection, such as C(kind) and C(name).
        type: raw
        default: []
      admission_report:
        description:
          - A path that ends in C(.html) or C(.md), for the rows, findings and diffs. It is written on a failure too.
        type: str
        default: ""
      admission_node_pools:
        description:
          - Pools that can grow and that the cluster cannot show, as a list.
          - Each has a C(name) and C(labels), and may have C(taints) and the C(allocatable) of one node.
        type: raw
        default: []
      admission_request_timeout:
        description: Seconds for each request to the API server, its retries included.
        type: int
        default: 90
      admission_retries:
        description: How often to read and write an object again after another writer got in first.
        type: int
        default: 5
      admission_wait_timeout:
        description: Seconds to wait for the API server to act on the change.
        type: int
        default: 60
