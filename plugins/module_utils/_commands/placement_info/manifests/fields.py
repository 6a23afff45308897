"""The fields of a workload that Kubernetes does not know. It would drop them, and the pods would run anywhere."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from ...._objects.kinds import KINDS
from ...._objects.reference import Manifest
from ...._schema.shapes import ANY, POD_SPEC, TEMPLATE, Shape
from ...._wording import nearest, suggestion
from .files import Steps

_REPLICATED = "replicas selector minReadySeconds"
_JOB = (
    "activeDeadlineSeconds backoffLimit backoffLimitPerIndex completionMode completions managedBy manualSelector "
    "maxFailedIndexes parallelism podFailurePolicy podReplacementPolicy selector successPolicy suspend "
    "ttlSecondsAfterFinished"
)
# What stands beside the pod template. A test compares it with the API server's schemas.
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


def unknown_fields(workload: Manifest, served: Shape | None = None) -> list[tuple[Steps, str]]:
    """Each with its mend. `served` is the kind's schema in the cluster, which may be newer than ours."""
    home = ".".join((*KINDS[workload["kind"]].template_path, "spec"))
    return [
        (steps, f"{_spelled(steps)} is not a field; {_mend(steps, shape, home)}")
        for steps, shape in _unknown(workload, served or _shape(workload["kind"]), ())
    ]


@cache
def _shape(kind: str) -> Shape:
    spec = POD_SPEC if kind == "Pod" else _spec(kind)
    return _struct("apiVersion kind status", metadata=TEMPLATE.fields["metadata"], spec=spec)


def _spec(kind: str) -> Shape:
    if kind == "CronJob":
        return _struct(SPEC_FIELDS[kind], jobTemplate=_struct("metadata", spec=_spec("Job")))
    return _struct(SPEC_FIELDS[kind], template=TEMPLATE)


def _struct(names: str, **fields: Shape) -> Shape:
    return Shape("struct", fields={**dict.fromkeys(names.split(), ANY), **fields})


def _unknown(value: Any, shape: Shape, steps: Steps) -> Iterator[tuple[Steps, Shape]]:
    if shape.kind == "list" and isinstance(value, list):
        for at, item in enumerate(value):
            yield from _unknown(item, shape.item, (*steps, at))
    elif shape.kind == "struct" and shape.fields and isinstance(value, dict):
        for key, item in value.items():
            if key in shape.fields:
                yield from _unknown(item, shape.fields[key], (*steps, key))
            else:
                yield (*steps, key), shape


def _mend(steps: Steps, shape: Shape, home: str) -> str:
    key = str(steps[-1])
    if guess := nearest(key, shape.fields, cutoff=0.85):
        return f"did you mean {guess}?"
    if shape.name == "PodSpec" and key in shape.fields["containers"].item.fields:
        return "move it into a container"
    if shape.name != "PodSpec" and (guess := nearest(key, POD_SPEC.fields, cutoff=0.85)):
        return f"did you mean {home}.{guess}?"
    return suggestion(key, shape.fields)


def _spelled(steps: Steps) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step[:80]}" for step in steps).lstrip(".")
