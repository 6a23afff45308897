---
# ansible-playbook podspec.core.check -e check_src=manifests
- name: Check that pods would schedule
  # --limit chooses among these hosts, and `all` leaves out the implicit localhost.
  hosts: "{{ check_hosts | default('all,localhost' if ansible_limit | default('') else 'localhost') }}"
  gather_facts: false
  vars:
    __podspec_in_shipped_playbook: true
    __podspec_result_variable: check_result
  tasks:
    # Each option comes from the variable of its name, such as `src` from `check_src`.
    - name: Judge the workloads
      podspec.core.placement_info:
        _variable_prefix: check_
        together: true
        fail_on: strict
      register: check_result
  post_tasks:
    - name: Stop after a failure
      ansible.builtin.import_tasks: tasks/stop.yml
