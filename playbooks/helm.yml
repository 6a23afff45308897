---
# ansible-playbook podspec.core.helm -e @settings.yml
- name: Install a Helm chart with pod settings
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ helm_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
  roles:
    - podspec.core.helm
