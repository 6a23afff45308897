---
major_changes:
  - Custom resources take pod settings, with the same merge, preflight, diff and undo as a Deployment. Their parts are found in
    the kind's schema, and EDA, Galaxy, AWX, CloudNativePG and Elastic have tables for what a schema cannot tell.
minor_changes:
  - merge and explain filters - take custom resources, and the options ``crds`` and ``parts``.
  - helm role - custom resources in a chart, such as a Rollout, get ``helm_defaults``.
  - workloads role - custom resources in a ``definition`` get the defaults and the component's settings.
  - awx role - warns that with ``auto_upgrade`` false a change reaches the pods only with the next upgrade.
  - The preflight counts in a value that Galaxy's or EDA's operator leaves on a workload after the resource has dropped it.
bugfixes:
  - awx role - the preflight no longer judges a postgres pod when the Secret ``NAME-postgres-configuration`` points to an external database.
