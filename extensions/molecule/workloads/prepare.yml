---
- name: Run somebody's application on the shared pool
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Create a Deployment with a toleration of its own
      kubernetes.core.k8s:
        definition:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web, namespace: "{{ lookup('env', 'SCENARIO_NAMESPACE') }}", labels: {app: web}}
          spec:
            selector: {matchLabels: {app: web}}
            template:
              metadata: {labels: {app: web}}
              spec:
                containers: [{name: web, image: web}]
                tolerations: [{key: own, operator: Exists}]
