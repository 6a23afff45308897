---
- name: Configure a scheduler
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ scheduler_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
  roles:
    - role: podspec.core.scheduler
