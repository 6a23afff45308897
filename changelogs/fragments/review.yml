---
minor_changes:
  - "``apply`` and the ``workloads`` and ``awx`` roles return a ``plan_id``. With that id in ``approved``, they write only
    the changes that it stands for."
  - A shipped playbook that fails prints each finding once, and ends with a summary instead of the whole result.
    Findings with one cause share a line.
  - A refused run with ``--check --diff`` shows its diffs, and says of its other rows what they would do.
breaking_changes:
  - The shipped playbooks that write take one host at a time, in inventory order, and stop at the first that fails.
    To write to several clusters at once, use the role in a play of your own.
  - The findings that fail ``placement_info`` are in its ``msg``, and no longer in its ``table`` too. The ``table`` of a
    failed task has at most 15 rows. Read ``workloads`` for every row and finding.
