---
ancestor: null
releases:
  1.0.0:
    release_date: "2026-12-25"
    changes:
      release_summary: The first release.
      major_changes:
        - Filters ``node_selector``, ``tolerations``, ``resources``, ``env``, ``combine``, ``merge``, ``explain`` and ``awx_pod_spec``.
        - Modules ``placement_info`` and ``scheduler_config``.
        - Roles ``workloads``, ``helm``, ``awx``, ``admission`` and ``scheduler``, each with a playbook.
        - The undo record, format version 1.
