---
- name: Apply the admission policy
  podspec.core._cluster:
    job: apply_admission
    variables:
      - admission_name
      - admission_namespaces
      - admission_label_selector
      - admission_settings
      - admission_state
      - admission_preflight
      - admission_accept
      - admission_node_pools
      - admission_report
      - admission_retries
      - admission_request_timeout
      - admission_wait_timeout
  register: admission_result
