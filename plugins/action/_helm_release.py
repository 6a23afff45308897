from __future__ import annotations

import json
from importlib import import_module
from pathlib import Path
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils._errors import PodspecError
from ..module_utils._helm.release import check_versions, read_release, task_result
from ..module_utils._helm.settings import Settings
from ..plugin_utils._connected_action import NeighbourAction
from ..plugin_utils._filters import warn


class ActionModule(NeighbourAction):
    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            outcome = self._release(arguments)
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return {**outcome, "diff": outcome.get("diff", []) if self._task.diff else []}

    def _release(self, arguments: dict[str, Any]) -> dict[str, Any]:
        defaults = self._module_defaults("group/kubernetes.core.helm", "kubernetes.core.helm")
        options = self._with_kubeconfig_located(read_release(arguments.get("release"), defaults))
        is_present = options.get("release_state") != "absent"
        # A mistake in the settings must not block a removal.
        names = arguments.get("variables", {}) if is_present else {}
        given = {key: self._settings_in(name) for key, name in names.items()}
        settings = Settings.read(given.get("defaults"), given.get("components"), warn)
        request = {
            "settings": settings.as_data(),
            "namespace": str(options["release_namespace"]),
            "post_renderer": options.pop("post_renderer", None),
            "force": boolean(options.get("force", False), strict=False),
            "check_mode": bool(self._task.check_mode),
        }
        workspace = self._workspace(request=json.dumps(request), binary_path=options.get("binary_path"))
        try:
            check_versions(workspace["version"], _kubernetes_core_version())
            result = self._helm({**options, "binary_path": f"{workspace['directory']}/helm"}, is_present)
        finally:
            report = self._workspace(close=workspace["directory"])["report"]
        notices = [notice for part in report.values() for notice in part.get("notices", ())]
        # Newer cores show a module's warnings themselves.
        for notice in dict.fromkeys(
            [*notices, *(each for each in result.get("warnings", ()) if isinstance(each, str))]
        ):
            warn(notice)
        return task_result(result, report, settings.env_values())

    def _helm(self, options: dict[str, Any], is_present: bool) -> dict[str, Any]:
        """In check mode the module would never render. The workspace's `helm` stops after its dry run instead."""
        check_mode = self._task.check_mode
        self._task.check_mode = check_mode and not is_present
        try:
            return self._execute_module("kubernetes.core.helm", options, task_vars=self._variables)
        finally:
            self._task.check_mode = check_mode

    def _workspace(self, **options: Any) -> dict[str, Any]:
        result = self._execute_module("podspec.core._helm_workspace", options, task_vars=self._variables)
        if result.get("failed"):
            raise PodspecError(task_result(result, {}, ())["msg"])
        return result


def _kubernetes_core_version() -> str | None:
    """None for a checkout, which has no manifest."""
    manifest = Path(import_module("ansible_collections.kubernetes.core").__path__[0], "MANIFEST.json")
    return json.loads(manifest.read_bytes())["collection_info"]["version"] if manifest.exists() else None
