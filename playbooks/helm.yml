---
# ansible-playbook podspec.core.helm -e @settings.yml
- name: Install a Helm chart with pod settings
  hosts: "{{ helm_hosts | default('localhost') }}"
  gather_facts: false
  roles:
    - podspec.core.helm
