"""Judges the rollout of a custom resource: its operator must pass the settings on, and the pods must then show them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .._objects.kinds import dig, pod_template
from .._objects.reference import Manifest, ObjectRef
from .._objects.status import is_terminating
from .._predict.comparison import fields_text
from .._schema.changes import Change
from .._sources.context import Context
from .._sources.custom.layout import MAIN_CONTAINER
from .._sources.registry import source_of
from .._sources.source import PodSource
from .._wording import abridged
from .expectation import PartExpectation, combined, for_workload, unmet_in_bare_pod, unmet_in_template
from .progress import Awaited, Gap, Progress, Unverified, joined_progress, pod_names
from .stuck import stuck_pods
from .workloads import UNLISTED, workload_progress


def workloads_behind(resource: Manifest, context: Context) -> dict[ObjectRef, Manifest]:
    """Return the workloads and bare pods that a resource owns, and those that its operator's table knows by labels."""
    descendants = context.ownership.descendants_of(resource)
    labelled = source_of(resource, context).labelled_workloads(resource)
    return {ObjectRef.of(workload): workload for workload in (*descendants.workloads, *labelled)}


def resource_progress(resource: Manifest, source: PodSource, awaited: Awaited, context: Context) -> Progress:
    """Return how far the pods of a custom resource have come."""
    workloads = workloads_behind(resource, context)
    if late := _operator_is_late(resource, list(workloads.values()), awaited):
        stuck = [pod for workload in workloads.values() for pod in stuck_pods(workload, context.ownership)]
        return Progress(late, stuck=stuck)
    candidates = _candidate_parts(resource, source, workloads, awaited)
    chosen = {ref: _best_fit(options, workloads[ref], awaited) for ref, options in candidates.items()}
    by_workload = {ref: _progress_of(workloads[ref], chosen[ref], source, awaited, context) for ref in workloads}
    progress = joined_progress(by_workload)
    unseen = _unseen(resource, bool(workloads), context)
    progress = progress._replace(unverified=[*progress.unverified, *unseen], has_no_workload=not workloads)
    # A Job cannot be changed, so its pods are named as staying instead.
    changeable = {ref: workload for ref, workload in workloads.items() if workload["kind"] != "Job"}
    behind = [workload for ref, workload in changeable.items() if _unmet(chosen[ref], workload, awaited)]
    behind = behind or _all_lacking_a_part(candidates, changeable, awaited)
    if behind:
        # Until the operator has acted, a workload's trouble is that of the settings before.
        return Progress(_not_updated(behind, chosen, awaited, context), stuck=progress.stuck)
    return progress


def _operator_is_late(resource: Manifest, workloads: Sequence[Manifest], awaited: Awaited) -> str:
    """Return what shows, without a look at any template, that the operator has yet to act."""
    observed = str(dig(resource, "status", "observedGeneration"))
    if observed.isdecimal() and int(observed) < resource["metadata"]["generation"]:
        return "its operator has not seen the change yet"
    if awaited.is_new and not workloads:
        return "its operator has made no workload yet"
    bare_pods = [workload for workload in workloads if workload["kind"] == "Pod" and not is_terminating(workload)]
    if len(bare_pods) < awaited.baseline.bare_pod_count or (awaited.baseline.workload_count and not workloads):
        return "its operator has not replaced its pods yet"
    return ""


def _candidate_parts(
    resource: Manifest, source: PodSource, workloads: Mapping[ObjectRef, Manifest], awaited: Awaited
) -> dict[ObjectRef, list[PartExpectation]]:
    """Return for each workload what it may have to show. There are several choices where its part is not certain."""
    parts = awaited.expectation.parts
    known_parts = source.parts_of_workloads(resource, list(workloads.values()))
    templates = source.pod_templates(resource)
    candidates = {}
    for ref, workload in workloads.items():
        if ref in known_parts:
            options = [combined([parts[name] for name in known_parts[ref] if name in parts])]
        elif source.has_table or not parts:
            # A table knows all of its operator's parts, so no field reaches this workload.
            options = [PartExpectation(is_left_out=True)]
        else:
            options = [parts.get(name, PartExpectation()) for name in _most_alike(templates, workload)]
        candidates[ref] = [for_workload(option, workload, source.has_table) for option in options or [combined([])]]
    return candidates


