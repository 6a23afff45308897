---
# Put your own role here.
- name: Run a database on its pool
  hosts: localhost
  gather_facts: false
  roles:
    - role: podspec.core.workloads
      workloads_namespace: default
      workloads_wait: true
      workloads_components:
        - settings:
            node_selector: {pool: db}
            tolerations: ["dedicated=db:NoSchedule"]
          definition:
            apiVersion: apps/v1
            kind: StatefulSet
            metadata: {name: db}
            spec:
              selector: {matchLabels: {app: db}}
              template:
                metadata: {labels: {app: db}}
                spec:
                  containers: [{name: db, image: postgres, volumeMounts: [{name: data, mountPath: /data}]}]
              volumeClaimTemplates:
                - metadata: {name: data}
                  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
