#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _helm_release
short_description: Internal. Run kubernetes.core.helm with pod settings
description:
  - Private to this collection's roles. It may change in any release.
  - Runs M(kubernetes.core.helm) with a post-renderer that merges the settings into the chart's workloads.
author: The podspec.core contributors (!UNKNOWN)
options:
  release:
    description: The options of M(kubernetes.core.helm).
    type: dict
    required: true
  variables:
    description: The names of the variables that hold the C(defaults) and the C(components).
    type: dict
"""

EXAMPLES = r"""
- name: Remove a release, if there is one
  podspec.core._helm_release:
    release: {name: shop, namespace: default, state: absent}
"""

RETURN = r"""
status: {description: The release's status without its values., type: dict, returned: success}
stdout: {description: What Helm printed., type: str, returned: success}
workloads: {description: A row for each workload of the chart., type: list, elements: dict, returned: success}
"""
