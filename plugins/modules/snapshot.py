#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: snapshot
short_description: Save a cluster to a file that manifests can be checked against
version_added: 2.0.0
description:
  - Saves every kind that M(podspec.core.placement_info) can use, with the cluster's schemas, its version and the time.
    It changes nothing in the cluster.
  - The file holds no env value, command, argument, probe, Secret or annotation that placement does not need. It does
    hold names, labels and images.
  - The playbook C(podspec.core.snapshot) runs it with the variable C(snapshot_dest).
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment:
  - kubernetes.core.k8s_auth_options
options:
  dest:
    description: The JSON file to write, on the task's host. It is replaced on every run.
    type: path
    required: true
attributes:
  check_mode:
    description: Reads the cluster, and writes no file.
    support: full
  diff_mode:
    description: Reports what it changed in diff mode.
    support: none
requirements:
  - kubernetes
  - PyYAML
"""

EXAMPLES = r"""
- name: Save the cluster for a job that cannot reach it
  podspec.core.snapshot:
    dest: cluster.json
"""

RETURN = r"""
dest:
  description: The file that was written.
  returned: success
  type: str
taken:
  description: When the cluster was read, in UTC.
  returned: success
  type: str
kinds:
  description: How many objects of each kind were saved.
  returned: success
  type: dict
unread:
  description: The kinds that this account may not list. A verdict that needs one of them is C(not_judged).
  returned: success
  type: list
  elements: str
table:
  description: The lines that the task prints.
  returned: success
  type: list
  elements: str
"""
