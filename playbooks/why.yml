---
# ansible-playbook podspec.core.why -e why_namespace=shop
- name: Say why pods are Pending
  hosts: "{{ why_hosts | default('localhost') }}"
  gather_facts: false
  tasks:
    # Each option comes from the variable of its name, such as `namespace` from `why_namespace`.
    - name: Judge the Pending pods
      podspec.core.placement_info:
        _variable_prefix: why_
        pending: true
      register: why_result
