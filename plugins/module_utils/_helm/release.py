"""Both ends of kubernetes.core.helm: the options that it gets, and what the user sees of its result."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from .._errors import PodspecError
from .._redact import redacted_message, secrets_in
from .._report.report import Report
from .._report.results import coverage_result, names_result, placement_result
from .._report.rows import Action, Row
from .._wording import type_name
from .._yaml import as_boolean
from .placement import Placements
from .settings import ReleaseSettings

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
    # The module's default is to reset, which would overrule these.
    if any(as_boolean(str(options.get(name))) for name in ("reuse_values", "reset_then_reuse_values")):
        options.setdefault("reset_values", False)
    return options


def without_needless_deprecation(output: str) -> str:
    """The module warns every caller of `status.values`, which the role does not return and the user cannot avoid."""

    def filtered(line: re.Match[str]) -> str:
        result = json.loads(line[0])
        kept = [each for each in result.get("deprecations", ()) if "'status.values'" not in json.dumps(each)]
        return json.dumps({**result, "deprecations": kept})

    return re.sub(r"(?m)^\{.*'status\.values'.*\}", filtered, output)


def check_versions(helm: list[int], kubernetes_core: str | None) -> None:
    numbers = tuple(map(int, re.findall(r"[0-9]+", kubernetes_core or "")))
    if helm[0] >= 4 and numbers and numbers < _FIRST_FOR_HELM_4:
        raise PodspecError(
            f"Helm {helm[0]} needs kubernetes.core 6.4.0 or later, and this is {kubernetes_core}; upgrade it, "
            "or point helm_release.binary_path at Helm 3"
        )


def task_result(
    result: Mapping[str, Any], report: Mapping[str, Any], settings: ReleaseSettings, placed: Placements
) -> dict[str, Any]:
    """`result` is the module's and `report` the workspace's. Neither env values nor the release's values come out."""
    rendering, verdict, secrets = report["rendering"], report["verdict"], set(secrets_in(settings))
    rendered: list[Row] = rendering.get("rows", [])
    workloads = [
        {**names_result(row), "fields": list(row.fields), **coverage_result(row), **_found(row, placed)}
        for row in rendered
    ]
    if "error" in rendering or result.get("failed"):
        problem = rendering.get("error") or f"{result.get('msg')} {result.get('module_stderr', '')}".strip()
        outcome = ". Nothing was written." if "error" in rendering and not verdict else ""
        message = redacted_message(problem, secrets).rstrip(".") + outcome
        return {"failed": True, "msg": message, "workloads": workloads, "table": []}
    changed = verdict["changed"] if verdict else result["changed"]
    # The rendering compares a workload with the bare chart. What happens to it shows beside the deployed release.
    upgraded = {row.ref: row for row in verdict.get("rows", ())}
    rows = [upgraded.get(row.ref) or row._replace(action=Action.CREATED) for row in rendered]
    if not changed:
        rows = [Row(row.ref, row.api_version, Action.UNCHANGED) for row in rows]
    rows = [row._replace(coverage=each.coverage) for row, each in zip(rows, rendered)]
    rows = [row.placed(placed.get(row.ref, {})) for row in rows]
    if any(row.problem for row in rows):
        return {**Report([row.not_started() for row in rows], report["check_mode"]).result(), "workloads": workloads}
    shown = Report(rows, report["check_mode"]).result()
    return {
        "changed": changed,
        "status": {key: item for key, item in (result.get("status") or {}).items() if not key.endswith("values")},
        "stdout": redacted_message(result.get("stdout", ""), secrets),
        "workloads": workloads,
        "table": shown["table"] if rows else [],
        "diff": shown["diff"],
    }


def _found(row: Row, placed: Placements) -> dict[str, Any]:
    """Only a row with findings gains keys, so that a playbook which compares whole rows goes on passing."""
    result = placement_result(row._replace(placements=placed.get(row.ref, {})))
    return result if result["findings"] else {}
