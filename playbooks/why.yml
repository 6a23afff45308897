---
# ansible-playbook podspec.core.why -e why_namespace=shop
- name: Say why pods are Pending
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ why_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
    __podspec_result_variable: why_result
  tasks:
    # Each option comes from the variable of its name, such as `namespace` from `why_namespace`.
    - name: Judge the Pending pods
      podspec.core.placement_info:
        _variable_prefix: why_
        pending: true
      register: why_result
  post_tasks:
    - name: Stop after a failure
      ansible.builtin.import_tasks: tasks/stop.yml
