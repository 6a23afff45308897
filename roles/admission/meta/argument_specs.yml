---
argument_specs:
  main:
    short_description: Give every new pod in a namespace a default node selector and tolerations
    description:
      - Installs a MutatingAdmissionPolicy and its binding, with which the API server gives each new pod a node selector
        and tolerations. It returns once a dry run shows that the policy works. It restarts no pod.
      - Sets C(admission_result), with C(changed), C(in_force), C(nonconforming) (the running pods that lack a setting)
        and C(table).
    author: The podspec.core contributors
    options:
      admission_name:
        description:
          - The name of the policy and of its binding. Both are cluster-wide and a run replaces them, so give each
            policy its own name.
        type: str
        default: pod-placement
      admission_namespaces:
        description:
          - The namespaces whose new pods get the settings. Give at least one, and none that starts with C(kube-).
        type: raw
        default: []
      admission_label_selector:
        description:
          - Limits the policy to the pods with these labels. Give kubectl's syntax, a mapping of labels or a
            LabelSelector.
        type: raw
        default: ""
      admission_settings:
        description:
          - A mapping with C(node_selector), C(tolerations) or both. The selector is a mapping or text such as
            V(pool=gpu), and a toleration may be written as a taint, such as V(gpu=yes:NoSchedule). A pod's own values
            win.
        type: raw
        default: {}
      admission_state:
        description:
          - V(present) installs the policy and its binding, and V(absent) deletes them. Existing pods keep what they
            got.
        type: str
        choices: [present, absent]
        default: present
      admission_preflight:
        description:
          - Which findings of the check before the write stop the run. V(fail) stops it for harm, such as pods that fit
            no node. V(strict) also stops it if some replicas would not move, or could not be checked. V(warn) only
            prints the findings, and V(skip) turns the check off.
        type: str
        choices: [strict, fail, warn, skip]
        default: fail
      admission_accept:
        description:
          - Findings that do not stop this run. An entry is a code such as V(too_few), or a mapping with C(code) and
            keys that select objects, such as C(kind) and C(name).
        type: raw
        default: []
      admission_report:
        description:
          - A path that ends in C(.html) or C(.md). The results, findings and diffs are written there, even if the run
            fails.
        type: str
        default: ""
      admission_node_pools:
        description:
          - Node pools that an autoscaler can grow but that the cluster does not show. Each has a C(name) and C(labels),
            and may have C(taints) and the C(allocatable) resources of one node.
        type: raw
        default: []
      admission_request_timeout:
        description:
          - How many seconds one request to the API server may take, including its retries.
        type: int
        default: 90
      admission_retries:
        description:
          - How many times to try a write again after a conflict or a server error.
        type: int
        default: 5
      admission_wait_timeout:
        description:
          - How many seconds to wait for the API server to act on the change.
        type: int
        default: 60
