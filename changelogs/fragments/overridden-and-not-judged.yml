---
breaking_changes:
  - >-
    ``strict`` now also stops for ``overridden``, where admission or another resource replaces a setting, and for
    ``not_judged``, where pods could not be judged for want of a right, a schema or a kind in the snapshot. This holds for
    the ``check`` playbook too. To go ahead as before, add these codes to ``accept``.
minor_changes:
  - >-
    The finding ``skewed_spread`` warns that a hard topology spread counts a Deployment's old pods, and offers
    ``match_label_keys``.
bugfixes:
  - >-
    A KafkaNodePool that gets its first ``template.pod`` or ``resources`` now takes its Kafka's values along. The new
    block used to hide them, which could strand the brokers.
  - >-
    ``owned: follow`` sets the Subscription of an operator under OLM, and no longer the ClusterServiceVersion. Settings
    that an earlier run gave a ClusterServiceVersion are undone by selecting that kind with ``state: absent``.
  - >-
    The forecast for a StatefulSet follows its ``maxUnavailable``. A ``Parallel`` StatefulSet draws ``pods_stay`` if
    unready pods hold it up, and ``downtime`` if its only ready pod goes first.
