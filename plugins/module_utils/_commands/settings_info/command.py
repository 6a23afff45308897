"""settings_info, from its options to its result."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from ..._admission_policy.placement import PolicyPlacement
from ..._admission_policy.policy import BINDING, GROUP, MANAGED_BY, POLICY, compile_policy
from ..._cluster.access import ClusterAccess
from ..._cluster.concurrency import at_once
from ..._cluster.errors import ApiError
from ..._cluster.kinds import ServedKind
from ..._cluster.reader import ClusterReader
from ..._cluster.views import View
from ..._errors import PodspecError, Warn
from ..._layers.where import Where
from ..._objects.kinds import dig
from ..._objects.reference import Manifest, ObjectRef
from ..._record.annotation import read_record, record_text
from ..._record.owners import EVERY_OWNER
from ..._report.columns import aligned
from ..._run.host import Host
from ..._schema.changes import value_text
from ..._selection.namespaces import SearchedNamespaces
from ..._selection.prune import NEVER_OURS
from ..._selection.selector import read_namespaces
from ..._sources.context import Context
from ..._wording import abridged, suggestion
from ..admission import recorded_placement
from .settings import setting_rows

OPTIONS: dict[str, dict[str, Any]] = {"namespace": {"type": "raw", "default": "*"}, "owner": {"type": "str"}}
_WIDEST_CELL = 50
_WITH_RECORD = View(lambda manifest: manifest if record_text(manifest) else None, only_metadata=True)
_OURS = View(
    lambda manifest: manifest if MANAGED_BY.items() <= (dig(manifest, "metadata", "labels") or {}).items() else None
)


def audit(host: Host, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Return the result of a settings_info task. `prefix` is what the user writes before the options' names."""
    return host.query(list_settings, options, prefix)


def list_settings(access: ClusterAccess, options: dict[str, Any], prefix: str) -> dict[str, Any]:
    """Read the undo records and the admission policies in the namespaces that the options name."""
    reader, warn = access.reader, access.warn
    namespaces = read_namespaces(options["namespace"], Where(f"{prefix}namespace"), warn)
    scope = SearchedNamespaces(reader, namespaces)
    scope.check(f"{prefix}namespace")
    served, context = reader.all_kinds(), Context(reader)
    found = _recorded(reader, served, scope, prefix, warn)
    rows, problems = [], []
    for each, result in zip(found, at_once(partial(_rows, reader, context), found)):
        if isinstance(result, ApiError) and result.is_transient:
            raise result
        if isinstance(result, PodspecError):
            ref = str(ObjectRef.of(each))
            problems.append(f"{ref} has settings that cannot be shown: {str(result).removeprefix(f'{ref}: ')}")
            warn(problems[-1])
        else:
            rows += result
    owner, owners = options["owner"], sorted({row["owner"] for row in rows})
    if owner and owner != EVERY_OWNER:
        rows = [row for row in rows if row["owner"] == owner]
        if owners and not rows:
            warn(f"{prefix}owner: {owner!r} has set nothing there; {suggestion(owner, owners)}")
    policies = [
        each
        for each in _policies(reader, served, warn)
        if not each["namespaces"] or any(map(scope.covers, each["namespaces"]))
    ]
    lines = [*_table(rows), *map(_policy_line, policies), *problems]
    return {"changed": False, "settings": rows, "policies": policies, "table": lines or ["No settings were found."]}


