"""The pods that a workload's controller would create."""

from __future__ import annotations

import copy
import hashlib
import json
import re
import uuid
from typing import Any

from .._objects.kinds import INTERMEDIATE_KINDS, KINDS, dig
from .admission.built_in import default_requests_to_limits
from .admission.dry_run import Admitted
from .amounts import is_extended
from .claims import find_volumes
from .cluster import Cluster
from .model import NewPod, Replicas, Unknown, pod_affinity_terms
from .workload import Workload

_JOB_LABELS = ("controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name")
# A controller adds these labels. Their real values cannot be known, but it is enough that no pod has them yet.
_REVISION_LABELS = {
    "Deployment": ("pod-template-hash",),
    "StatefulSet": ("controller-revision-hash",),
    "DaemonSet": ("controller-revision-hash", "pod-template-generation"),
    "DeploymentConfig": ("deployment",),
    "Job": _JOB_LABELS,
    "CronJob": _JOB_LABELS,
}
_POD_NAME_LABEL = "statefulset.kubernetes.io/pod-name"
_POD_INDEX_LABEL = "apps.kubernetes.io/pod-index"
_FIELDS_THAT_SELECT_PODS = ("affinity", "topologySpreadConstraints")
# Beyond this many, the replicas of a StatefulSet that have no claim yet are taken to be alike.
_MOST_DISTINCT_REPLICAS = 1000
_DAEMON_TOLERATIONS = {
    "not-ready": "NoExecute",
    "unreachable": "NoExecute",
    "disk-pressure": "NoSchedule",
    "memory-pressure": "NoSchedule",
    "pid-pressure": "NoSchedule",
    "unschedulable": "NoSchedule",
}
_DEVICE_CLASS_PREFIX = "deviceclass.resource.kubernetes.io/"


