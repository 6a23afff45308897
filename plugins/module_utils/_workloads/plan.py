"""Reads, merges and checks everything for the workloads role, and gives the writes. It writes nothing."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from .._apply.edits import NO_VIEW, Edit, Manifest, Run, View, plan_edit
from .._apply.report import plan_result
from .._errors import PodspecError, abridged
from .._placement.preflight import preflight
from .._pod.kinds import dig, display_name, is_workload, pod_template, with_pod_template
from .._pod.layers import Layer, read_layers
from .._pod.schema import TEMPLATE
from .._pod.stack import merge_workload
from .._undo.record import ANNOTATION, read_record
from .components import read_components
from .managers import warn_of_managers
from .selection import Selection, Target

POD_VIEW = View(TEMPLATE, pod_template, with_pod_template)
_DRY_RUNS_AT_ONCE = 4


def plan_workloads(run: Run, request: dict[str, Any]) -> dict[str, Any]:
    """`request` holds the role's variables, without their prefix."""
    is_present, owner, ignore = request["state"] == "present", str(request["owner"]), request.get("ignore")
    if not owner.strip():
        raise PodspecError("workloads_owner is empty; give a name, or leave it unset")
    defaults = read_layers(request.get("defaults"), "workloads_defaults", run.warn, ignore) if is_present else []
    components = read_components(request.get("components"), "workloads_components", run.warn, ignore, is_present)
    selection = Selection(run, components, str(request.get("namespace") or "") or None)
    if run.only is None:
        _report_unmatched(run, selection.unmatched, is_present)

    jobs = [(target, [*defaults, *target.layers] if is_present else None) for target in selection.targets.values()]
    jobs += [(Target(live), None) for live in _left_behind(run, selection, owner, request.get("prune", False))]
    jobs = [(target, layers) for target, layers in jobs if _is_wanted(run, target, layers)]
    with ThreadPoolExecutor(_DRY_RUNS_AT_ONCE) as pool:
        edits = list(pool.map(lambda job: _plan(run, owner, *job), jobs))

    # Undo is never blocked and needs no warning, whether it comes from `absent` or from emptied settings.
    forward = [
        (target, edit) for (target, layers), edit in zip(jobs, edits) if layers or (layers == [] and target.definition)
    ]
    warn_of_managers(((each.live, edit) for each, edit in forward if each.live and not each.definition), run.warn)
    moving = [
        edit.result for _, edit in forward if is_workload(edit.result) and (edit.changes or edit.action == "created")
    ]
    return plan_result(edits, preflight(run.api, moving, request["preflight"], run.warn) if moving else ())


def _report_unmatched(run: Run, problems: list[str], is_present: bool) -> None:
    if problems and is_present:
        raise PodspecError("; ".join(problems[:5]))
    for problem in problems:
        run.warn(problem)


def _left_behind(run: Run, selection: Selection, owner: str, prune: bool) -> list[Manifest]:
    """Without `prune` they stay as they are: another play may manage them under the same owner."""
    if not prune and selection.targets:
        return []
    found = [each for each in selection.others() if dig(each, "metadata", "annotations", ANNOTATION)]
    found = [each for each in found if any(entry.owner == owner for entry in read_record(each))]
    if found and not prune:
        run.warn(
            f"No component selects anything, so {abridged(map(display_name, found))} keep the settings of owner "
            f"{owner!r}. To restore them, list them or set workloads_prune: true"
        )
    return found if prune else []


def _is_wanted(run: Run, target: Target, layers: list[Layer] | None) -> bool:
    has_subject = target.live is not None or layers is not None
    return has_subject and (run.only is None or display_name(target.live or target.definition or {}) in run.only)


def _plan(run: Run, owner: str, target: Target, layers: list[Layer] | None) -> Edit:
    holds_pods = is_workload(target.live or target.definition or {})
    view = POD_VIEW if holds_pods else NO_VIEW
    if layers is None:
        return plan_edit(run, target.live, view, owner, None)
    edit = partial(merge_workload, layers=layers, warn=run.warn) if holds_pods else dict
    return plan_edit(run, target.live, view, owner, edit, target.definition)
