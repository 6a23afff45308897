---
# ansible-playbook podspec.core.workloads -e @examples/settings.yml
workloads_namespace: "*"
workloads_owner: retire-old
workloads_components: [{all: true, pinned_to: pool=old}]
workloads_defaults: {unpin: [pool, nodegroup], node_selector: {pool: new}}
workloads_serial: 3
workloads_rollback: failed
