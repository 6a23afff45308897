---
minor_changes:
  - The module and the playbook ``podspec.core.drain`` empty nodes with no downtime. They judge the whole drain first,
    start a Deployment's new pod before its old one goes, and wait for every successor.
  - placement_info - ``without_nodes`` judges the way of that drain, and says what a plain ``kubectl drain`` would meet
    besides. It has the new findings ``job_fails`` and ``asks_to_stay``, counts the pods that wait for room or for quota,
    and gives a pinned workload an ``unpin`` line to copy.
breaking_changes:
  - placement_info - with ``without_nodes`` alone, ``fail_on=strict`` and so the ``check`` playbook now also fail for
    ``local_data``, ``job_fails``, ``asks_to_stay`` and ``pods_stay``. To pass as before, add those codes to ``accept``.
  - placement_info - ``without_nodes`` no longer fails for a disruption budget that ``podspec.core.drain`` gets past by
    starting the successor first. If you drain with kubectl, check each row's ``kubectl_findings`` too.
bugfixes:
  - placement_info - ``without_nodes`` passed a hard spread that a cordoned node blocks, and took a budget that can never
    allow an eviction for one that only waits.
