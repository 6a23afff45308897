---
# Ansible prints all of a failed task's result. So the task before has printed its problems, and leaves failing to this one.
- name: Stop after a failure
  vars:
    __podspec_result: "{{ lookup('ansible.builtin.vars', __podspec_result_variable) }}"
  ansible.builtin.fail:
    msg: "{{ __podspec_result.failure }}"
  when: __podspec_result.failure is defined
