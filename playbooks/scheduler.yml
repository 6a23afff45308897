---
- name: Configure a scheduler
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ scheduler_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  # One cluster at a time, so that a failure on staging keeps the change from production.
  order: inventory
  serial: 1
  any_errors_fatal: true
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
  roles:
    - role: podspec.core.scheduler
