---
major_changes:
  - The new module ``podspec.core.apply`` does the ``workloads`` role's job as one task.
minor_changes:
  - Objects that fail for the same reason share one line of the task's message.
  - Every role prints its table as plain lines, when it fails too, and the table says "would change" in check mode.
    The ``helm`` role has one as well, in ``helm_result.table``.
  - A failure has one line for each object, and its row has that line as ``msg``. A row's ``action`` may be ``failed``
    or ``not_started``.
bugfixes:
  - Every write is tried in a dry run before the first is made. A patch that many workloads shared was tried on ten.
  - A ``definition`` may hold objects of one kind and name in different API groups.
  - A ``definition`` of an AWX resource no longer destroys the ``awx`` role's undo record.
  - The copy of the undo record that a Deployment makes on its ReplicaSets is no longer taken for a record.
  - A role's result is set when the role fails, so ``rescue`` sees this run's rows.
  - Reads follow ``module_defaults`` for ``group/k8s``, and no default but the connection's reaches a write.
  - The warning about other managers names each workload's own fields.
