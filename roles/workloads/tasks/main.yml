---
- name: Bring the workloads to their settings
  ansible.builtin.import_tasks: _converge.yml
  vars:
    __workloads_planner: workloads
    __workloads_retries: "{{ workloads_retries }}"
    __workloads_request:
      namespace: "{{ workloads_namespace }}"
      variables: {defaults: workloads_defaults, components: workloads_components}
      ignore: "{{ workloads_ignore }}"
      state: "{{ workloads_state }}"
      owner: "{{ workloads_owner }}"
      prune: "{{ workloads_prune | bool }}"
      preflight: "{{ workloads_preflight }}"

- name: Keep the result
  ansible.builtin.set_fact:
    workloads_result:
      changed: "{{ __workloads_outcome.written | length > 0 }}"
      workloads: "{{ __workloads_outcome.rows }}"
      table: "{{ __workloads_outcome.table }}"

- name: Wait for the rollouts
  podspec.core._rollout:
    rows: "{{ __workloads_outcome.rows }}"
    timeout: "{{ workloads_wait_timeout }}"
  when: workloads_wait | bool

- name: Show the result
  ansible.builtin.debug:
    msg: "{{ workloads_result.table }}"
