---
# ansible-playbook podspec.core.workloads -e @examples/settings.yml
workloads_namespace: "*"
workloads_owner: retire-shared
workloads_defaults:
  node_selector: {pool: dedicated}
  tolerations: "system/dedicated=my-node-group:NoSchedule"
workloads_components:
  - {all: true, on_nodes: pool=shared}
workloads_preflight: strict
workloads_serial: 2
workloads_rollback: failed
