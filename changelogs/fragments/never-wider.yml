---
breaking_changes:
  - An entry of ``exclude`` that excludes nothing stops the run, and the message gives the nearest match. Correct the entry,
    or add ``optional`` to it if it need not match.
  - A component's key that selects may no longer be empty or null, and neither may an entry of its lists or selectors. That
    includes an empty ``exclude``. Remove the key where it has no value.
  - A selector that rules out a label that no object has stops the run if an object has nearly that label, as with
    ``tier!=bd`` and ``tier=db``. Correct it, or make it an optional entry of ``exclude``.
  - A ``name`` or ``label_selector`` that gives settings to a workload of a custom resource stops the run, unless the run sets
    that resource too. Set ``owned`` to ``follow`` to set the resource, or to ``patch`` to patch the workload as before.
  - With ``state=absent``, the namespace ``*`` takes in ``kube-*`` and ``openshift-*`` too. To keep the settings there, list
    the other namespaces.
  - The option ``prune`` no longer restores an object that a component excludes. To restore one, select it with
    ``state=absent``.
  - With ``state=absent`` and ``prune``, a component that matches nothing stops the run if anything would be pruned. Correct
    or remove the component. With ``state=present`` and ``prune``, a name or label that is nearly that of a pruned object
    stops it too.
  - A component with ``all`` no longer sets those parts of a custom resource that reach a DaemonSet, and takes back what it
    had set there. To keep them set, also select the resource by ``kind`` and ``name``.
  - A manifest of a ``definition`` that ``exclude`` matches no longer gets the task's ``defaults``. To keep those, remove the
    entry.
bugfixes:
  - Selecting takes time in proportion to the number of components and objects, for label selectors and exclusions too.
  - Excluding a custom resource also excludes its workloads where ``owned`` is ``patch``.
