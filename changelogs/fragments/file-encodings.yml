---
minor_changes:
  - The ``scheduler_config`` module reads files in UTF-16, as PowerShell saves them.
bugfixes:
  - A manifest, a snapshot or a scheduler's file that is neither UTF-8 nor UTF-16 is an error that names the file and the
    line. Its characters were silently replaced, which could change a value.
