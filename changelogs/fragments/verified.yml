---
minor_changes:
  - After a wait, a row's ``verified`` says whether the object still holds the settings and all of its pods are ready and show
    them.
  - The option ``soak`` (``workloads_soak``, ``awx_soak``) is how long new pods must stay ready with no restart. It is 10
    seconds with ``serial`` or ``rollback``. Finished batches are looked at again before each new one, and at the end.
  - The wait gives the kubelet's message and ends early for a container that cannot start or a volume whose source is missing.
    It names memory kills with the limit, pods that a node refused or evicted, and a hard spread that ended up broken.
bugfixes:
  - A wait no longer succeeds when someone has put the old template back, when an operator has replaced no pod, or when
    admission has replaced a setting. To go ahead with a replaced setting, accept ``overridden``.
  - Under ``strict``, a wait fails if pods stay behind a pause, ``OnDelete`` or a partition, or cannot be listed. To go ahead,
    accept ``pods_stay`` or ``not_judged``.
  - The wait ends for a DaemonSet that has a pod on a node which was tainted later, and recognises a stuck ``Parallel`` StatefulSet.
  - A run with ``delete_stuck_pods`` deletes no pod's name twice at one revision, and no pod that is merely starting again.
  - A rollback leaves an object that was deleted and made anew. Where an earlier run wrote the settings that fail, it prints
    the task that undoes them.
