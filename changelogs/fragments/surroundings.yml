---
breaking_changes:
  - The preflight stops for the new findings ``breaks_autoscaler``, ``wrong_os`` and ``exceeds_budget``, and under
    ``strict`` also for a move that leaves a ``hostPath`` behind. To go ahead, add the code to ``accept``. For
    ``exceeds_budget``, setting ``serial`` is enough.
  - A claim that can get no volume, such as one whose class does not exist, makes its pods ``unschedulable`` and no
    longer ``unknown``. Create the class or the volume first, or give its manifest in the same task.
  - The preflight lists ``horizontalpodautoscalers``, ``poddisruptionbudgets`` and ``storageclasses`` where a verdict
    depends on them, and ``strict`` stops if it may not. Grant ``list`` on them.
minor_changes:
  - A workload is judged for its live number of replicas, within the bounds of its HorizontalPodAutoscaler or KEDA
    ScaledObject, and its row says whether the maximum fits. ``moves_autoscaler`` tells how a changed request shifts
    the number, and ``overridden`` covers a VerticalPodAutoscaler.
  - With ``serial``, batches keep to the disruption budgets that their workloads share.
  - The table, the report and the new result ``totals`` say what a run adds to or frees from each namespace and pool.
  - Claims that are not bound yet are judged as the scheduler would bind them, so a new StatefulSet ``fits``.
  - Tolerations take the operators ``Gt`` and ``Lt``, also as text such as ``sla>900:NoSchedule``.
bugfixes:
  - A fix is offered only if the pod then fits in the model, and the message says so if admission changed the value
    at fault. No toleration is offered for a node that is not ready.
  - A pool is no longer said to grow for a pod that has no room beside its DaemonSets, that leaves Karpenter fewer
    values than ``minValues``, or that misspells one of the provider's labels.
  - A quota is charged only for the names that Kubernetes charges, so one on ``limits.nvidia.com/gpu`` refuses nothing.
  - Unknown fields are told by the cluster's own schema, also for a bare Pod and in a snapshot.
  - Messages about a part of a custom resource no longer name a workload that does not exist.
