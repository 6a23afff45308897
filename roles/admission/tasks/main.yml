---
- name: Bring the policy and its binding to their settings
  ansible.builtin.include_role:
    name: podspec.core.workloads
    tasks_from: _converge.yml
  vars:
    __workloads_planner: admission
    __workloads_retries: "{{ admission_retries }}"
    __workloads_request:
      name: "{{ admission_name }}"
      namespaces: "{{ admission_namespaces }}"
      variables: {label_selector: admission_label_selector, settings: admission_settings}
      state: "{{ admission_state }}"
      preflight: "{{ admission_preflight }}"

- name: Wait until the change is in force
  podspec.core._admission_status:
    expected: "{{ __workloads_plan.expected }}"
    timeout: "{{ admission_wait_timeout }}"
  register: __admission_status

- name: Keep the result
  ansible.builtin.set_fact:
    admission_result:
      changed: "{{ __workloads_outcome.written | length > 0 }}"
      in_force: "{{ __admission_status.in_force }}"
      nonconforming: "{{ __admission_status.nonconforming }}"
      table: "{{ __workloads_outcome.table }}"

- name: Show the result
  ansible.builtin.debug:
    msg: "{{ admission_result.table }}"

- name: Show the pods that get the defaults only when they are next created
  ansible.builtin.debug:
    msg: "{{ __admission_pods | map(attribute='namespace') | zip(__admission_pods | map(attribute='name')) | map('join', '/') | list }}"
  vars:
    __admission_pods: "{{ admission_result.nonconforming }}"
  when: __admission_pods | length > 0
