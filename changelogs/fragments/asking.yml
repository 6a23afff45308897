---
major_changes:
  - The new playbooks ``why``, ``check`` and ``audit`` say why pods are Pending, whether a folder would schedule or nodes
    can go, and what has been set.
minor_changes:
  - The ``placement_info`` module takes ``src``, ``components``, ``pending`` and ``without_nodes``, and judges custom
    resources. ``fail_on`` makes it a gate, ``report`` writes an HTML page, and it prints a table.
  - The new module ``settings_info`` lists each owner's fields and whether they are still in force.
  - Every playbook runs on ``<name>_hosts``, every role and module follows ``podspec_context``, and tables name the
    cluster that was chosen.
bugfixes:
  - A ``helm_release`` that names no cluster follows the ``module_defaults`` of ``group/k8s``, as the other roles do.
  - The ``placement_info`` module no longer passes over a misspelt or misplaced field in silence.
