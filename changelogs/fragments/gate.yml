---
minor_changes:
  - "``why`` shows how a revision that is in trouble differs from the last healthy one, who wrote each field and when, and
    the way back. ``placement_info`` returns that as ``last_change``."
  - "``settings_info`` takes ``name``, and ``audit`` takes ``audit_name``. The table shows the part of a long value that differs."
  - "``accept`` can exempt one workload's ``unknown_field`` in a folder that is checked."
breaking_changes:
  - "``check`` fails with ``not_judged`` for an object that deploys manifests from elsewhere, such as a Flux HelmRelease or
    an Argo CD Application. Check the rendered manifests too, and add ``{code: not_judged, kind: HelmRelease}`` to ``check_accept``."
bugfixes:
  - A Namespace, LimitRange or ResourceQuota that is checked together with a workload no longer hides the API server's
    refusal of its pods, unless it really changes the rules. Then the workload is ``not_judged``.
  - "``check_src=/dev/stdin`` says that Ansible cannot read its standard input, instead of finding no workload."
