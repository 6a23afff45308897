---
# ansible-playbook podspec.core.admission -e @settings.yml
- name: Place every new pod in a namespace
  hosts: localhost
  gather_facts: false
  roles:
    - podspec.core.admission
