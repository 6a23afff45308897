"""Both ends of kubernetes.core.helm: the options that it gets, and what the user sees of its result."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from .._errors import PodspecError, type_name

_ALIASES = {
    "name": "release_name",
    "namespace": "release_namespace",
    "state": "release_state",
    "values": "release_values",
    "kube_context": "context",
    "kubeconfig_path": "kubeconfig",
    "ssl_ca_cert": "ca_cert",
    "verify_ssl": "validate_certs",
}
_FIRST_FOR_HELM_4 = (6, 4)
# The API server quotes a refused pod template as JSON or as a Go struct, and Helm may quote that again.
_QUOTED_VARIABLE = re.compile(r"""(\b[nN]ame(\\*"|):(\\*")[^"]*",\s?\\*"?[vV]alue\2:\3).*?(?<!\\)(\3)""")
_SHORTEST_SECRET = 4


def read_release(release: Any, defaults: Mapping[str, Any]) -> dict[str, Any]:
    """kubernetes.core.helm's options over the play's `module_defaults`, under their main names."""
    if not isinstance(release, dict):
        raise PodspecError(
            f"helm_release: expected a mapping of kubernetes.core.helm's options, got {type_name(release)}"
        )
    options = {
        _ALIASES.get(key, key): value for key, value in (*defaults.items(), *release.items()) if value is not None
    }
    for name in ("name", "namespace", *(() if options.get("release_state") == "absent" else ("chart_ref",))):
        if not options.get(_ALIASES.get(name, name)):
            raise PodspecError(f"helm_release: {name} is missing; add it")
    return options


def check_versions(helm: list[int], kubernetes_core: str | None) -> None:
    numbers = tuple(map(int, re.findall(r"[0-9]+", kubernetes_core or "")))
    if helm[0] >= 4 and numbers and numbers < _FIRST_FOR_HELM_4:
        raise PodspecError(
            f"Helm {helm[0]} needs kubernetes.core 6.4.0 or later, and this is {kubernetes_core}; upgrade it, "
            "or point helm_release.binary_path at Helm 3"
        )


def task_result(result: Mapping[str, Any], report: Mapping[str, Any], secrets: Iterable[str]) -> dict[str, Any]:
    """`result` is the module's and `report` the workspace's. Neither env values nor the release's values come out."""
    rendering, verdict = report.get("rendering", {}), report.get("verdict")
    if "error" in rendering:
        outcome = "" if verdict else ". Nothing was written."
        return {"failed": True, "msg": rendering["error"].rstrip(".") + outcome}
    if result.get("failed"):
        return {
            "failed": True,
            "msg": hidden(f"{result.get('msg')} {result.get('module_stderr', '')}".strip(), secrets),
        }
    return {
        "changed": verdict["changed"] if verdict else result["changed"],
        "status": {key: item for key, item in (result.get("status") or {}).items() if not key.endswith("values")},
        "stdout": hidden(result.get("stdout", ""), secrets),
        "workloads": rendering.get("rows", []),
        "diff": verdict["diffs"] if verdict else [],
    }


def hidden(text: str, secrets: Iterable[str]) -> str:
    """Blanking a short value such as `1` wherever it stands would ruin the message, so those go only beside a name."""
    text = _QUOTED_VARIABLE.sub(r"\1(hidden)\4", text)
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            for spelling in (json.dumps(secret, ensure_ascii=False)[1:-1], secret):
                text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(spelling)}(?![A-Za-z0-9])", "(hidden)", text)
    return text
