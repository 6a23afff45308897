---
# ansible-playbook podspec.core.drain -e drain_nodes=pool=old
- name: Drain nodes
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ drain_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  # One cluster at a time, so that a failure on staging keeps the drain from production.
  order: inventory
  serial: 1
  any_errors_fatal: true
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
    __podspec_result_variable: drain_result
  tasks:
    # Each option comes from the variable of its name, such as `nodes` from `drain_nodes`.
    - name: Drain the nodes, or make them schedulable
      podspec.core.drain:
        _variable_prefix: drain_
      register: drain_result
  post_tasks:
    - name: Stop after a failure
      ansible.builtin.import_tasks: tasks/stop.yml
