---
admission_name: pod-placement
admission_namespaces: []
admission_label_selector: ""
admission_settings: {}
admission_state: present
admission_preflight: fail
admission_accept: []
admission_node_pools: []
admission_report: ""
admission_retries: 5
admission_request_timeout: 90
admission_wait_timeout: 60
