---
- name: Remove the policy, which would outlive the namespace
  hosts: localhost
  gather_facts: false
  roles:
    - role: podspec.core.admission
      admission_name: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
      admission_state: absent
