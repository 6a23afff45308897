---
major_changes:
  - The preflight plays each update through, and ``fail`` now also stops an ``outage``, in which a running pod is taken
    down and its successor has nowhere to go. Rows have ``findings`` and ``pools``, in ``placement_info`` too.
  - The preflight asks the API server about each new pod in a dry run, so Pod Security, admission policies, webhooks and
    namespace-wide selectors count. It needs ``create`` on pods for that, and says so where the right is missing.
minor_changes:
  - "``preflight: strict`` also stops a move that not every replica would complete."
  - An undo is checked too. Its findings are warnings.
  - The ``helm`` role has a preflight. ``helm_preflight`` is ``warn`` by default.
  - ResourceQuotas count in the preflight.
  - A move to a pool with no nodes passes as ``unknown`` if Karpenter, Cluster API, OpenShift, cluster-autoscaler, GKE or
    Fargate may add one, or if ``node_pools`` declares the pool.
  - The API server's warnings are shown before the write.
  - The table counts nodes by pool, and the fix in a message starts with "To fix" in place of "Mend".
bugfixes:
  - A DaemonSet's nodes are chosen by its template alone, not by its RuntimeClass's selector.
  - The zone of an in-tree volume is translated under CSI migration, as the scheduler does.
  - Each pod of a StatefulSet has its own name and index labels, which ``matchLabelKeys`` may use.
  - An extended resource that a DeviceClass serves gives ``unknown``. Tolerations with ``Gt`` and ``Lt``, and pods that are
    being resized as a whole, are counted.
  - What only Kubernetes 1.34 does with a ``namespaceSelector``, and what it began to do with the host ports of sidecars,
    goes by the server's version.
  - "``admission_result.nonconforming`` lists the pods whose own selector overrides the policy's, with the reason, and no
    longer those that tolerate everything."
  - The ``awx`` role's preflight minds the claim of ``projects_persistence``.
