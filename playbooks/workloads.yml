---
# ansible-playbook podspec.core.workloads -e @settings.yml
- name: Apply pod settings to workloads
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ workloads_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  # One cluster at a time, so that a failure on staging keeps the change from production.
  order: inventory
  serial: 1
  any_errors_fatal: true
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
    __podspec_result_variable: workloads_result
  roles:
    - podspec.core.workloads
  post_tasks:
    - name: Stop after a failure
      ansible.builtin.import_tasks: tasks/stop.yml
