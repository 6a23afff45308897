---
# Plan, write, report; again for the objects that another writer got to first. The awx role runs this file too.
# The first two tasks hold env values, so they are silent and never fail. The third speaks for them.
- name: Read, merge and check
  podspec.core._plan:
    planner: "{{ __workloads_planner }}"
    request: "{{ __workloads_request }}"
    only: "{{ __workloads_outcome.retry | default([]) }}"
  register: __workloads_plan
  failed_when: false
  no_log: true

- name: Write what changed
  kubernetes.core.k8s:
    definition: "{{ __workloads_plan.writes }}"
    state: "{{ __workloads_plan.state }}"
    # With more than one type, the module falls back to a patch that deletes sidecars.
    merge_type: [merge]
    continue_on_error: true
    force: false
    wait: false
  when: __workloads_plan.writes | default([]) | length > 0
  register: __workloads_write
  failed_when: false
  diff: false
  no_log: true

- name: Report the changes
  podspec.core._settle:
    plan: __workloads_plan
    write: __workloads_write
    earlier: __workloads_outcome
    retries: "{{ __workloads_retries }}"
  register: __workloads_outcome

- name: Try again where another writer got in first
  ansible.builtin.include_tasks: _converge.yml
  when: __workloads_outcome.retry | length > 0
