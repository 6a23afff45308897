"""The HorizontalPodAutoscaler or KEDA ScaledObject that sets a workload's number of replicas."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from .._errors import PodspecError
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._schema.quantity import parse_quantity
from .cluster import Cluster
from .kinds import HORIZONTAL_AUTOSCALER, SCALED_OBJECT
from .workload import Workload

_SCALABLE_KINDS = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "DeploymentConfig")
_DEFAULT_CPU_TARGET = 80
_KEDA_DEFAULT_MAXIMUM = 100
_PAUSED, _PAUSED_REPLICAS = "autoscaling.keda.sh/paused", "autoscaling.keda.sh/paused-replicas"


class Metric(NamedTuple):
    """One of the measures by which an autoscaler scales."""

    # This is `cpu` or `memory`. It is empty for any other measure, such as a queue's length.
    resource: str = ""
    # The metric is about only this container, if one is named.
    container: str = ""
    # The target as a percentage of the request. Only a metric that has one needs requests.
    utilisation: int | None = None
    # The last measurement divided by the target, if the status has one.
    load: Fraction | None = None


class Autoscaler(NamedTuple):
    """An autoscaler's bounds and metrics."""

    kind: str
    name: str
    minimum: int
    maximum: int
    metrics: Sequence[Metric] = ()
    # An autoscaler that is not stored yet has no metrics here. One that is has those of its stored version.
    stored_metrics: Sequence[Metric] = ()
    current_replicas: int | None = None
    # A HorizontalPodAutoscaler leaves a workload alone that has been scaled to zero, and so does an idle ScaledObject.
    rests_at_zero: bool = True

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"

    def bounded(self, replicas: int) -> int:
        """Return the number that the autoscaler makes of this one, before it has looked at any metric."""
        return 0 if self.rests_at_zero and not replicas else min(max(replicas, self.minimum), self.maximum)


class Autoscalers:
    """Finds the autoscalers of workloads."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._by_target_name: dict[tuple[str, str], dict[str, list[Manifest]]] = {}

    def of(self, workload: Workload) -> Autoscaler | None:
        """Return the autoscaler that sets the workload's replicas, or None."""
        if workload.kind not in _SCALABLE_KINDS:
            return None
        horizontal = next(self.aimed_at(workload, HORIZONTAL_AUTOSCALER), None)
        if scaled_object := next(self.aimed_at(workload, SCALED_OBJECT), None):
            # KEDA makes a HorizontalPodAutoscaler, whose status has the measurements.
            return self._from_scaled_object(scaled_object, dig(horizontal, "status") or {}, workload.namespace)
        return self._from_horizontal(horizontal, workload.namespace) if horizontal else None

    def may_be_unseen(self, workload: Workload) -> bool:
        """Return whether the workload could have an autoscaler that these credentials cannot list."""
        is_scalable = workload.kind in _SCALABLE_KINDS
        return is_scalable and self._cluster.objects_beside(HORIZONTAL_AUTOSCALER, workload.namespace) is None

    def aimed_at(self, workload: Workload, kind: str) -> Iterator[Manifest]:
        """Yield the autoscalers of one kind, horizontal or vertical, whose target is the workload."""
        key = kind, workload.namespace
        if key not in self._by_target_name:
            self._by_target_name[key] = defaultdict(list)
            for manifest in (self._cluster.objects_beside(*key) or self._cluster.planned(*key)).values():
                self._by_target_name[key][_target_of(manifest)].append(manifest)
        for target in workload.scale_targets:
            yield from self._by_target_name[key].get(target, ())

    def _from_horizontal(self, manifest: Manifest, namespace: str) -> Autoscaler:
        name, spec, status = manifest["metadata"]["name"], manifest["spec"], manifest.get("status") or {}
        stored = self._cluster.stored_object(HORIZONTAL_AUTOSCALER, namespace, name)
        return Autoscaler(
            HORIZONTAL_AUTOSCALER,
            name,
            spec.get("minReplicas", 1),
            spec["maxReplicas"],
            _horizontal_metrics(spec, status),
            _horizontal_metrics(stored["spec"], {}) if stored else (),
            status.get("currentReplicas"),
        )

    def _from_scaled_object(self, manifest: Manifest, status: dict[str, Any], namespace: str) -> Autoscaler:
        name, spec = manifest["metadata"]["name"], manifest["spec"]
        annotations = manifest["metadata"].get("annotations") or {}
        autoscaler = Autoscaler("ScaledObject", name, 0, 0, current_replicas=status.get("currentReplicas"))
        if (paused_at := str(annotations.get(_PAUSED_REPLICAS))).isdecimal():
            return autoscaler._replace(minimum=int(paused_at), maximum=int(paused_at), rests_at_zero=False)
        stored = self._cluster.stored_object(SCALED_OBJECT, namespace, name)
        is_paused = str(annotations.get(_PAUSED)).lower() == "true"
        return autoscaler._replace(
            minimum=0 if is_paused else spec.get("minReplicaCount") or 0,
            maximum=spec.get("maxReplicaCount", _KEDA_DEFAULT_MAXIMUM),
            metrics=() if is_paused else _trigger_metrics(spec, status),
            stored_metrics=_trigger_metrics(stored["spec"], {}) if stored else (),
            rests_at_zero=spec.get("idleReplicaCount") is not None,
        )


