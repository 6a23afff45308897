from __future__ import annotations

import json
from importlib import import_module
from pathlib import Path
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils._errors import PodspecError
from ..module_utils._helm.release import check_versions, read_release, task_result
from ..module_utils._helm.settings import Settings
from ..module_utils._transport import pack, unpack
from ..plugin_utils._action import KubernetesAction, overridden
from ..plugin_utils._filters import warn


class ActionModule(KubernetesAction):
    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        defaults = self._module_defaults(("group/kubernetes.core.helm",), "kubernetes.core.helm")
        options = self._with_kubeconfig_located(read_release(arguments.get("release"), defaults))
        is_present = options.get("release_state") != "absent"
        # A mistake in the settings must not block a removal.
        given = [self._variable(name) if is_present else None for name in ("helm_defaults", "helm_components")]
        settings = Settings.read(given[0], given[1], warn)
        request = {
            "settings": settings,
            "namespace": str(options["release_namespace"]),
            "post_renderer": options.pop("post_renderer", None),
            "force": boolean(options.get("force", False), strict=False),
            "check_mode": bool(self._task.check_mode),
        }
        workspace = self._workspace(request=pack(request), binary_path=options.get("binary_path"))
        try:
            check_versions(workspace["version"], _kubernetes_core_version())
            result = self._helm({**options, "binary_path": f"{workspace['directory']}/helm"}, is_present)
        finally:
            report = unpack(self._workspace(close=workspace["directory"])["report"])
        notices = [notice for part in ("rendering", "verdict") for notice in report[part].get("notices", ())]
        # Newer cores show a module's warnings themselves.
        for notice in dict.fromkeys(
            [*notices, *(each for each in result.get("warnings", ()) if isinstance(each, str))]
        ):
            warn(notice)
        return task_result(result, report, settings)

    def _helm(self, options: dict[str, Any], is_present: bool) -> dict[str, Any]:
        """In check mode the module would never render. The workspace's `helm` stops after its dry run instead."""
        with overridden(self._task, check_mode=self._task.check_mode and not is_present):
            return self._run_module("kubernetes.core.helm", options)

    def _workspace(self, **options: Any) -> dict[str, Any]:
        result = self._run_module("podspec.core._helm", options)
        if result.get("failed"):
            raise PodspecError(f"{result.get('msg')} {result.get('module_stderr', '')}".strip())
        return result


def _kubernetes_core_version() -> str | None:
    """None for a checkout, which has no manifest."""
    manifest = Path(import_module("ansible_collections.kubernetes.core").__path__[0], "MANIFEST.json")
    return json.loads(manifest.read_bytes())["collection_info"]["version"] if manifest.exists() else None
