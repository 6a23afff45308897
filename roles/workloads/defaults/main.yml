---
workloads_namespace: ""
workloads_defaults: {}
workloads_components: []
workloads_ignore: []
workloads_state: present
workloads_owner:
workloads_prune: false
workloads_preflight: fail
workloads_accept: []
workloads_node_pools: []
workloads_report: ""
workloads_retries: 5
workloads_request_timeout: 90
workloads_wait: false
workloads_wait_timeout: 300
workloads_soak: ""
workloads_serial: ""
workloads_rollback: none
workloads_delete_stuck_pods: false
workloads_approved:
