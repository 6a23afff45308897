---
# ansible-playbook podspec.core.check -e check_src=manifests
- name: Check that pods would schedule
  hosts: "{{ check_hosts | default('localhost') }}"
  gather_facts: false
  tasks:
    # Each option comes from the variable of its name, such as `src` from `check_src`.
    - name: Judge the workloads
      podspec.core.placement_info:
        _variable_prefix: check_
        together: true
        fail_on: strict
      register: check_result
