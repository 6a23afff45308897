"""Reads `helm_release` into the options that kubernetes.core.helm gets."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._errors import PodspecError
from .._wording import type_name
from .._yaml import as_boolean

_MAIN_NAMES = {
    "name": "release_name",
    "namespace": "release_namespace",
    "state": "release_state",
    "values": "release_values",
    "kube_context": "context",
    "kubeconfig_path": "kubeconfig",
    "ssl_ca_cert": "ca_cert",
    "verify_ssl": "validate_certs",
}
_OPTIONS_THAT_NAME_A_CLUSTER = {"kubeconfig", "context", "host"}
_CONNECTION_OPTIONS = {*_OPTIONS_THAT_NAME_A_CLUSTER, "api_key", "ca_cert", "validate_certs"}
_FIRST_KUBERNETES_CORE_FOR_HELM_4 = (6, 4)


def read_release(release: Any, module_defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options of kubernetes.core.helm under their main names, over the play's `module_defaults`."""
    if not isinstance(release, dict):
        raise PodspecError(
            f"helm_release: expected a mapping of kubernetes.core.helm's options, got {type_name(release)}"
        )
    options = {}
    for layer in (module_defaults, release):
        options.update({_MAIN_NAMES.get(key, key): value for key, value in layer.items() if value is not None})
    required = ["name", "namespace"] if options.get("release_state") == "absent" else ["name", "namespace", "chart_ref"]
    for name in required:
        if not options.get(_MAIN_NAMES.get(name, name)):
            raise PodspecError(f"helm_release: {name} is missing; add it")
    # The module resets the values by default, which would overrule these options.
    if any(as_boolean(str(options.get(name))) for name in ("reuse_values", "reset_then_reuse_values")):
        options.setdefault("reset_values", False)
    return options


def with_default_cluster(release: dict[str, Any], read_connection: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Return the release with the other roles' connection options, unless it names a cluster itself."""
    if release.keys() & _OPTIONS_THAT_NAME_A_CLUSTER:
        return release
    connection = read_connection()
    shared = {name: connection[name] for name in _CONNECTION_OPTIONS if connection.get(name) is not None}
    return {**shared, **release}


def check_versions(helm: Sequence[int], kubernetes_core: str | None) -> None:
    """Raise if this version of kubernetes.core cannot drive this version of Helm."""
    numbers = tuple(map(int, re.findall(r"[0-9]+", kubernetes_core or "")))
    if helm[0] >= 4 and numbers and numbers < _FIRST_KUBERNETES_CORE_FOR_HELM_4:
        raise PodspecError(
            f"Helm {helm[0]} needs kubernetes.core 6.4.0 or later, and this is {kubernetes_core}; upgrade it, "
            "or point helm_release.binary_path at Helm 3"
        )
