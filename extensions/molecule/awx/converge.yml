---
- name: Move AWX to the dedicated pool
  hosts: localhost
  gather_facts: false
  roles:
    - role: podspec.core.awx
      awx_name: demo
      awx_namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
      awx_defaults:
        node_selector: {system/dedicated: my-node-group}
        tolerations: ["system/dedicated=my-node-group:NoSchedule"]
      awx_components:
        postgres:
          node_selector: {disktype: ssd}
        jobs:
          node_selector: {disktype: hdd}
