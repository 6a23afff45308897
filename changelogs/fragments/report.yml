---
minor_changes:
  - The option ``report`` of ``apply``, ``placement_info`` and the roles writes the rows, findings and diffs as an HTML
    page, or as Markdown for a comment on a pull request. It is written when the task fails too.
breaking_changes:
  - The path in ``report`` and ``check_report`` must end in ``.html`` or ``.md``. Rename a page that has another ending.
