"""The helm role, from its variables to its result."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from ansible.module_utils.parsing.convert_bool import boolean

from .._cluster.connection import connection_argument_spec
from .._errors import PodspecError
from .._findings.check import NO_CHECK, Check, Preflight
from .._helm.connection import helm_connection
from .._helm.placement import Placements, namespace_labels, place_release
from .._helm.records import Outcome, Request
from .._helm.release import check_versions
from .._helm.result import task_result
from .._helm.settings import ReleaseSettings
from .._helm.takeover import plan_takeover
from .._plan.checks import read_check
from .._run.host import Host
from .._run.module_failure import failure_reason
from .._run.runner import run_plan
from .._transport import pack, unpack

_CHECK_OPTION_NAMES = ("preflight", "accept", "node_pools")
OPTION_NAMES = ("defaults", "components", "report", *_CHECK_OPTION_NAMES)


class HelmHost(Host, Protocol):
    """A host that can also run Helm."""

    @property
    def kubernetes_core_version(self) -> str | None:
        """The version of kubernetes.core, if it is known."""

    @property
    def playbook_pid_on_host(self) -> int | None:
        """The id of the ansible-playbook process, if the host can see that process."""

    def use_connection(self, options: dict[str, Any]) -> None:
        """Have the queries from now on use these connection options."""

    def run_helm_module(self, options: dict[str, Any], ignores_check_mode: bool) -> dict[str, Any]:
        """Run kubernetes.core.helm, and return its result."""

    def run_workspace_module(self, options: dict[str, Any]) -> dict[str, Any]:
        """Run the internal module that makes and removes a workspace, and return its result."""


def deploy_release(host: HelmHost, release: dict[str, Any], read_option: Callable[[str], Any]) -> dict[str, Any]:
    """Rehearse the release, check where its pods can run, deploy it, and return the task's result.

    `release` holds the options of kubernetes.core.helm. `read_option` returns the value of one of `OPTION_NAMES`.
    """
    settings, check = _read_options(host, release, read_option)
    has_preflight = check.mode is not Preflight.SKIP
    # Without a preflight, the cluster is needed only for a takeover, which Helm 3 and most releases can do without.
    needs_cluster = has_preflight or settings.needs_namespaces
    connection = {name: release[name] for name in connection_argument_spec() if name in release}
    host.use_connection(connection)
    if needs_cluster:
        _connect_as_helm_does(host, connection)
    if settings.needs_namespaces:
        settings = settings._replace(namespaces=host.query(namespace_labels))
    request = Request(
        settings,
        name=str(release["release_name"]),
        namespace=str(release["release_namespace"]),
        post_renderer=release.get("post_renderer"),
        force=boolean(release.get("force", False), strict=False),
        may_drop_values=boolean(release.get("reset_values", False), strict=False),
        check_mode=host.check_mode,
        only_rehearses=not _is_removal(release),
        playbook_pid=host.playbook_pid_on_host,
    )
    module_result, outcome = _run_helm(host, release, request)
    placements: Placements = {}
    if outcome.changes_release and not module_result.get("failed"):
        # That run has stopped after its rehearsal.
        placements = _placements(host, outcome, request.namespace, check) if has_preflight else {}
        if not host.check_mode and not _has_refusal(placements):
            # Where a field could not be handed over, Helm's own error names it.
            with suppress(PodspecError):
                if not needs_cluster:
                    _connect_as_helm_does(host, connection)
                run_plan(host, host.query(plan_takeover, outcome.rendered, request.namespace))
            module_result, outcome = _run_helm(host, release, request._replace(only_rehearses=False))
    # Newer versions of ansible-core show a module's warnings themselves, and give them as objects.
    module_warnings = [warning for warning in module_result.get("warnings", ()) if isinstance(warning, str)]
    for warning in dict.fromkeys([*outcome.warnings, *module_warnings]):
        host.warn(warning)
    return task_result(request, module_result, outcome, placements)


def _read_options(
    host: Host, release: dict[str, Any], read_option: Callable[[str], Any]
) -> tuple[ReleaseSettings, Check]:
    """Check the role's options. A removal needs none, so that a mistake in them cannot block it."""
    if _is_removal(release):
        return ReleaseSettings.read(None, None, host.warn), NO_CHECK
    settings = ReleaseSettings.read(read_option("defaults"), read_option("components"), host.warn)
    options = {name: read_option(name) for name in _CHECK_OPTION_NAMES}
    options["preflight"] = options["preflight"] or Preflight.FAIL.value
    return settings, read_check(options, "helm_", host.warn)


def _connect_as_helm_does(host: HelmHost, connection: dict[str, Any]) -> None:
    host.use_connection({**connection, **host.query(helm_connection, connection)})


def _is_removal(release: dict[str, Any]) -> bool:
    return release.get("release_state") == "absent"


def _run_helm(host: HelmHost, release: dict[str, Any], request: Request) -> tuple[dict[str, Any], Outcome]:
    """Run kubernetes.core.helm in a new workspace, and return its result and what the workspace has seen."""
    workspace = _workspace_module(host, request=pack(request), binary_path=release.get("binary_path"))
    try:
        check_versions(workspace["version"], host.kubernetes_core_version)
        # Our own post-renderer runs the user's.
        options = {name: value for name, value in release.items() if name != "post_renderer"}
        options["binary_path"] = f"{workspace['directory']}/helm"
        # In check mode the module would never render. The workspace's `helm` stops after its rehearsal instead.
        module_result = host.run_helm_module(options, ignores_check_mode=not _is_removal(release))
    finally:
        outcome = unpack(_workspace_module(host, close=workspace["directory"])["outcome"])
    return module_result, outcome


def _workspace_module(host: HelmHost, **options: Any) -> dict[str, Any]:
    result = host.run_workspace_module(options)
    if result.get("failed"):
        raise PodspecError(failure_reason(result))
    return result


def _placements(host: Host, outcome: Outcome, namespace: str, check: Check) -> Placements:
    """Judge the workloads whose pods change. Only `warn` goes on if that cannot be done."""
    try:
        return host.query(place_release, outcome, namespace, check)
    except PodspecError as error:
        problem = f"Where the chart's pods can run could not be checked: {str(error).rstrip('.')}."
        if check.mode is not Preflight.WARN:
            raise PodspecError(f"{problem} To go ahead anyway, set `{check.option_name}: warn`.") from None
        host.warn(f"{problem} To do without the check, set `{check.option_name}: skip`.")
        return {}


def _has_refusal(placements: Placements) -> bool:
    return any(placement.refusal for parts in placements.values() for placement in parts.values())
