"""Finds the fields of a workload that Kubernetes does not know, and would drop."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, Union

from .._schema.shapes import ANY, POD_SPEC, TEMPLATE, Shape
from .._wording import nearest, suggestion
from .kinds import KINDS
from .reference import Manifest

# The keys and list indexes that lead to a value.
Steps = tuple[Union[str, int], ...]

_REPLICATED = "replicas selector minReadySeconds"
_JOB = (
    "activeDeadlineSeconds backoffLimit backoffLimitPerIndex completionMode completions managedBy manualSelector "
    "maxFailedIndexes parallelism podFailurePolicy podReplacementPolicy selector successPolicy suspend "
    "ttlSecondsAfterFinished"
)
# These fields stand beside the pod template. A test compares them with the API server's schemas.
SPEC_FIELDS = {
    "Deployment": f"{_REPLICATED} paused progressDeadlineSeconds revisionHistoryLimit strategy",
    "StatefulSet": f"{_REPLICATED} ordinals persistentVolumeClaimRetentionPolicy podManagementPolicy "
    "revisionHistoryLimit serviceName updateStrategy volumeClaimTemplates",
    "DaemonSet": "minReadySeconds revisionHistoryLimit selector updateStrategy",
    "ReplicaSet": _REPLICATED,
    "ReplicationController": _REPLICATED,
    "DeploymentConfig": f"{_REPLICATED} paused revisionHistoryLimit strategy test triggers",
    "Job": _JOB,
    "CronJob": "concurrencyPolicy failedJobsHistoryLimit schedule startingDeadlineSeconds successfulJobsHistoryLimit "
    "suspend timeZone",
}


class UnknownField(NamedTuple):
    """A field that Kubernetes does not know, with a message that names the field and the fix."""

    steps: Steps
    message: str
    # The field is a known one that is misspelt or at the wrong level. Any other may be newer than our table.
    is_slip: bool


def unknown_fields(workload: Manifest, served_schema: Shape | None = None) -> list[UnknownField]:
    """Return the workload's unknown fields, by our own table or by the cluster's schema, which may be newer."""
    kind = workload["kind"]
    fields = []
    for steps, parent in _unknown_keys(workload, served_schema or _workload_shape(kind), ()):
        fix = _fix_for_slip(str(steps[-1]), parent, kind)
        message = f"{_path_text(steps)} is not a field; {fix or suggestion(str(steps[-1]), parent.fields)}"
        fields.append(UnknownField(steps, message, is_slip=bool(fix)))
    return fields


@cache
def _workload_shape(kind: str) -> Shape:
    spec = POD_SPEC if kind == "Pod" else _spec_shape(kind)
    return _struct("apiVersion kind status", metadata=TEMPLATE.fields["metadata"], spec=spec)


def _spec_shape(kind: str) -> Shape:
    if kind == "CronJob":
        return _struct(SPEC_FIELDS[kind], jobTemplate=_struct("metadata", spec=_spec_shape("Job")))
    return _struct(SPEC_FIELDS[kind], template=TEMPLATE)


def _struct(unchecked_fields: str, **checked_fields: Shape) -> Shape:
    return Shape("struct", fields={**dict.fromkeys(unchecked_fields.split(), ANY), **checked_fields})


def _unknown_keys(value: Any, shape: Shape, steps: Steps) -> Iterator[tuple[Steps, Shape]]:
    """Yield the steps to every key that the shape lacks, with the shape of the mapping that holds the key."""
    if shape.kind == "list" and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _unknown_keys(item, shape.item, (*steps, index))
    elif shape.kind == "struct" and shape.fields and isinstance(value, dict):
        for key, item in value.items():
            if key in shape.fields:
                yield from _unknown_keys(item, shape.fields[key], (*steps, key))
            else:
                yield (*steps, key), shape


def _fix_for_slip(key: str, parent: Shape, kind: str) -> str:
    """Return the fix for a key that is misspelt, or that stands at the wrong level, and else empty text."""
    if guess := nearest(key, parent.fields, cutoff=0.85):
        return f"did you mean {guess}?"
    if parent.name == "PodSpec":
        if key in parent.fields["containers"].item.fields:
            return "move it into a container"
    elif guess := nearest(key, POD_SPEC.fields, cutoff=0.85):
        return f"did you mean {'.'.join((*KINDS[kind].template_path, 'spec', guess))}?"
    return ""


def _path_text(steps: Steps) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in steps).lstrip(".")
