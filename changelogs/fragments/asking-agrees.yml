---
breaking_changes:
  - >-
    placement_info - a YAML ``snapshot`` must be a whole ``kind: List``, as ``kubectl get -o yaml`` prints it. A file
    that was cut short used to be accepted, and a full node then read ``fits``. If yours is a series of single objects,
    put them under ``items`` in a List, or save them as JSON.
security_fixes:
  - >-
    The values of ``args`` and ``command`` are hidden in diffs, messages and ``settings_info``, as env values are.
bugfixes:
  - >-
    placement_info - a setting that has no place in a custom resource of ``definition`` or ``src`` fails the task where
    it fails ``apply``.
  - >-
    placement_info - a workload whose pods are not created goes by its own name, also when a custom resource owns it.
  - >-
    placement_info - the time that a file with many faulty documents takes, or a drain with many disruption budgets,
    grows only with their number.
  - JSON that is nested too deeply gives a clear error that names the file or the option.
  - "test_cluster - two runs with ``test_cluster_state: absent`` at the same time both succeed."
