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
      - awx_node_pools
      - awx_retries
      - awx_request_timeout
  register: awx_result
