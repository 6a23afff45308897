---
# ansible-playbook podspec.core.workloads -e @settings.yml
- name: Apply pod settings to workloads
  hosts: "{{ workloads_hosts | default('localhost') }}"
  gather_facts: false
  roles:
    - podspec.core.workloads
