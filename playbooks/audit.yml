---
# ansible-playbook podspec.core.audit -e audit_namespace=shop
- name: List what has been set
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ audit_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
  tasks:
    # Each option comes from the variable of its name, such as `owner` from `audit_owner`.
    - name: Read the undo records and the policies
      podspec.core.settings_info:
        _variable_prefix: audit_
      register: audit_result
