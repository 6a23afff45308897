#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _variables
short_description: Internal. Refuse a misspelt variable of a role
description:
  - Private to this collection's roles. It may change in any release.
  - Fails if a variable with the prefix is one slip away from one of the role's options that is not set.
author: The podspec.core contributors (!UNKNOWN)
options:
  prefix: {description: What the names of the role's variables start with., type: str, required: true}
"""

EXAMPLES = r"""
- name: Look for misspelt variables
  podspec.core._variables:
    prefix: scheduler_
"""
