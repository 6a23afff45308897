---
- name: Send the namespace's new pods to the dedicated pool
  hosts: localhost
  gather_facts: false
  roles:
    - role: podspec.core.admission
      admission_name: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
      admission_namespaces: ["{{ lookup('env', 'SCENARIO_NAMESPACE') }}"]
      admission_settings:
        node_selector: {system/dedicated: my-node-group}
        tolerations: ["system/dedicated=my-node-group:NoSchedule"]
