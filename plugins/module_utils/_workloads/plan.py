"""Reads, merges and checks everything for the workloads role, and gives the writes. It writes nothing."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from .._apply.edits import NO_VIEW, Edit, Manifest, Run, View, plan_edit
from .._apply.report import plan_result
from .._errors import PodspecError, abridged
from .._layers.layers import Layer, read_layers
from .._merge.containers import containers_of
from .._merge.stack import merge_workload
from .._objects.kinds import display_name, is_workload, pod_template, with_pod_template
from .._record.annotation import read_record
from .._schema.shapes import TEMPLATE
from .._selection.components import read_components
from .._selection.search import Selection, Target
from .managers import warn_of_managers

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

    selected = [target for name, target in selection.targets.items() if run.covers(name)]
    to_set = [Target(each.live, each.definition, defaults + each.layers) for each in selected if is_present]
    to_restore = [each.live for each in selected if each.live and not is_present]
    to_restore += _left_behind(run, selection, owner, request.get("prune", False))
    with ThreadPoolExecutor(_DRY_RUNS_AT_ONCE) as pool:
        edits = list(pool.map(partial(_set, run, owner), to_set))
        restorations = list(pool.map(lambda live: plan_edit(run, live, _view(live), owner, None), to_restore))

    # Emptied settings are an undo too, and an undo is never blocked.
    forward = [(target, edit) for target, edit in zip(to_set, edits) if target.layers or target.definition]
    warn_of_managers(((each.live, edit) for each, edit in forward if each.live and not each.definition), run.warn)
    arriving = [edit.result for _, edit in forward if edit.changes or edit.action == "created"]
    if not any(map(is_workload, arriving)):
        return plan_result(edits + restorations)
    from .._placement.preflight import preflight  # Most runs change nothing, and need not compile the predictor.

    placed = list(zip(filter(is_workload, arriving), preflight(run.api, arriving, request["preflight"], run.warn)))
    if refusals := [f"{display_name(each)}: {placement.refusal}" for each, placement in placed if placement.refusal]:
        raise PodspecError("\n".join(refusals))
    rows = [{"kind": each["kind"], **each["metadata"], **placement._asdict()} for each, placement in placed]
    return plan_result(edits + restorations, rows)


def _set(run: Run, owner: str, target: Target) -> Edit:
    layers = [*_only_container(target.definition), *target.layers]

    def merged(manifest: Manifest) -> Manifest:
        return merge_workload(manifest, layers, run.warn) if is_workload(manifest) else manifest

    return plan_edit(run, target.live, _view(target.live or target.definition or {}), owner, merged, target.definition)


def _only_container(definition: Manifest | None) -> list[Layer]:
    """A definition's only container stays the main one when someone adds a sidecar to the live workload."""
    found = containers_of(pod_template(definition), "containers") if definition and is_workload(definition) else []
    return [Layer("the definition", {"container": found[0]["name"]})] if len(found) == 1 else []


def _view(manifest: Manifest) -> View:
    return POD_VIEW if is_workload(manifest) else NO_VIEW


def _report_unmatched(run: Run, problems: list[str], is_present: bool) -> None:
    if problems and is_present:
        raise PodspecError("; ".join(problems[:5]))
    for problem in problems:
        run.warn(problem)


def _left_behind(run: Run, selection: Selection, owner: str, prune: bool) -> list[Manifest]:
    """Without `prune` they stay as they are: another play may manage them under the same owner."""
    if not prune and selection.targets:
        return []
    found = [
        each
        for each in selection.others()
        if run.covers(display_name(each)) and any(entry.owner == owner for entry in read_record(each))
    ]
    if found and not prune:
        run.warn(
            f"No component selects anything, so {abridged(map(display_name, found))} keep the settings of owner "
            f"{owner!r}. To restore them, list them or set workloads_prune: true"
        )
    return found if prune else []
