#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _settle
short_description: Internal. Report on a plan and its write
description:
  - Private to this collection's roles. It may change in any release.
  - The plan and the write hold env values, so they run under C(no_log). This action shows their warnings, diffs
    and errors without those values, and says which objects to try again.
  - It takes the names of registered variables, so that whole objects never pass through templating.
author: The podspec.core contributors (!UNKNOWN)
options:
  plan:
    description: The variable that holds the plan.
    type: str
    required: true
  write:
    description: The variable that holds the write task's result.
    type: str
    required: true
  earlier:
    description: The variable in which this action's own result is registered.
    type: str
    required: true
  retries:
    description: How often to try an object again.
    type: int
    required: true
"""

EXAMPLES = r"""
- name: Report on a plan with nothing to write
  podspec.core._settle: {plan: plan, write: write, earlier: outcome, retries: 5}
  vars:
    plan: {rows: [], diffs: []}
    write: {skipped: true}
  register: outcome
"""

RETURN = r"""
rows: {description: A row for each object of every attempt., type: list, elements: dict, returned: success}
table: {description: The rows as lines of text., type: list, elements: str, returned: success}
written: {description: The objects that changed., type: list, elements: str, returned: success}
retry: {description: The objects to plan again., type: list, elements: str, returned: success}
"""
