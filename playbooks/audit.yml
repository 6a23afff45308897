---
# ansible-playbook podspec.core.audit -e audit_namespace=shop
- name: List what has been set
  hosts: "{{ audit_hosts | default('localhost') }}"
  gather_facts: false
  tasks:
    # Each option comes from the variable of its name, such as `owner` from `audit_owner`.
    - name: Read the undo records and the policies
      podspec.core.settings_info:
        _variable_prefix: audit_
      register: audit_result
