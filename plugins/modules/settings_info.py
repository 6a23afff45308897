#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: settings_info
short_description: List what this collection has set in a cluster
version_added: 1.1.0
description:
  - Lists each field that M(podspec.core.apply) or a role has changed, with its earlier value and the owner that set it.
    It also lists the policies of the C(admission) role. It changes nothing.
  - The C(helm) role's settings are part of the Helm release, and are not listed.
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment:
  - kubernetes.core.k8s_auth_options
options:
  namespace:
    description: The namespace to search, or a list of them. V(*) means all of them, including C(kube-system).
    type: raw
    default: "*"
  name:
    description: List only the objects and policies with this name, or with one of a list of names.
    type: raw
    version_added: 2.0.0
  owner:
    description: List only the settings that were recorded under this owner's name.
    type: str
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
  diff_mode:
    description: Reports what it changed in diff mode.
    support: N/A
    details: It changes nothing.
requirements:
  - Python 3.9 or later
  - kubernetes
  - PyYAML
"""

EXAMPLES = r"""
- name: List what has been set
  podspec.core.settings_info:
  register: audit

- name: Name the objects on which someone has overridden a setting
  ansible.builtin.debug:
    msg: "{{ audit.settings | selectattr('in_force', 'false') | map(attribute='name') | unique }}"
"""

RETURN = r"""
settings:
  description: One entry for each object, owner and field.
  returned: success
  type: list
  elements: dict
  contains:
    api_version: {description: The object's API version., type: str}
    kind: {description: Its kind., type: str}
    namespace: {description: Its namespace., type: str}
    name: {description: Its name., type: str}
    owner: {description: The owner that set the field., type: str}
    role: {description: The role that set it if that role has an owner of its own., type: str}
    time: {description: When that owner last wrote the object. Null in a record of version 1., type: str}
    field:
      description: The field's path in the pod template or the resource. A whole manifest reads "(definition)".
      type: str
    before: {description: The value before this owner set it. Env values and command lines are hidden., type: raw}
    after: {description: The value that this owner gave it., type: raw}
    in_force:
      description: False if a later owner or someone else has replaced the value. Null for a definition.
      type: bool
policies:
  description: What the C(admission) role has installed.
  returned: success
  type: list
  elements: dict
  contains:
    name: {description: The policy's name., type: str}
    namespaces: {description: Its namespaces., type: list, elements: str}
    label_selector: {description: The pods that it is for., type: dict}
    node_selector: {description: The selector that they get., type: dict}
    tolerations: {description: The tolerations that they get., type: list, elements: dict}
    in_force: {description: False if its rules were edited or its binding is gone., type: bool}
table:
  description: The settings and the policies as the task prints them.
  returned: success
  type: list
  elements: str
"""
