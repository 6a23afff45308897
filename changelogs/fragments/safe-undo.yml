---
breaking_changes:
  - An undo stops for ``outage`` or ``unschedulable`` if it would take a ready pod down. A task whose settings are empty
    is checked like any other. To go ahead anyway, set ``preflight`` to ``warn``.
  - A task that names no ``owner`` stops if its settings have no field in common with those that the owner ``default``
    has set. Give each task an ``owner``, or set ``owner`` to ``default`` to replace the earlier settings.
  - A run no longer sets another owner's fields again after someone has edited them. To set them again, run that owner's
    task.
  - An undo leaves a field that the object's deployer now declares with the same value. To remove it, remove it from the
    deployer's manifest.
  - A run that removes an env value, or replaces it with a reference, keeps the old value in a Secret that the object
    owns. Grant ``create``, ``get`` and ``delete`` on Secrets to such runs.
  - The undo record has format version 3. Older records are read as they are, but older releases cannot read version 3,
    so upgrade every play that shares a workload.
  - A patch that the object's deployer would take back by itself (``will_revert``), or that would break its next deploy
    (``breaks_deploy``), stops the run. Under ``strict``, so does a patch that lasts only until the next deploy
    (``lasts_until_deploy``). Write the change with ``podspec.core.manifests`` or the ``helm`` role, or list the finding
    in ``accept``.
  - helm role - the role stops if its first upgrade of a release would drop values that the release has. Set
    ``reuse_values`` in ``helm_release`` to keep them, or ``reset_values`` to drop them.
minor_changes:
  - apply - ``state=kept`` keeps today's values for good and gives up their fields, with no rollout.
  - apply - a row names the object's ``deployer``, and lists in ``taken_back`` the fields that lose a setting.
  - settings_info - a setting has ``declared_by`` once the object's deployer declares the same value.
  - helm role - the release takes over the fields that ``apply`` has set, so Helm 4 no longer fails with a conflict.
security_fixes:
  - An env value that a run has removed, or replaced with a reference, no longer stays readable in the undo record. An
    existing record loses such values at its next write. Change any password that was moved to a Secret this way.
bugfixes:
  - An undo names the settings that stay in a container which someone has renamed.
