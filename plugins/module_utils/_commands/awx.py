"""The awx role, from its variables to its result."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.errors import ApiError, NotServedError
from .._errors import PodspecError, Warn
from .._layers.layers import Layer, is_empty, read_layers
from .._layers.reader import BLANK, LayerReader
from .._layers.settings import Settings
from .._layers.where import Where
from .._objects.reference import Manifest, ObjectRef
from .._plan.checks import checked_edits, read_check
from .._plan.edits import as_plan
from .._plan.owner_edit import plan_edits
from .._plan.plan import Plan
from .._predict.result import Check
from .._record.record import Owner
from .._run.host import Host
from .._run.loop import converge
from .._run.pace import read_pace
from .._selection.selection import Target
from .._sources.context import Context
from .._sources.operators.awx import COMPONENTS
from .._wording import suggestion, type_name

API_VERSION, KIND = "awx.ansible.com/v1beta1", "AWX"
_OWNER = Owner("awx", role="awx")


class Request(NamedTuple):
    namespace: str
    name: str
    settings: Settings | None  # None for an undo.
    check: Check


def apply_awx(host: Host, options: dict[str, Any]) -> dict[str, Any]:
    namespace, name = (str(options[key] or "").strip() for key in ("namespace", "name"))
    if not name or not namespace:
        raise PodspecError("set awx_name and awx_namespace to those of the AWX resource (kubectl get awx -A)")
    settings = None
    if options["state"] == "present":  # For an undo the layers are not read, so that a mistake in them cannot block it.
        defaults = read_layers(options["defaults"], "awx_defaults", host.warn)
        settings = Settings(defaults, _read_components(options["components"], host.warn))
    check = read_check(options, "awx_", host.warn, is_undo=settings is None)
    report = converge(host, plan_awx, Request(namespace, name, settings, check), read_pace(options, "awx_"))
    parts = [pair for row in report.rows for pair in row.placements.items()]
    return {
        **report.result(),
        "fields": [field for row in report.rows for field in row.fields],
        "findings": [finding for row in report.rows for finding in row.result()["findings"]],
        "placement": {part: {"verdict": each.verdict, "nodes": each.nodes} for part, each in parts},
    }


def plan_awx(access: ClusterAccess, request: Request, _only: Collection[ObjectRef] | None) -> Plan:
    live = _find(access, request.namespace, request.name, must_exist=bool(request.settings))
    if live is None:
        return as_plan([])
    [edit] = plan_edits(access, Context(access.reader), _OWNER, [Target(live, None, request.settings)])
    # Emptied settings are an undo too, and an undo is never blocked.
    is_undo = not request.settings or request.settings.is_empty
    return as_plan(checked_edits(access, [edit], request.check, [edit.row.ref] if is_undo else []))


def _read_components(value: Any, warn: Warn) -> dict[str, list[Layer]]:
    where = Where("awx_components")
    value = LayerReader(warn).parsed(value, where)
    given = {} if value is BLANK or is_empty(value) else value
    if not isinstance(given, dict):
        raise where.error(f"expected a mapping with any of {', '.join(COMPONENTS)}; got {type_name(given)}")
    for key in given:
        if key not in COMPONENTS:
            raise where.error(f"unknown component {key!r}; {suggestion(str(key), COMPONENTS)}")
    return {name: layers for name in given if (layers := read_layers(given[name], f"awx_components.{name}", warn))}


def _find(access: ClusterAccess, namespace: str, name: str, must_exist: bool) -> Manifest | None:
    problem = f"there is no AWX resource {name!r} in namespace {namespace}"
    try:
        if live := access.reader.get(KIND, namespace, name, API_VERSION):
            return live
    except NotServedError as error:
        problem = f"{error}; install awx-operator first"
    else:
        problem += f"; {_hint(access, namespace, name)}"
    if must_exist:
        raise PodspecError(problem)
    access.warn(f"Nothing to undo: {problem}")
    return None


def _hint(access: ClusterAccess, namespace: str, name: str) -> str:
    try:
        names = [
            each["metadata"]["name"]
            for each in access.reader.list_objects(KIND, namespace, api_version=API_VERSION) or ()
        ]
    except ApiError:
        names = []
    return suggestion(name, names) if names else "create it first, or check awx_namespace"
