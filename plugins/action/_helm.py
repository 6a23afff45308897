from __future__ import annotations

import json
from importlib import import_module
from pathlib import Path
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils._cluster.connection import connection_argument_spec
from ..module_utils._errors import PodspecError
from ..module_utils._findings.check import NO_CHECK, Preflight
from ..module_utils._helm.placement import check_release, namespace_labels
from ..module_utils._helm.release import check_versions, read_release, task_result, without_needless_deprecation
from ..module_utils._helm.settings import ReleaseSettings
from ..module_utils._plan.checks import read_check
from ..module_utils._transport import pack, unpack
from ..plugin_utils._action import overridden
from ..plugin_utils._filters import warn
from ..plugin_utils._host import HostAction

_OF_HELM_TOO = ("kubeconfig", "context", "host", "api_key", "ca_cert", "validate_certs")


class ActionModule(HostAction):
    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        defaults = self._module_defaults(("group/kubernetes.core.helm",), "kubernetes.core.helm")
        options = self._with_cluster(self._with_kubeconfig_located(read_release(arguments.get("release"), defaults)))
        is_present = options.get("release_state") != "absent"
        # A mistake in the settings must not block a removal.
        given = [self._variable(name) if is_present else None for name in ("helm_defaults", "helm_components")]
        settings = ReleaseSettings.read(given[0], given[1], warn)
        check = read_check(self._check_options(), "helm_", warn) if is_present else NO_CHECK
        # Our own reads go through the release's connection.
        self._credentials = {name: options[name] for name in connection_argument_spec() if name in options}
        self.check_mode = bool(self._task.check_mode)
        if settings.needs_namespaces:
            settings = settings._replace(namespaces=self.query(namespace_labels))
        request = {
            "settings": settings,
            "name": str(options["release_name"]),
            "namespace": str(options["release_namespace"]),
            "post_renderer": options.pop("post_renderer", None),
            "force": boolean(options.get("force", False), strict=False),
            "check_mode": bool(self._task.check_mode),
            "is_for_preflight": check.mode is not Preflight.SKIP,
        }
        result, report = self._run_release(options, request, is_present)
        placed = {}
        if check.mode is not Preflight.SKIP and report["verdict"].get("changed") and not result.get("failed"):
            # That run stopped after its rehearsal.
            placed = check_release(self, report, str(options["release_namespace"]), check)
            if not (self.check_mode or any(each.refusal for parts in placed.values() for each in parts.values())):
                result, report = self._run_release(options, {**request, "is_for_preflight": False}, is_present)
        notices = [notice for part in ("rendering", "verdict") for notice in report[part].get("notices", ())]
        # Newer cores show a module's warnings themselves.
        for notice in dict.fromkeys(
            [*notices, *(each for each in result.get("warnings", ()) if isinstance(each, str))]
        ):
            warn(notice)
        return task_result(result, report, settings, placed)

    def _with_cluster(self, options: dict[str, Any]) -> dict[str, Any]:
        """A release that names no cluster goes to the one that the other roles reach."""
        if options.keys() & {"kubeconfig", "context", "host"}:
            return {**self._context_option(), **options}
        shared = self._connection_options({}).items()
        return {**{name: value for name, value in shared if name in _OF_HELM_TOO and value is not None}, **options}

    def _check_options(self) -> dict[str, Any]:
        return {
            "preflight": self._variable("helm_preflight") or "warn",
            "node_pools": self._variable("helm_node_pools"),
        }

    def _run_release(self, options: dict[str, Any], request: dict[str, Any], is_present: bool) -> tuple[Any, Any]:
        """The module's result and the workspace's report."""
        workspace = self._workspace(request=pack(request), binary_path=options.get("binary_path"))
        try:
            check_versions(workspace["version"], _kubernetes_core_version())
            result = self._helm({**options, "binary_path": f"{workspace['directory']}/helm"}, is_present)
        finally:
            report = unpack(self._workspace(close=workspace["directory"])["report"])
        return result, report

    def _helm(self, options: dict[str, Any], is_present: bool) -> dict[str, Any]:
        """In check mode the module would never render. The workspace's `helm` stops after its dry run instead."""
        with overridden(self._task, check_mode=self._task.check_mode and not is_present):
            return self._run_module("kubernetes.core.helm", options)

    def _parse_returned_data(self, res: Any, *arguments: Any) -> Any:
        """Newer cores queue a module's deprecations for display while they read its output."""
        return super()._parse_returned_data({**res, "stdout": without_needless_deprecation(res["stdout"])}, *arguments)

    def _workspace(self, **options: Any) -> dict[str, Any]:
        result = self._run_module("podspec.core._helm", options)
        if result.get("failed"):
            raise PodspecError(f"{result.get('msg')} {result.get('module_stderr', '')}".strip())
        return result


def _kubernetes_core_version() -> str | None:
    """None for a checkout, which has no manifest."""
    manifest = Path(import_module("ansible_collections.kubernetes.core").__path__[0], "MANIFEST.json")
    return json.loads(manifest.read_bytes())["collection_info"]["version"] if manifest.exists() else None