def _recorded(
    reader: ClusterReader, served: Sequence[ServedKind], scope: SearchedNamespaces, prefix: str, warn: Warn
) -> list[Manifest]:
    """The metadata of the objects that have a record. A definition may be of any kind."""

    def listed(asked: tuple[ServedKind, str | None]) -> list[Manifest]:
        kind, namespace = asked
        with_record = reader.list_objects(kind, namespace, _WITH_RECORD)
        if with_record is None:
            raise ApiError(403, "it is forbidden to list them")
        return with_record

    kinds = [each for each in served if each.kind not in NEVER_OURS and (each.is_namespaced or not scope.named)]
    places: Sequence[str | None] = scope.named or (None,)
    wide = [(kind, name) for kind in kinds for name in places]
    results = list(zip(wide, at_once(listed, wide)))
    refused = [
        kind for (kind, name), each in results if not name and kind.is_namespaced and getattr(each, "status", 0) == 403
    ]
    narrow: list[tuple[ServedKind, str | None]] = [(kind, name) for kind in refused for name in scope.namespaces]
    results += zip(narrow, at_once(listed, narrow))
    errors = [(kind, each) for (kind, _name), each in results if isinstance(each, PodspecError)]
    for kind, error in errors:
        # An extension's API may be down for good, but Kubernetes' own must answer.
        if getattr(error, "status", 0) != 403 and "." not in kind.group:
            raise error
    if len(errors) == len(results):
        raise PodspecError(f"this account may list nothing there; set {prefix}namespace to a namespace in which it may")
    if unread := dict.fromkeys(kind.kind for kind, _error in errors):
        warn(f"These kinds could not be listed everywhere, so settings on them may be missing: {abridged(unread, 30)}")
    found = (each for _asked, result in results if isinstance(result, list) for each in result if each)
    return sorted(
        found, key=lambda each: (each["metadata"].get("namespace") or "", each["metadata"]["name"], each["kind"])
    )


def _rows(reader: ClusterReader, context: Context, brief: Manifest) -> list[dict[str, Any]]:
    """The metadata tells a controller's copy of a record from a record."""
    live = reader.get_object(ObjectRef.of(brief), brief["apiVersion"]) if read_record(brief).owners else None
    return list(setting_rows(live, read_record(live), context)) if live else []


def _policies(reader: ClusterReader, served: Sequence[ServedKind], warn: Warn) -> Iterator[dict[str, Any]]:
    version = next((each.api_version for each in served if (each.group, each.kind) == (GROUP, POLICY)), None)
    if not version:
        return
    policies, bindings = (reader.list_objects(kind, None, _OURS, version) for kind in (POLICY, BINDING))
    if policies is None or bindings is None:
        warn("Admission policies are not shown: this account may not list them.")
        return
    bound = {dig(each, "spec", "policyName") for each in bindings}
    for policy in policies:
        name, recorded = policy["metadata"]["name"], recorded_placement(policy)
        placement = PolicyPlacement(**recorded) if recorded else PolicyPlacement([], {}, {}, [])
        meant = compile_policy(name, placement, version)[0]
        is_intact = all(
            dig(policy, "spec", *path) == dig(meant, "spec", *path)
            for path in (("mutations",), ("matchConditions",), ("matchConstraints", "namespaceSelector"))
        )
        yield {"name": name, **placement._asdict(), "in_force": is_intact and name in bound}


def _table(rows: list[dict[str, Any]]) -> list[str]:
    cells = [
        (
            str(ObjectRef("", row["kind"], row["namespace"], row["name"])),
            row["owner"],
            _cell(row["field"], 2 * _WIDEST_CELL),
            _cell(row["before"]),
            _cell(row["after"]),
            row["time"] or "-",
            {True: "yes", False: "NO", None: "-"}[row["in_force"]],
        )
        for row in rows
    ]
    return aligned([("OBJECT", "OWNER", "FIELD", "BEFORE", "AFTER", "WHEN", "IN FORCE"), *cells]) if rows else []


def _cell(value: Any, width: int = _WIDEST_CELL) -> str:
    text = "-" if value is None else value_text(value).replace("\n", "\\n")
    return text if len(text) <= width else f"{text[: width - 3]}..."


def _policy_line(policy: dict[str, Any]) -> str:
    given = {key: policy[key] for key in ("label_selector", "node_selector", "tolerations") if policy[key]}
    state = "" if policy["in_force"] else " (NOT in force: it was edited, or has no binding)"
    return f"Admission policy {policy['name']} in {abridged(policy['namespaces'])}{state}: {json.dumps(given)}"
