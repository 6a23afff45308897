---
# ansible-playbook podspec.core.admission -e @settings.yml
- name: Place every new pod in a namespace
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ admission_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
  roles:
    - podspec.core.admission
