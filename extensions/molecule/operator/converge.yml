---
- name: Reconcile as an Ansible operator does
  hosts: localhost
  gather_facts: false
  vars:
    ansible_operator_meta: {name: demo, namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}"}
    _api: {replicas: 1, node_selector: "", tolerations: "", resource_requirements: {requests: {cpu: 50m}}}
    # The custom resource's block, as operator-sdk hands it over: snake-cased at every depth.
    api:
      node_selector: {system/dedicated: my-node-group}
      tolerations:
        - {key: system/dedicated, operator: Exists}
        - {key: flaky, operator: Exists, effect: NoExecute, toleration_seconds: "30"}
      affinity:
        node_affinity:
          required_during_scheduling_ignored_during_execution:
            node_selector_terms: [{match_expressions: [{key: disktype, operator: In, values: [hdd]}]}]
      resource_requirements: {requests: {ephemeral_storage: 1Gi}}
  tasks:
    - name: Apply the API Deployment
      ansible.builtin.include_role:
        name: podspec.core.workloads
      vars:
        workloads_namespace: "{{ ansible_operator_meta.namespace }}"
        workloads_ignore: [replicas]
        workloads_components:
          - definition: "{{ lookup('template', 'deployment.yaml.j2') }}"
            settings: ["{{ _api }}", "{{ api }}"]
