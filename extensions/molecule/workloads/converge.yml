---
- name: Move it to the tainted pool
  hosts: localhost
  gather_facts: false
  roles:
    - role: podspec.core.workloads
      workloads_namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
      workloads_defaults:
        node_selector: {system/dedicated: my-node-group}
        tolerations: ["system/dedicated=my-node-group:NoSchedule"]
      workloads_components:
        - label_selector: app=web
          settings: {node_selector: {disktype: ssd}, labels: {moved: true}}
