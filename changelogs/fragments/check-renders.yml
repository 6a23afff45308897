---
breaking_changes:
  - >-
    placement_info and the check playbook - a folder with a kustomization is judged by what it renders, and no longer by its files.
    Install ``kustomize`` or ``kubectl`` on the task's host, or give the files themselves in ``src``.
bugfixes:
  - >-
    placement_info and the check playbook - a chart's folder gets a ``not_judged`` row, and its templates are no longer called bad YAML.
