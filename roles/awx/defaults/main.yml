---
awx_name: ""
awx_namespace: ""
awx_defaults: {}
awx_components: {}
awx_state: present
awx_preflight: fail
awx_accept: []
awx_node_pools: []
awx_report: ""
awx_retries: 5
awx_request_timeout: 90
awx_wait: false
awx_wait_timeout: 300
awx_soak: ""
awx_serial: ""
awx_rollback: none
awx_delete_stuck_pods: false
awx_approved:
