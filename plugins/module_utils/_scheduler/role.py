"""Turns the scheduler role's variables into the options of the scheduler_config module."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._errors import PodspecError
from .translation import DEFAULT_SCHEDULER
from .values import is_unset
from .versions import DOUBTFUL_TEXTS, FIRST_WITHOUT_POLICY, kubernetes_version, openshift_version

SECOND_SCHEDULER = "podspec-scheduler"


def scheduler_options(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Return the module's options for the role's variables.

    Versions and the file mode come out as text that cannot be misread. Before ansible-core 2.19, the next template
    would turn a number into text anyway, and could change its meaning.
    """
    variables = {name: value for name, value in variables.items() if not is_unset(value)}
    openshift, mode = variables.get("openshift_version"), variables.get("mode")
    options = {
        "predicates": variables.get("predicates", variables.get("openshift_predicates")),
        "priorities": variables.get("priorities", variables.get("openshift_priorities")),
        "kubernetes_version": _kubernetes_version_text(variables.get("kubernetes_version")),
        "openshift_version": None if openshift is None else str(openshift_version(openshift)),
        "scheduler_name": variables.get("scheduler_name", variables.get("name")),
        "mode": f"0{mode:o}" if isinstance(mode, int) else mode,
        "src": variables.get("src"),
        "dest": variables.get("dest"),
    }
    if variables.get("deploy"):
        return _for_second_scheduler(options, variables)
    if variables.get("state") == "absent":
        raise PodspecError("scheduler_state: absent removes a second scheduler; set scheduler_deploy: true as well")
    return options


def _kubernetes_version_text(value: Any) -> str | None:
    """Return the version in its full form. A doubtful text stays as it is, so that the module can warn about it."""
    if value is None or value in DOUBTFUL_TEXTS:
        return value
    return str(kubernetes_version(value))


def _for_second_scheduler(options: dict[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options for a scheduler that runs in the cluster. It needs a name and a version, and no file."""
    name = options["scheduler_name"] or SECOND_SCHEDULER
    if name in (DEFAULT_SCHEDULER, "kube-scheduler"):
        raise PodspecError(f"scheduler_name: {name} belongs to the cluster's own scheduler; choose another name")
    if len(name) > 63:
        raise PodspecError("scheduler_name: a second scheduler's name is a label value too; use up to 63 characters")
    if "kubeconfig" in variables:
        raise PodspecError(
            "scheduler_kubeconfig is a file that the scheduler reads, and a second scheduler uses its service account "
            "instead; unset it. To choose the cluster, use KUBECONFIG, K8S_AUTH_* or module_defaults"
        )
    version = kubernetes_version(options["kubernetes_version"] or variables.get("cluster_version"))
    if version.minor < FIRST_WITHOUT_POLICY:
        raise PodspecError(
            f"scheduler_deploy needs Kubernetes 1.23 or later, not {version}; write a Policy to scheduler_dest"
        )
    return {**options, "kubernetes_version": str(version), "scheduler_name": name, "dest": None}
