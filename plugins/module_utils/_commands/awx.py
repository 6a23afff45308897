"""The awx role, from its variables to its result."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._cluster.access import ClusterAccess
from .._cluster.reader import ClusterReader
from .._errors import PodspecError, Warn
from .._findings.check import Check
from .._layers.layers import Layer, is_empty, read_layers
from .._layers.reader import BLANK, LayerReader
from .._layers.settings import Settings
from .._layers.where import Where
from .._objects.reference import ObjectRef
from .._plan.checks import read_check
from .._plan.pace import Pace, read_pace
from .._plan.plan import Plan
from .._plan.planner import edit_goals, plan_run
from .._plan.settings_goal import SettingsGoal
from .._record.record import Owner
from .._report.results import finding_result
from .._run.host import Host
from .._run.runner import run_plan
from .._sources.context import Context
from .._sources.operators.awx import COMPONENTS
from .._wording import suggestion, type_name

_GROUP, _KIND = "awx.ansible.com", "AWX"
_API_VERSION = f"{_GROUP}/v1beta1"
_OWNER = Owner("awx", role="awx")


class Request(NamedTuple):
    """The checked variables."""

    goal: SettingsGoal
    check: Check
    pace: Pace


def apply_awx(host: Host, options: dict[str, Any]) -> dict[str, Any]:
    """Give an AWX resource its settings, or take them back, and return the role's result."""
    report = run_plan(host, host.query(plan_awx, _read_request(options, host.warn)))
    return {
        **report.result(),
        "fields": [field for row in report.rows for field in row.fields],
        "findings": [finding_result(finding) for row in report.rows for finding in row.findings],
        "placement": {
            part: {"verdict": placement.verdict.value, "nodes": list(placement.nodes)}
            for row in report.rows
            for part, placement in row.placements.items()
        },
    }


def plan_awx(access: ClusterAccess, request: Request) -> Plan:
    """Plan the change to the AWX resource. This is a query."""
    goals = [request.goal]
    if problem := _why_missing(access.reader, request.goal.ref):
        if request.goal.settings is not None:
            raise PodspecError(problem)
        access.warn(f"Nothing to undo: {problem}")
        goals = []
    context = Context(access.reader)
    return plan_run(access, context, goals, edit_goals(access, context, goals), request.check, request.pace)


def _read_request(options: dict[str, Any], warn: Warn) -> Request:
    namespace, name = (str(options[key] or "").strip() for key in ("namespace", "name"))
    if not name or not namespace:
        raise PodspecError("set awx_name and awx_namespace to those of the AWX resource (kubectl get awx -A)")
    settings = None
    # For an undo the layers are not read, so that a mistake in them cannot block it.
    if options["state"] == "present":
        defaults = read_layers(options["defaults"], "awx_defaults", warn)
        settings = Settings(defaults, _read_components(options["components"], warn))
    goal = SettingsGoal(ObjectRef(_GROUP, _KIND, namespace, name), _API_VERSION, _OWNER, settings)
    return Request(goal, read_check(options, "awx_", warn, is_undo=settings is None), read_pace(options, "awx_"))


def _read_components(value: Any, warn: Warn) -> dict[str, list[Layer]]:
    where = Where("awx_components")
    value = LayerReader(warn).parsed(value, where)
    if value is BLANK or is_empty(value):
        return {}
    if not isinstance(value, dict):
        raise where.error(f"expected a mapping with any of {', '.join(COMPONENTS)}; got {type_name(value)}")
    for name in value:
        if name not in COMPONENTS:
            raise where.error(f"unknown component {name!r}; {suggestion(str(name), COMPONENTS)}")
    layers = {name: read_layers(settings, f"awx_components.{name}", warn) for name, settings in value.items()}
    return {name: own_layers for name, own_layers in layers.items() if own_layers}


def _why_missing(reader: ClusterReader, ref: ObjectRef) -> str | None:
    """Return why there is no such AWX resource, with the fix. Return None if there is one."""
    kind = reader.find_kind(_KIND, _API_VERSION)
    if kind is None:
        return f"the cluster does not serve {_KIND} in {_API_VERSION}; install awx-operator first"
    if reader.get(kind, ref.namespace, ref.name):
        return None
    names = [resource["metadata"]["name"] for resource in reader.list_objects(kind, ref.namespace) or ()]
    fix = suggestion(ref.name, names) if names else "create it first, or check awx_namespace"
    return f"there is no AWX resource {ref.name!r} in namespace {ref.namespace}; {fix}"
