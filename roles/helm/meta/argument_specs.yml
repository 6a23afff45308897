---
argument_specs:
  main:
    short_description: Install a Helm chart with pod settings merged into its workloads
    description:
      - Runs M(kubernetes.core.helm) with a post-renderer, so that the settings reach the chart's workloads before they
        are installed, whether or not the chart has values for them.
      - Sets C(helm_result), with C(changed), C(status), C(stdout) and C(workloads) (a row for each workload).
      - Helm 4 needs kubernetes.core 6.4.0 or later.
    author: The podspec.core contributors
    options:
      helm_release:
        description:
          - The options of M(kubernetes.core.helm), at least C(name), C(namespace) and C(chart_ref).
          - A C(post_renderer) of your own runs before the settings are merged.
        type: dict
        required: true
      helm_defaults:
        description: A layer for every workload of the chart.
        type: raw
        default: {}
      helm_components:
        description:
          - A list. Each entry has C(settings) (a layer), optional C(kind) and C(namespace), and either C(name) or
            C(label_selector).
          - Without C(kind), Deployments, StatefulSets, DaemonSets and CronJobs are searched.
        type: raw
        default: []
      helm_preflight:
        description:
          - C(fail) stops the run if pods could not run, or if a running pod would be taken down for good.
          - C(strict) also stops it if not every replica would move.
        type: str
        choices: [strict, fail, warn, skip]
        default: fail
      helm_accept:
        description:
          - Findings that do not stop this run, as a list. They are still shown, as accepted.
          - An entry is a code, or a mapping with C(code) and the keys of a selection, such as C(kind) and C(name).
        type: raw
        default: []
      helm_report:
        description:
          - A path that ends in C(.html) or C(.md), for the rows, findings and diffs. It is written on a failure too.
        type: str
        default: ""
      helm_node_pools:
        description:
          - Pools that can grow and that the cluster cannot show, as a list.
          - Each has a C(name) and C(labels), and may have C(taints) and the C(allocatable) of one node.
        type: raw
        default: []
