---
# ansible-playbook podspec.core.awx -e @settings.yml
- name: Apply pod settings to AWX
  hosts: localhost
  gather_facts: false
  roles:
    - podspec.core.awx
