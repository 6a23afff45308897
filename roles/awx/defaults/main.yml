---
awx_name: ""
awx_namespace: ""
awx_defaults: {}
awx_components: {}
awx_state: present
awx_preflight: fail
awx_node_pools: []
awx_retries: 5
awx_request_timeout: 90
