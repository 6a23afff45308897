---
# ansible-playbook podspec.core.helm -e @settings.yml
- name: Install a Helm chart with pod settings
  hosts: localhost
  gather_facts: false
  roles:
    - podspec.core.helm
