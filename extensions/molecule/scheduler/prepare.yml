---
- name: Start from an old cluster's Policy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Write the Policy
      ansible.builtin.copy:
        dest: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/policy.json"
        mode: "0600"
        content: |
          {"kind": "Policy", "apiVersion": "v1",
           "predicates": [{"name": "GeneralPredicates"}, {"name": "CheckNodeMemoryPressure"}],
           "priorities": [{"name": "MostRequestedPriority", "weight": 5}]}
