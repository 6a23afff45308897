---
minor_changes:
  - The module and playbook ``podspec.core.snapshot`` save a cluster for ``check``, with no env values or command lines.
    ``check`` shows when the snapshot was taken.
security_fixes:
  - The ``kubectl get`` command that the manual gave for a snapshot saves every pod's env values. Replace such files with
    those of ``podspec.core.snapshot``, and change the values if the files were kept where others could read them.
