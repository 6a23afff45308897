#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _helm
short_description: Internal. Run kubernetes.core.helm with pod settings
description:
  - Private to this collection's roles. It may change in any release.
  - The action runs M(kubernetes.core.helm) on the helm role's variables, with a post-renderer that merges the settings.
  - The module makes and removes the private directory that holds both, on the host that runs Helm.
author: The podspec.core contributors (!UNKNOWN)
options:
  request: {description: Make a directory for this packed request., type: str}
  binary_path: {description: The Helm to run., type: path}
  close: {description: Remove this directory and return what was reported there., type: path}
"""

EXAMPLES = r"""
- name: Remove a release, if there is one
  podspec.core._helm:
    release: {name: shop, namespace: default, state: absent}
"""

RETURN = r"""
directory: {description: The new directory., type: str, returned: with O(request)}
version: {description: Helm's major and minor version., type: list, elements: int, returned: with O(request)}
outcome: {description: What the renderer and the rehearsal found., type: str, returned: with O(close)}
"""

import os

from ansible.module_utils.basic import AnsibleModule, missing_required_lib

from ..module_utils._errors import PodspecError
from ..module_utils._helm import programs
from ..module_utils._helm.workspace import Workspace
from ..module_utils._transport import pack, unpack
from ..module_utils._yaml import HAS_YAML


def main() -> None:
    """Make a workspace, or remove one."""
    module = AnsibleModule(
        {"request": {"type": "str", "no_log": True}, "binary_path": {"type": "path"}, "close": {"type": "path"}},
        required_one_of=[("request", "close")],
        mutually_exclusive=[("request", "close")],
        supports_check_mode=True,
    )
    if not HAS_YAML:
        module.fail_json(msg=missing_required_lib("PyYAML"))
    try:
        if module.params["close"]:
            module.exit_json(outcome=pack(Workspace(module.params["close"]).close()))
        helm = module.params["binary_path"] or module.get_bin_path("helm") or "helm"
        # The workspace goes under Ansible's own temporary directory, because /tmp may forbid running programs.
        parent = os.path.dirname(module.tmpdir)
        workspace = Workspace.create(parent, helm, unpack(module.params["request"]), programs)
    except PodspecError as error:
        module.fail_json(msg=str(error))
    module.exit_json(directory=str(workspace.path), version=list(workspace.helm.version))


if __name__ == "__main__":
    main()
