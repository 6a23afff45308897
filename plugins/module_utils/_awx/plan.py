"""Reads, merges and checks everything for the awx role, and gives the write. It writes nothing."""

from __future__ import annotations

from typing import Any

from .._apply.edits import Edit, Manifest, Run, plan_edit
from .._apply.report import plan_result
from .._errors import PodspecError, Warn, suggestion, type_name
from .._k8s.api import ApiError, NotServedError
from .._layers.layers import Layer, is_empty, read_layers
from .._layers.reader import NOTHING, Reader
from .._layers.where import Where
from .._objects.kinds import display_name
from .._record.annotation import SPELLING, read_record
from .._sources.awx.fields import COMPONENTS
from .._sources.awx.pods import Declaration, pod_of
from .._sources.awx.view import Resource
from .placement import place

API_VERSION, KIND = "awx.ansible.com/v1beta1", "AWX"
_OWNER = "awx"


def plan_awx(run: Run, request: dict[str, Any]) -> dict[str, Any]:
    """`request` holds the role's variables, without their prefix."""
    is_present = request["state"] == "present"
    # For an undo the layers are not read, so that a mistake in them cannot block it.
    defaults = read_layers(request.get("defaults"), "awx_defaults", run.warn) if is_present else []
    own = _read_components(request.get("components") if is_present else None, run.warn)
    live = _find(run, request, is_present)
    if live is None:
        return plan_result([])
    resource = Resource(live)
    declaration = Declaration(resource, defaults, own, run.warn)
    edit = _plan(run, live, resource, declaration if is_present else None)

    moving = {}
    if defaults or any(own.values()):
        before, after = resource.values(live), resource.values(edit.result)
        declaration.check_stored(after)
        pods = {component: pod_of(resource, after, component) for component in COMPONENTS}
        moving = {component: pod for component, pod in pods.items() if pod != pod_of(resource, before, component)}
    placements = place(run, edit.result, moving, request["preflight"]) if moving else {}
    result = plan_result([edit])
    result["rows"][0].update(_summary(placements), placement=placements)
    return result


def _read_components(value: Any, warn: Warn) -> dict[str, list[Layer]]:
    where = Where("awx_components")
    value = Reader(warn).parsed(value, where)
    given = {} if value is NOTHING or is_empty(value) else value
    if not isinstance(given, dict):
        raise where.error(f"expected a mapping with any of {', '.join(COMPONENTS)}; got {type_name(given)}")
    for key in given:
        if key not in COMPONENTS:
            raise where.error(f"unknown component {key!r}; {suggestion(str(key), COMPONENTS)}")
    return {name: read_layers(given.get(name), f"awx_components.{name}", warn) for name in COMPONENTS}


def _find(run: Run, request: dict[str, Any], must_exist: bool) -> Manifest | None:
    name, namespace = (str(request.get(key) or "").strip() for key in ("name", "namespace"))
    if not name or not namespace:
        raise PodspecError("set awx_name and awx_namespace to those of the AWX resource (kubectl get awx -A)")
    problem = f"there is no AWX resource {name!r} in namespace {namespace}"
    try:
        if live := run.api.get(API_VERSION, KIND, namespace, name):
            return live
    except NotServedError as error:
        problem = f"{error}; install awx-operator first"
    else:
        problem += f"; {_hint(run, namespace, name)}"
    if must_exist:
        raise PodspecError(problem)
    run.warn(f"Nothing to undo: {problem}")
    return None


def _hint(run: Run, namespace: str, name: str) -> str:
    try:
        names = [each["metadata"]["name"] for each in run.api.items(API_VERSION, KIND, namespace)]
    except ApiError:
        names = []
    return suggestion(name, names) if names else "create it first, or check awx_namespace"


def _plan(run: Run, live: Manifest, resource: Resource, declaration: Declaration | None) -> Edit:
    try:
        # Entries cannot be taken out of text that someone has broken, and must not be forgotten either.
        changes = [change for entry in read_record(live) for change in entry.changes]
        resource.check_readable({step for change in changes for step in change.path[1:2] if isinstance(step, str)})
        edit = plan_edit(run, live, resource.view, _OWNER, declaration.apply if declaration else None)
    except PodspecError as error:
        name = display_name(live)
        raise PodspecError(f"{name}: {str(error).removeprefix(f'{name}: ')}") from None
    # Spellings are whole texts, env values and all.
    return edit._replace(changes=[change for change in edit.changes if change.path[0] != SPELLING])


def _summary(placements: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """The worst verdict, and every node that some pod can run on."""
    verdicts = {each["verdict"] for each in placements.values()}
    return {
        "verdict": next((each for each in ("unschedulable", "unknown", "fits") if each in verdicts), None),
        "nodes": sorted({node for each in placements.values() for node in each["nodes"]}),
    }
