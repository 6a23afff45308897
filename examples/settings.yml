---
# ansible-playbook podspec.core.workloads -e @examples/settings.yml
workloads_namespace: eda
workloads_defaults:
  node_selector: {system/dedicated: my-node-group}
  tolerations: ["system/dedicated=my-node-group:NoSchedule"]
workloads_components:
  - label_selector: app.kubernetes.io/part-of=eda-demo
  - name: eda-demo-api
    settings: {resources: {limits: {memory: 1Gi}}}
  - label_selector: app.kubernetes.io/component=database
    settings: {node_selector: {disktype: ssd}}
