---
# ansible-playbook podspec.core.snapshot -e snapshot_dest=cluster.json
- name: Save a cluster for checks that cannot reach it
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ snapshot_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
  tasks:
    # Each option comes from the variable of its name, such as `dest` from `snapshot_dest`.
    - name: Save the snapshot
      podspec.core.snapshot:
        _variable_prefix: snapshot_
      register: snapshot_result
