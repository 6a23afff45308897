---
major_changes:
  - >-
    manifests - a new module and playbook write pod settings into a kustomization, plain manifests or a Flux HelmRelease, after the same
    preflight as ``apply``, so that the settings last under Argo CD and Flux.
