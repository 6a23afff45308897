---
- name: Bring the AWX resource to its settings
  ansible.builtin.include_role:
    name: podspec.core.workloads
    tasks_from: _converge.yml
  vars:
    __workloads_planner: awx
    __workloads_retries: "{{ awx_retries }}"
    __workloads_request:
      name: "{{ awx_name }}"
      namespace: "{{ awx_namespace }}"
      variables: {defaults: awx_defaults, components: awx_components}
      state: "{{ awx_state }}"
      preflight: "{{ awx_preflight }}"

- name: Keep the result
  ansible.builtin.set_fact:
    awx_result:
      changed: "{{ __workloads_outcome.written | length > 0 }}"
      fields: "{{ __workloads_outcome.rows[0].fields | default([]) }}"
      placement: "{{ __workloads_outcome.rows[0].placement | default({}) }}"
      table: "{{ __workloads_outcome.table }}"

- name: Show the result
  ansible.builtin.debug:
    msg: "{{ awx_result.table }}"
