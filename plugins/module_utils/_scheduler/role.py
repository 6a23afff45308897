"""The role's variables as the module's options."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._errors import PodspecError
from .translation import DEFAULT_SCHEDULER
from .values import is_unset
from .versions import DOUBTFUL_TEXTS, FIRST_WITHOUT_POLICY, kubernetes_version, openshift_version

SECOND_SCHEDULER = "podspec-scheduler"


def scheduler_options(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Numbers come out as text that means the same, since before ansible-core 2.19 a template makes text of them."""
    given = {name: value for name, value in variables.items() if not is_unset(value)}
    kubernetes, openshift, mode = (given.get(name) for name in ("kubernetes_version", "openshift_version", "mode"))
    options = {
        "predicates": given.get("predicates", given.get("openshift_predicates")),
        "priorities": given.get("priorities", given.get("openshift_priorities")),
        "kubernetes_version": kubernetes
        if kubernetes in (None, *DOUBTFUL_TEXTS)
        else str(kubernetes_version(kubernetes)),
        "openshift_version": None if openshift is None else str(openshift_version(openshift)),
        "scheduler_name": given.get("scheduler_name", given.get("name")),
        "mode": f"0{mode:o}" if isinstance(mode, int) else mode,
        **{name: given.get(name) for name in ("src", "dest")},
    }
    if given.get("deploy"):
        return _for_second_scheduler(options, given)
    if given.get("state") == "absent":
        raise PodspecError("scheduler_state: absent removes a second scheduler; set scheduler_deploy: true as well")
    return options


def _for_second_scheduler(options: dict[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    name = options["scheduler_name"] or SECOND_SCHEDULER
    if name in (DEFAULT_SCHEDULER, "kube-scheduler"):
        raise PodspecError(f"scheduler_name: {name} belongs to the cluster's own scheduler; choose another name")
    if len(name) > 63:
        raise PodspecError("scheduler_name: a second scheduler's name is a label value too; use up to 63 characters")
    if "kubeconfig" in given:
        raise PodspecError(
            "scheduler_kubeconfig is a file that the scheduler reads, and a second scheduler uses its service account "
            "instead; unset it. To choose the cluster, use KUBECONFIG, K8S_AUTH_* or module_defaults"
        )
    version = kubernetes_version(options["kubernetes_version"] or given.get("cluster_version"))
    if version.minor < FIRST_WITHOUT_POLICY:
        raise PodspecError(
            f"scheduler_deploy needs Kubernetes 1.23 or later, not {version}; write a Policy to scheduler_dest"
        )
    return {**options, "kubernetes_version": str(version), "scheduler_name": name, "dest": None}
