#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: _cluster
short_description: Internal. Do a role's work in a cluster
description:
  - Private to this collection's roles. It may change in any release.
  - The action runs a role's C(job) on the controller, with C(options) and with the C(variables) that are named.
  - The module runs one query of a job on the host that reaches the cluster. A query reads and makes dry runs.
author: The podspec.core contributors (!UNKNOWN)
extends_documentation_fragment: kubernetes.core.k8s_auth_options
options:
  call: {description: The query's name and arguments in packed form., type: str, required: true}
"""

EXAMPLES = r"""
- name: Ask the cluster for its version
  podspec.core._cluster:
    job: read_server_version
"""

RETURN = r"""
reply: {description: The query's answer or error in packed form., type: str, returned: success}
"""

from collections.abc import Callable
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._cluster.connection import Connection, connection_argument_spec
from ..module_utils._cluster.drain_writes import send_drain_writes
from ..module_utils._commands.admission import installed_placement, plan_admission, policy_status
from ..module_utils._commands.apply.plan import plan_apply
from ..module_utils._commands.awx import plan_awx
from ..module_utils._commands.manifests.command import write_manifests
from ..module_utils._commands.placement_info.command import answer_placement
from ..module_utils._commands.queries import reply_to
from ..module_utils._commands.report_file import save_report
from ..module_utils._commands.scheduler import server_version
from ..module_utils._commands.settings_info.command import list_settings
from ..module_utils._commands.snapshot.command import save_snapshot
from ..module_utils._helm.connection import helm_connection
from ..module_utils._helm.placement import namespace_labels, place_release
from ..module_utils._helm.takeover import plan_takeover
from ..module_utils._plan.drain import judge_drain_again, plan_drain, plan_uncordon
from ..module_utils._plan.planner import plan_afresh
from ..module_utils._plan.restoration import are_adopted, plan_restoration
from ..module_utils._run.await_rollouts import look_at_rollouts
from ..module_utils._run.baselines import read_baselines
from ..module_utils._run.drain.look import look_at_drain
from ..module_utils._run.name_old_pods import find_old_pods
from ..module_utils._run.read_back import read_back
from ..module_utils._run.roll_back import plan_rollback
from ..module_utils._run.stuck_pods import is_there
from ..module_utils._run.undo_secrets import plan_undo_secrets

QUERIES: list[Callable[..., Any]] = [
    answer_placement,
    are_adopted,
    judge_drain_again,
    look_at_drain,
    plan_drain,
    plan_restoration,
    plan_uncordon,
    send_drain_writes,
    list_settings,
    find_old_pods,
    helm_connection,
    installed_placement,
    is_there,
    look_at_rollouts,
    namespace_labels,
    place_release,
    plan_admission,
    plan_afresh,
    plan_awx,
    plan_rollback,
    plan_takeover,
    plan_undo_secrets,
    plan_apply,
    policy_status,
    read_back,
    write_manifests,
    save_report,
    save_snapshot,
    server_version,
    read_baselines,
]


def main() -> None:
    """Run the query that the action has sent."""
    options = {**connection_argument_spec(), "call": {"type": "str", "required": True}}
    module = AnsibleModule(options, supports_check_mode=True)
    # Ansible would blank a credential's words inside the patches too. The action runs this module under no_log.
    module.no_log_values.clear()
    module.exit_json(reply=reply_to(module.params["call"], QUERIES, Connection(module.params)))


if __name__ == "__main__":
    main()
