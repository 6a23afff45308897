---
- name: Configure a scheduler
  hosts: "{{ scheduler_hosts | default('localhost') }}"
  gather_facts: false
  roles:
    - role: podspec.core.scheduler
