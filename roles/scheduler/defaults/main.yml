---
scheduler_predicates: null
scheduler_priorities: null
scheduler_extenders: null
scheduler_hard_pod_affinity_symmetric_weight: null
scheduler_src: null
scheduler_openshift_version: null
scheduler_kubernetes_version: null
scheduler_scheduler_name: null
scheduler_name: null
scheduler_kubeconfig: null
scheduler_on_loss: warn

scheduler_dest: null
scheduler_backup: false
scheduler_validate: null
scheduler_mode: null
scheduler_owner: null
scheduler_group: null
scheduler_attributes: null
scheduler_seuser: null
scheduler_serole: null
scheduler_setype: null
scheduler_selevel: null
scheduler_unsafe_writes: false

scheduler_deploy: false
scheduler_namespace: kube-system
scheduler_image: null
scheduler_replicas: 1
scheduler_settings: {}
scheduler_state: present
