---
# ansible-playbook podspec.core.workloads -e @settings.yml
- name: Apply pod settings to workloads
  hosts: localhost
  gather_facts: false
  roles:
    - podspec.core.workloads
