---
- name: Stop after a failure
  vars:
    __podspec_result: "{{ lookup('ansible.builtin.vars', __podspec_result_variable) }}"
  # Ansible prints all of a failed task's result, so the task before leaves failing to this one.
  ansible.builtin.fail:
    msg: "{{ __podspec_result.failure }}"
  when: __podspec_result.failure is defined
