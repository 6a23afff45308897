---
- name: Install a second scheduler with that Policy
  hosts: localhost
  gather_facts: false
  roles:
    - role: podspec.core.scheduler
      scheduler_src: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/policy.json"
      scheduler_kubernetes_version: v1.34.3
      scheduler_on_loss: fail
      scheduler_deploy: true
      scheduler_name: bin-packer
      scheduler_namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"
      scheduler_settings:
        node_selector: {system/dedicated: my-node-group}
        tolerations: ["system/dedicated=my-node-group:NoSchedule"]
