---
breaking_changes:
  - helm role - ``helm_preflight`` is now ``fail`` by default, as in the other roles, so a release whose pods could not run
    is not deployed. To deploy it anyway, set ``helm_preflight`` to ``warn``.
  - playbooks - with ``--limit`` and no ``<name>_hosts``, a shipped playbook runs on the hosts of ``--limit``. It used to match
    no host. Check the commands that pass ``--limit``, and give ``-e <name>_hosts=localhost`` to keep to the controller.
  - roles and playbooks - a variable with a role's prefix that is one slip away from an option that is not set, such as
    ``workloads_stat``, is an error. It used to be ignored. Correct the name; if the variable is your own, rename it or set
    the option too.
security_fixes:
  - An ``api_key`` that ends in a newline is trimmed. It used to be printed in the error.
  - Escape sequences in annotations, manifests and file names are shown escaped in tables, messages, warnings and diffs.
minor_changes:
  - helm role - ``helm_accept`` names findings that do not stop the run.
  - With a distant API server, more dry runs are sent at a time. On the controller, patches to many workloads are shared
    among up to four runs of ``kubernetes.core.k8s``.
  - placement_info and settings_info - warnings are shown as the other modules show theirs, with the collection's name.
bugfixes:
  - No write starts once ``ansible-playbook`` has been killed or has lost its terminal.
  - A request that is refused with 401 is sent once more on a new connection, so the token in a ``tokenFile`` may rotate
    during a run.
  - In a pod, the default namespace is the service account's, as for kubectl.
  - helm role - the preflight works with ``environment``, ``become`` and on a remote host.
  - helm role - the preflight reads the cluster that Helm writes to, also in a pod, with several files in ``KUBECONFIG``,
    and with ``HELM_KUBECONTEXT``.
  - helm role - a chart's test hooks are not reported as created.
