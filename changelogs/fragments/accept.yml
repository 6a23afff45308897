---
minor_changes:
  - >-
    Every task that checks takes ``accept``, a list of findings that do not stop the run. An entry is a code, or a code
    with the keys of a selection. A refusal gives the entry to add.
