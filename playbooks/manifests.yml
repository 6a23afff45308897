---
# ansible-playbook podspec.core.manifests -e manifests_path=overlays/prod -e @settings.yml
- name: Write pod settings into manifests
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ manifests_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  # One cluster at a time, so that a failure on staging keeps the change from production.
  order: inventory
  serial: 1
  any_errors_fatal: true
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
    __podspec_result_variable: manifests_result
  tasks:
    # Each option comes from the variable of its name, such as `path` from `manifests_path`.
    - name: Write the settings
      podspec.core.manifests:
        _variable_prefix: manifests_
      register: manifests_result
  post_tasks:
    - name: Stop after a failure
      ansible.builtin.import_tasks: tasks/stop.yml
