"""The action of the helm role."""

from __future__ import annotations

from typing import Any

from ..module_utils._commands.helm import OPTION_NAMES, deploy_release
from ..module_utils._helm.release import read_release, with_default_cluster
from ..plugin_utils._ansible import collection_version
from ..plugin_utils._host import HostAction
from ..plugin_utils._processes import stop_if_playbook_is_gone

_PREFIX = "helm_"


class ActionModule(HostAction):
    """Reads the role's variables, and is the `HelmHost` of the command."""

    def _act(self, arguments: dict[str, Any]) -> dict[str, Any]:
        self._check_variable_names(_PREFIX, OPTION_NAMES)
        defaults = self.module_defaults(["group/kubernetes.core.helm"], "kubernetes.core.helm")
        release = self._with_usable_credentials(read_release(arguments.get("release"), defaults))
        release = {**self._context_option(), **with_default_cluster(release, lambda: self._connection_options({}))}
        # A mistake in the settings must not block a removal, so the command reads only the variables that it needs.
        return deploy_release(self, release, lambda name: self._variable(_PREFIX + name))

    def _prefix(self, arguments: dict[str, Any]) -> str:
        return _PREFIX

    @property
    def kubernetes_core_version(self) -> str | None:
        """The version of kubernetes.core, if it is known."""
        return collection_version("kubernetes.core")

    def run_helm_module(self, options: dict[str, Any], ignores_check_mode: bool) -> dict[str, Any]:
        """Run kubernetes.core.helm. It is never cut short, which would leave the release pending."""
        stop_if_playbook_is_gone()
        return self.run_module("kubernetes.core.helm", options, ignores_check_mode=ignores_check_mode)

    def run_workspace_module(self, options: dict[str, Any]) -> dict[str, Any]:
        """Run the internal module that makes and removes a workspace."""
        return self.run_module("podspec.core._helm", options)
