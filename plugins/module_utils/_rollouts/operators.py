"""The rollout of a custom resource: first its operator must act, and then the workloads that it owns must roll."""

from __future__ import annotations

from typing import NamedTuple

from .._errors import no_warning
from .._objects.kinds import dig, pod_template
from .._objects.reference import Manifest, ObjectRef
from .._record.record import digest
from .._sources.context import Context
from .._sources.registry import source_of


class DueWorkload(NamedTuple):
    """A workload that the operator has yet to change, as it was before the write."""

    ref: ObjectRef
    template: str  # A digest.


def due_workloads(before: Manifest, after: Manifest, context: Context) -> list[DueWorkload]:
    outcome = source_of(before, context).outcome(after, False, no_warning)
    expected = {ObjectRef.of(each.manifest): each.manifest for each in outcome}
    return [
        DueWorkload(ref, _template_digest(live))
        for ref, live in workloads_behind(before, context).items()
        if ref in expected and _template_digest(expected[ref]) != _template_digest(live)
    ]


def workloads_behind(resource: Manifest, context: Context) -> dict[ObjectRef, Manifest]:
    """Those that it owns, and those that its operator's table knows by their labels."""
    found = {ObjectRef.of(each): each for each in context.ownership.workloads_of(resource)}
    for each in _expected(resource, context):
        listed = context.items(each["apiVersion"], each["kind"], each["metadata"]["namespace"])
        found.update({ObjectRef.of(one): one for one in listed if one["metadata"]["uid"] == each["metadata"]["uid"]})
    return found


def awaited_of_operator(
    resource: Manifest, due: list[DueWorkload], workloads: dict[ObjectRef, Manifest], context: Context
) -> str:
    """What the operator has yet to do. Empty once its workloads have the resource's settings."""
    observed = str(dig(resource, "status", "observedGeneration"))
    if observed.isdecimal() and int(observed) < resource["metadata"]["generation"]:
        return "its operator has not seen the change yet"
    late = [ref for ref, template in due if ref in workloads and _template_digest(workloads[ref]) == template]
    # After a run that was killed, nothing is due any more. The selector still tells.
    late += [
        ref
        for each in _expected(resource, context)
        if (ref := ObjectRef.of(each)) in workloads and _selector(each) != _selector(workloads[ref])
    ]
    if late:
        return f"its operator has not updated {late[0]} yet"
    if sum(ref.kind == "Pod" for ref in workloads) < sum(each.ref.kind == "Pod" for each in due) or (
        due and not workloads
    ):
        return "its operator has not replaced its pods yet"
    return ""


def _expected(resource: Manifest, context: Context) -> list[Manifest]:
    """Its live workloads, with its settings on them."""
    outcome = source_of(resource, context).outcome(resource, True, no_warning)
    return [each.manifest for each in outcome if each.part and "uid" in each.manifest["metadata"]]


def _template_digest(workload: Manifest) -> str:
    template = pod_template(workload)
    spec = {key: value for key, value in template["spec"].items() if key != "nodeName"}
    return digest(
        [spec, *(dig(template, "metadata", key) for key in ("labels", "annotations") if workload["kind"] != "Pod")]
    )


def _selector(workload: Manifest) -> object:
    return pod_template(workload)["spec"].get("nodeSelector") or {}
