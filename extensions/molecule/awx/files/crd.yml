---
# A stand-in for awx-operator's CRD: the fields that shape pods, with their types. The API server prunes the rest.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: awxs.awx.ansible.com
spec:
  group: awx.ansible.com
  names: {kind: AWX, plural: awxs}
  scope: Namespaced
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                node_selector: &text {type: string}
                web_node_selector: *text
                task_node_selector: *text
                postgres_selector: *text
                tolerations: *text
                web_tolerations: *text
                task_tolerations: *text
                postgres_tolerations: *text
                topology_spread_constraints: *text
                web_topology_spread_constraints: *text
                task_topology_spread_constraints: *text
                annotations: *text
                web_annotations: *text
                task_annotations: *text
                postgres_annotations: *text
                web_extra_env: *text
                task_extra_env: *text
                ee_extra_env: *text
                rsyslog_extra_env: *text
                extra_volumes: *text
                postgres_extra_volumes: *text
                web_extra_volume_mounts: *text
                task_extra_volume_mounts: *text
                postgres_extra_volume_mounts: *text
                control_plane_priority_class: *text
                postgres_priority_class: *text
                postgres_configuration_secret: *text
                image_pull_secret: *text
                image_pull_policy: {type: string, default: IfNotPresent}
                image_pull_secrets: &words {type: array, items: *text}
                web_args: *words
                replicas: {type: integer, default: 1}
                termination_grace_period_seconds: {type: integer}
                auto_upgrade: {type: boolean}
                projects_persistence: {type: boolean}
                affinity: &free {type: object, x-kubernetes-preserve-unknown-fields: true}
                web_affinity: *free
                task_affinity: *free
                security_context_settings: *free
                web_resource_requirements: &resources
                  type: object
                  properties:
                    requests: &amounts {type: object, properties: {cpu: *text, memory: *text, ephemeral-storage: *text}}
                    limits: *amounts
                task_resource_requirements: *resources
                ee_resource_requirements: *resources
                redis_resource_requirements: *resources
                rsyslog_resource_requirements: *resources
                init_container_resource_requirements: *resources
                postgres_resource_requirements:
                  type: object
                  properties:
                    requests: &cpu_and_memory {type: object, properties: {cpu: *text, memory: *text}}
                    limits: *cpu_and_memory
                extra_settings:
                  type: array
                  items:
                    type: object
                    properties:
                      setting: *text
                      value: {x-kubernetes-preserve-unknown-fields: true}
