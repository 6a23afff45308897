---
minor_changes:
  - helm role - a warning names the values that an upgrade drops from the release.
bugfixes:
  - helm role - a Job or Pod that exists is left alone when the settings change, with a warning. The release used to fail
    half way.
  - helm role - on Helm 4, folded text and other values are stored as plain Helm stores them. A ``List`` whose items share
    an anchor installs, and so does a chart with only ``crds/``.
  - helm role - your own ``post_renderer`` works on more than 5 MiB.
  - helm role - ``reuse_values`` and ``reset_then_reuse_values`` need no ``reset_values=false`` beside them.