def requested_pod(workload: Workload) -> dict[str, Any]:
    """Return the pod that the controller would send to the API server."""
    template = workload.whole_template
    spec = {**template["spec"], **_fields_from_controller(workload, template["spec"])}
    spec.pop("ephemeralContainers", None)
    if workload.is_outline:
        spec["containers"] = [
            {**container, "image": container.get("image") or "unknown"} for container in spec["containers"]
        ]
    valid_name = re.sub(r"[^a-z0-9.]+", "-", workload.name.lower()).strip("-.") or "pod"
    metadata = {
        "generateName": f"{valid_name}-",
        "namespace": workload.namespace,
        "labels": {**_labels_from_controller(workload), **(dig(workload.template, "metadata", "labels") or {})},
        "annotations": dig(template, "metadata", "annotations"),
        "ownerReferences": [] if workload.kind == "Pod" else [_made_up_owner(workload, valid_name)],
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def requested_spec(workload: Workload) -> dict[str, Any]:
    """Return the part of the requested pod's spec that decides placement. It is a copy, which admission may change."""
    spec = copy.deepcopy(workload.template["spec"])
    return {"tolerations": [], **spec, **_fields_from_controller(workload, spec)}


def spec_with_default_requests(workload: Workload) -> dict[str, Any]:
    """Return the requested spec, in which a limit stands in for a missing request as it does in every stored pod."""
    spec = requested_spec(workload)
    default_requests_to_limits(spec)
    return spec


def pod_before_admission(workload: Workload) -> NewPod:
    """Return the workload's pod as its controller sees it, without what admission would add."""
    return NewPod({"metadata": {"name": workload.name}, "spec": requested_spec(workload)}, workload.is_daemon)


def new_pods(workload: Workload, admitted: Admitted, cluster: Cluster) -> list[Replicas]:
    """Return the workload's different pods, each with the number wanted of it.

    A workload that is scaled to zero still gets one pod. Raise RefusedError if a claim cannot be used.
    """
    return [
        Replicas(_new_pod(workload, ordinal, admitted, cluster), count)
        for ordinal, count in _counts_by_ordinal(workload, cluster).items()
    ]


def further_pod(workload: Workload, admitted: Admitted, cluster: Cluster) -> NewPod:
    """Return the pod that the workload would add if it were scaled up. Raise RefusedError as `new_pods` does."""
    return _new_pod(workload, workload.ordinals.stop, admitted, cluster)


def _new_pod(workload: Workload, ordinal: int, admitted: Admitted, cluster: Cluster) -> NewPod:
    name, labels = workload.name, admitted.labels
    claims = {}
    if workload.kind == "StatefulSet":
        name = f"{workload.name}-{ordinal}"
        labels = {**labels, _POD_NAME_LABEL: name, _POD_INDEX_LABEL: str(ordinal)}
        claims = _claims_from_templates(workload, ordinal)
    spec = _resolve_label_keys({**admitted.spec, "volumes": _volumes_with_claims(admitted.spec, claims)}, labels)
    metadata = {"name": name, "namespace": workload.namespace, "labels": labels}
    pod = NewPod({"metadata": metadata, "spec": spec}, workload.is_daemon)
    pod.unknowns += [*admitted.unknowns, *_unmodelled_fields(spec)]
    _find_device_classes(pod, cluster)
    templates = workload.spec.get("volumeClaimTemplates", ()) if claims else ()
    find_volumes(pod, cluster, {claims[template["metadata"]["name"]]: template for template in templates})
    return pod


def _made_up_owner(workload: Workload, name: str) -> dict[str, Any]:
    """Return an ownerReference of the kind that the real pod would have, since a webhook may look at it."""
    kind = INTERMEDIATE_KINDS.get(workload.kind, workload.kind)
    uid = str(uuid.UUID(int=0))
    return {"apiVersion": KINDS[kind].api_version, "kind": kind, "name": name, "uid": uid, "controller": True}


def _fields_from_controller(workload: Workload, spec: dict[str, Any]) -> dict[str, Any]:
    """Return the fields that the controller changes: a DaemonSet's tolerations, or a StatefulSet's volumes."""
    if workload.is_daemon:
        return {"tolerations": [*(spec.get("tolerations") or ()), *_daemon_tolerations(spec)]}
    claims = _claims_from_templates(workload, workload.ordinals.start)
    return {"volumes": _volumes_with_claims(spec, claims)} if claims else {}


def _daemon_tolerations(spec: dict[str, Any]) -> list[dict[str, str]]:
    effects = dict(_DAEMON_TOLERATIONS)
    if spec.get("hostNetwork"):
        effects["network-unavailable"] = "NoSchedule"
    return [
        {"key": f"node.kubernetes.io/{condition}", "operator": "Exists", "effect": effect}
        for condition, effect in effects.items()
    ]


def _labels_from_controller(workload: Workload) -> dict[str, str]:
    revision = hashlib.sha256(json.dumps(workload.template, default=str).encode()).hexdigest()[:12]
    labels = dict.fromkeys(_REVISION_LABELS.get(workload.kind, ()), revision)
    if workload.kind == "Job":
        labels["job-name"] = labels["batch.kubernetes.io/job-name"] = workload.name.rstrip("-")
    if workload.kind == "DeploymentConfig":
        labels["deploymentconfig"] = workload.name
    return labels


def _claims_from_templates(workload: Workload, ordinal: int) -> dict[str, str]:
    """Return the names of the claims that a StatefulSet makes for one pod, by the name of the volume."""
    volume_names = (template["metadata"]["name"] for template in workload.spec.get("volumeClaimTemplates", ()))
    return {volume_name: f"{volume_name}-{workload.name}-{ordinal}" for volume_name in volume_names}


def _volumes_with_claims(spec: dict[str, Any], claims: dict[str, str]) -> list[dict[str, Any]]:
    volumes = [volume for volume in spec.get("volumes") or () if volume.get("name") not in claims]
    return volumes + [{"name": name, "persistentVolumeClaim": {"claimName": claim}} for name, claim in claims.items()]


def _counts_by_ordinal(workload: Workload, cluster: Cluster) -> dict[int, int]:
    """Return how many replicas the pod of an ordinal stands for. Only a StatefulSet's replicas can differ.

    A replica that differs from the others stands for itself. The last entry stands for all the rest, if any.
    """
    wanted = max(workload.replicas, 1)
    if workload.kind != "StatefulSet":
        return {0: wanted}
    ordinals = range(workload.ordinals.start, workload.ordinals.start + wanted)
    distinct = _ordinals_with_claims(workload, cluster)
    if _has_rules_about_single_replicas(workload):
        distinct.update(ordinals[:_MOST_DISTINCT_REPLICAS])
    counts = {ordinal: 1 for ordinal in sorted(distinct) if ordinal in ordinals}
    if len(counts) < wanted:
        first_of_the_rest = next(ordinal for ordinal in ordinals if ordinal not in distinct)
        counts[first_of_the_rest] = wanted - len(counts)
    return counts


def _has_rules_about_single_replicas(workload: Workload) -> bool:
    rules_text = json.dumps([workload.template["spec"].get(field) for field in _FIELDS_THAT_SELECT_PODS])
    return _POD_NAME_LABEL in rules_text or _POD_INDEX_LABEL in rules_text


def _ordinals_with_claims(workload: Workload, cluster: Cluster) -> set[int]:
    """Return the ordinals for which one of the StatefulSet's claims exists already."""
    prefixes = {claim.rpartition("-")[0] for claim in _claims_from_templates(workload, 0).values()}
    if not prefixes:
        return set()
    ordinals = set()
    for claim in cluster.objects("PersistentVolumeClaim", workload.namespace) or ():
        prefix, _dash, number = claim.rpartition("-")
        if prefix in prefixes and number.isdecimal():
            ordinals.add(int(number))
    return ordinals


def _resolve_label_keys(spec: dict[str, Any], labels: dict[str, str]) -> dict[str, Any]:
    """Return the spec with `matchLabelKeys` and `mismatchLabelKeys` turned into expressions of their selectors."""
    spec = {**spec, **{field: copy.deepcopy(spec[field]) for field in _FIELDS_THAT_SELECT_PODS if field in spec}}
    for rule in (*spec.get("topologySpreadConstraints", ()), *pod_affinity_terms(spec)):
        if "labelSelector" not in rule:
            continue
        for expression in _label_key_expressions(rule, labels):
            expressions = rule["labelSelector"].setdefault("matchExpressions", [])
            # The API server may have added the expression already, in the dry run.
            if expression not in expressions:
                expressions.append(expression)
    return spec


def _label_key_expressions(rule: dict[str, Any], labels: dict[str, str]) -> list[dict[str, Any]]:
    return [
        {"key": key, "operator": operator, "values": [labels[key]]}
        for field, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn"))
        for key in rule.get(field, ())
        if key in labels
    ]


def _unmodelled_fields(spec: dict[str, Any]) -> list[Unknown]:
    unknowns = [Unknown(f"resource claim {claim['name']}") for claim in spec.get("resourceClaims", ())]
    unknowns += [Unknown(f"scheduling gate {gate['name']}") for gate in spec.get("schedulingGates", ())]
    if spec.get("schedulingGroup"):
        unknowns.append(Unknown("the other pods of its scheduling group"))
    if spec.get("schedulerName", "default-scheduler") != "default-scheduler" and not spec.get("nodeName"):
        unknowns.append(Unknown(f"another scheduler, {spec['schedulerName']}", may_help=True))
    return unknowns


def _find_device_classes(pod: NewPod, cluster: Cluster) -> None:
    """Note on the pod which of its extended resources a DeviceClass may serve."""
    for resource in filter(is_extended, pod.requests):
        if _may_be_served_by_device_class(resource, cluster):
            pod.device_resources.add(resource)
            pod.unknowns.append(Unknown(f"the devices that a DeviceClass may offer as {resource}"))


def _may_be_served_by_device_class(resource: str, cluster: Cluster) -> bool:
    classes = cluster.objects_if_readable("DeviceClass.resource.k8s.io")
    if any(dig(device_class, "spec", "extendedResourceName") == resource for device_class in (classes or {}).values()):
        return True
    # Before 1.36 the feature is off by default, and only a class that names its resource shows that it is on.
    if cluster.kubernetes_version < (1, 36):
        return False
    return classes is None or resource.removeprefix(_DEVICE_CLASS_PREFIX) in classes