def _most_alike(templates: Mapping[str, Any], workload: Manifest) -> list[str]:
    """Return the parts whose containers and labels are most like those of a workload whose name tells nothing."""
    actual = pod_template(workload)
    images = {container["name"]: container.get("image") for container in actual["spec"]["containers"]}
    labels = dig(actual, "metadata", "labels") or {}

    def likeness(template: Any) -> int:
        score = sum(labels.get(key) == value for key, value in (dig(template, "metadata", "labels") or {}).items())
        for container in dig(template, "spec", "containers") or ():
            if container["name"] in images:
                score += 2 if container.get("image") == images[container["name"]] else 1
            elif container["name"] != MAIN_CONTAINER:
                score -= 1
        return score

    scores = {name: likeness(template) for name, template in templates.items()}
    return [name for name, score in scores.items() if score == max(scores.values())]


def _best_fit(options: Sequence[PartExpectation], workload: Manifest, awaited: Awaited) -> PartExpectation:
    """Return the choice that the workload comes closest to, and of those the one that asks for most."""
    return min(options, key=lambda option: (len(_unmet(option, workload, awaited)), option.is_empty))


def _all_lacking_a_part(
    candidates: Mapping[ObjectRef, list[PartExpectation]], workloads: Mapping[ObjectRef, Manifest], awaited: Awaited
) -> list[Manifest]:
    """Return the workloads that may be those of a changed part, if none of them shows that part's changes.

    Otherwise they could all pass as those of a part that did not change.
    """
    uncertain = [ref for ref in workloads if len(candidates[ref]) > 1]
    checked: list[PartExpectation] = []
    for option in (option for ref in uncertain for option in candidates[ref]):
        if option.is_empty or option in checked:
            continue
        checked.append(option)
        if all(_unmet(option, workloads[ref], awaited) for ref in uncertain):
            return [workloads[ref] for ref in uncertain if option in candidates[ref]]
    return []


def _unmet(expected: PartExpectation, workload: Manifest, awaited: Awaited) -> list[Change]:
    if workload["kind"] != "Pod":
        return unmet_in_template(expected, pod_template(workload))
    earlier_uids = awaited.baseline.pod_uids
    is_new = earlier_uids is not None and workload["metadata"]["uid"] not in earlier_uids
    return unmet_in_bare_pod(expected, workload, is_new)


def _progress_of(
    workload: Manifest, expected: PartExpectation, source: PodSource, awaited: Awaited, context: Context
) -> Progress:
    """Judge one workload, and name its pods if the resource cannot give them all the settings."""
    progress = workload_progress(workload, expected, awaited, context)
    pods = context.ownership.pods_of(workload)
    gaps = []
    if kept := _unmet(PartExpectation(expected.kept_by_operator), workload, awaited):
        text = f"its operator only patches it, so it keeps {fields_text(kept)}; select this workload too"
        gaps.append(Unverified(Gap.PODS_STAY, text))
    if expected.is_left_out and pods:
        shared = for_workload(PartExpectation(awaited.expectation.shared), workload, may_lack_containers=True)
        if lacking := _unmet(shared, workload, awaited):
            text = f"no field that was set reaches these pods, so they lack {fields_text(lacking)}: {pod_names(pods)}"
            gaps.append(Unverified(Gap.RUNNING_JOB if workload["kind"] == "Job" else Gap.NOT_JUDGED, text))
    return progress._replace(unverified=[*progress.unverified, *gaps])


def _unseen(resource: Manifest, has_workloads: bool, context: Context) -> list[Unverified]:
    """Return why the resource may have pods that the wait has not seen."""
    untraced = context.ownership.descendants_of(resource).untraced_pods
    if untraced is None:
        return [UNLISTED]
    if untraced:
        text = f"the owners of these pods cannot be read, so they may be its own: {pod_names(untraced)}"
        return [Unverified(Gap.NOT_JUDGED, text)]
    if not has_workloads:
        return [Unverified(Gap.NOT_JUDGED, "it has no workload that could be found, so no rollout was awaited")]
    return []


def _not_updated(
    behind: Sequence[Manifest], chosen: Mapping[ObjectRef, PartExpectation], awaited: Awaited, context: Context
) -> str:
    unmet = [change for workload in behind for change in _unmet(chosen[ObjectRef.of(workload)], workload, awaited)]
    pods = [pod for workload in behind for pod in context.ownership.pods_of(workload) or ()]
    templated = [str(ObjectRef.of(workload)) for workload in behind if workload["kind"] != "Pod"]
    task = f"updated {abridged(templated, 5)}" if templated else "replaced its pods"
    lacking = f"what was set in {fields_text(unmet)}" if unmet else "the settings"
    return f"its operator has not {task} yet" + (f", so these pods lack {lacking}: {pod_names(pods)}" if pods else "")
