---
# ansible-playbook podspec.core.awx -e @settings.yml
- name: Apply pod settings to AWX
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ awx_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
  roles:
    - podspec.core.awx