def wanted_replicas(workload: Workload, autoscaler: Autoscaler | None, cluster: Cluster) -> int:
    """Return how many replicas the workload will have. A manifest that gives no number leaves the live one as it is."""
    stated = workload.spec.get("replicas")
    if workload.kind not in _SCALABLE_KINDS or (stated is not None and not autoscaler):
        return workload.replicas
    live = dig(cluster.objects_beside(workload.kind, workload.namespace), workload.name, "spec", "replicas")
    if not autoscaler:
        return workload.replicas if live is None else live
    if live is None:
        live = autoscaler.current_replicas
    # The load that has brought the workload to its live count brings it back there after a write of a lower one.
    counts = [count for count in (stated, live) if count is not None]
    return autoscaler.bounded(0 if stated == 0 else max(counts, default=1))


def _target_of(manifest: Manifest) -> str:
    target = dig(manifest, "spec", "scaleTargetRef") or dig(manifest, "spec", "targetRef") or {}
    return f"{target.get('kind') or 'Deployment'}/{target.get('name')}"


def _horizontal_metrics(spec: dict[str, Any], status: dict[str, Any]) -> list[Metric]:
    if not spec.get("metrics"):
        return [_resource_metric("cpu", "", spec.get("targetCPUUtilizationPercentage", _DEFAULT_CPU_TARGET), status)]
    metrics = []
    for entry in spec["metrics"]:
        source = _source_of(entry)
        utilisation = dig(source, "target", "averageUtilization") or source.get("targetAverageUtilization")
        resource, container = source.get("name", ""), source.get("container", "")
        if utilisation:
            metrics.append(_resource_metric(resource, container, utilisation, status))
        else:
            metrics.append(Metric(resource, container, load=_load_by_value(source, status)))
    return metrics


def _trigger_metrics(spec: dict[str, Any], status: dict[str, Any]) -> list[Metric]:
    metrics = []
    for trigger in spec.get("triggers") or ():
        options = trigger.get("metadata") or {}
        container, target = options.get("containerName", ""), str(options.get("value"))
        is_utilisation = (trigger.get("metricType") or options.get("type")) == "Utilization"
        if trigger["type"] not in ("cpu", "memory"):
            metrics.append(Metric())
        elif is_utilisation and target.isdecimal() and int(target):
            metrics.append(_resource_metric(trigger["type"], container, int(target), status))
        else:
            metrics.append(Metric(trigger["type"], container))
    return metrics


def _resource_metric(resource: str, container: str, utilisation: int, status: dict[str, Any]) -> Metric:
    measured = _measurement({"name": resource, "container": container}, status).get("averageUtilization")
    return Metric(resource, container, utilisation, None if measured is None else Fraction(measured, utilisation or 1))


def _load_by_value(source: dict[str, Any], status: dict[str, Any]) -> Fraction | None:
    measurement = _measurement(source, status)
    for key in ("averageValue", "value"):
        target = dig(source, "target", key)
        if target and measurement.get(key):
            with suppress(PodspecError, ZeroDivisionError):
                return parse_quantity(str(measurement[key])) / parse_quantity(str(target))
    return None


def _measurement(source: dict[str, Any], status: dict[str, Any]) -> dict[str, Any]:
    """Return what the status has last measured for a metric's source. It is empty if there is no measurement."""

    def identity(other: dict[str, Any]) -> list[Any]:
        return [other.get(key) or None for key in ("name", "container", "metric", "describedObject")]

    sources = map(_source_of, status.get("currentMetrics") or ())
    return next((other.get("current") or {} for other in sources if identity(other) == identity(source)), {})


def _source_of(entry: dict[str, Any]) -> dict[str, Any]:
    """Return the part of a metric that its type names, such as `containerResource` for ContainerResource."""
    metric_type = entry.get("type") or ""
    source = entry.get(metric_type[:1].lower() + metric_type[1:])
    return source if isinstance(source, dict) else {}
