---
minor_changes:
  - A component takes lists of kinds and namespaces, the namespace ``*``, ``namespace_selector``, ``all``, ``on_nodes``,
    ``exclude``, ``optional``, ``owned`` and ``strategy``.
  - In a spread constraint or a pod affinity term, ``label_selector=$own`` stands for the workload's own selector.
  - The new result ``uncovered_pods`` lists the pods that a component means and no setting reaches.
bugfixes:
  - A namespace that does not exist is named as such, with the nearest one.
  - A label selector may compare numbers, as in ``tier>1``.
