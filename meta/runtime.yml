---
requires_ansible: ">=2.15.0"
action_groups:
  k8s:
    - apply
    - drain
    - manifests
    - placement_info
    - settings_info
    - snapshot
