---
# ansible-playbook podspec.core.awx -e @settings.yml
- name: Apply pod settings to AWX
  hosts: "{{ awx_hosts | default('localhost') }}"
  gather_facts: false
  roles:
    - podspec.core.awx
