"""A workload's requests before and after a write, as an autoscaler reads them from its pods."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NamedTuple

from .._objects.kinds import dig
from .._schema.quantity import parse_quantity
from .amounts import SIDES, all_containers, containers_total, is_sidecar, resources_of
from .autoscalers import Metric
from .new_pods import spec_with_default_requests
from .prediction import Prediction
from .workload import Workload

Spec = dict[str, Any]


class Resizing(NamedTuple):
    """A pod's spec today and after the write. A workload that does not exist yet has none today."""

    before: Spec | None
    after: Spec


class NoRequestError(Exception):
    """A pod lacks what an autoscaler's metric is measured against. The message says what."""


def keeps_its_sizes(prediction: Prediction) -> bool:
    """Return whether the stored workload is known to have the same containers, requests and limits."""
    stored = prediction.stored_workload
    return stored is not None and _sizes(stored) == _sizes(prediction.workload)


def resizing_of(prediction: Prediction) -> Resizing:
    """Return a pod of today and a new one. Both are as admission leaves them, as far as that can be seen."""
    workload, cluster, stored = prediction.workload, prediction.cluster, prediction.stored_workload
    after = prediction.first_pod.spec
    manifests = cluster.objects_if_readable("Pod", workload.namespace)
    pods = [pod for pod in workload.listed_pods(cluster) if not pod.terminating] if manifests else []
    if not (manifests and pods):
        return Resizing(spec_with_default_requests(stored) if stored else None, after)
    before = manifests[pods[0].name]["spec"]
    if prediction.admitted_pod is None:
        after = _with_injected_containers(after, before, stored)
    return Resizing(before, after)


def request_for(metric: Metric, spec: Spec, version: tuple[int, int]) -> Fraction | None:
    """Return the request that a metric's usage is divided by, or None for a metric that needs none.

    Raise NoRequestError where the controller would give up. It counts the containers and the sidecars, but no other
    init container.
    """
    containers = [*spec["containers"], *filter(is_sidecar, spec.get("initContainers") or ())]
    if metric.container:
        containers = [container for container in containers if container.get("name") == metric.container]
        if not containers:
            raise NoRequestError(f"the pods would have no container {metric.container}")
    if not metric.utilisation:
        return None
    resource, of_whole_pod = metric.resource, resources_of(spec, "requests")
    if of_whole_pod and not metric.container and version >= (1, 34):
        total = parse_quantity(of_whole_pod.get(resource, 0)) or containers_total(spec, "requests").get(resource)
    elif lacking := [container for container in containers if resource not in resources_of(container, "requests")]:
        names = " and ".join(str(container.get("name")) for container in lacking)
        raise NoRequestError(f"the container {names} would have no {resource} request")
    else:
        total = sum((parse_quantity(resources_of(entry, "requests")[resource]) for entry in containers), Fraction())
    if not total:
        raise NoRequestError(f"the pods would request no {resource}")
    return total


def _sizes(workload: Workload) -> list[Any]:
    spec = workload.template["spec"]
    return [
        (holder.get("name"), is_sidecar(holder), [resources_of(holder, side) for side in SIDES])
        for holder in (spec, *all_containers(spec))
    ]


def _with_injected_containers(after: Spec, before: Spec, stored: Workload | None) -> Spec:
    """Return the new pod with the containers that no template has, since a webhook will add them again."""
    templates = [after, *([stored.template["spec"]] if stored else [])]
    own_names = {container.get("name") for template in templates for container in all_containers(template)}
    return {
        **after,
        **{
            key: [
                *(after.get(key) or ()),
                *(entry for entry in dig(before, key) or () if entry["name"] not in own_names),
            ]
            for key in ("containers", "initContainers")
        },
    }
