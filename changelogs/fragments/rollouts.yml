---
minor_changes:
  - The options ``serial``, ``rollback`` and ``delete_stuck_pods`` move workloads in batches and go back when a rollout
    fails. The ``awx`` role has them too, with ``awx_wait`` and ``awx_wait_timeout``.
  - The wait shows its progress, and each row then says how many pods run on which pool.
bugfixes:
  - The wait fails early on what will not mend itself, and names the pods that a paused Deployment, ``OnDelete`` or a
    partition leaves as they are.
  - Every write and undo names a StatefulSet's unready pod of an outdated revision, which Kubernetes never replaces.
  - A run that finds a workload unchanged names the pods that still have an earlier template, and says why.
