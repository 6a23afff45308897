---
- name: Apply the pod settings to AWX
  podspec.core._cluster:
    job: apply_awx
    variables:
      - awx_name
      - awx_namespace
      - awx_defaults
      - awx_components
      - awx_state
      - awx_preflight
      - awx_accept
      - awx_node_pools
      - awx_report
      - awx_approved
      - awx_retries
      - awx_request_timeout
      - awx_wait
      - awx_wait_timeout
      - awx_soak
      - awx_serial
      - awx_rollback
      - awx_delete_stuck_pods
  register: awx_result
