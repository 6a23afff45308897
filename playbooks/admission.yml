---
# ansible-playbook podspec.core.admission -e @settings.yml
- name: Place every new pod in a namespace
  hosts: "{{ admission_hosts | default('localhost') }}"
  gather_facts: false
  roles:
    - podspec.core.admission
