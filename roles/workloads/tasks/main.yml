---
# Each option comes from the variable of its name, such as `namespace` from `workloads_namespace`.
- name: Apply the pod settings
  podspec.core.apply:
    _variable_prefix: workloads_
  register: workloads_result
