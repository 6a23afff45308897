---
minor_changes:
  - The modules that connect to a cluster form the action group ``group/podspec.core.k8s``. The roles take their connection
    options from it too.
