"""The pods that a workload's controller would create."""

from __future__ import annotations

import copy
import hashlib
import json
import re
import uuid
from typing import Any

from .._objects.kinds import INTERMEDIATE_KINDS, KINDS, dig
from .admission.dry_run import Admitted
from .amounts import is_extended
from .claims import find_volumes
from .cluster import Cluster
from .model import NewPod, Replicas, Unknown, pod_affinity_terms
from .workload import Workload

_JOB_LABELS = ("controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name")
# Labels that a controller adds. Their real values cannot be known, but no pod has them yet.
_REVISION_LABELS = {
    "Deployment": ("pod-template-hash",),
    "StatefulSet": ("controller-revision-hash",),
    "DaemonSet": ("controller-revision-hash", "pod-template-generation"),
    "DeploymentConfig": ("deployment",),
    "Job": _JOB_LABELS,
    "CronJob": _JOB_LABELS,
}
_POD_NAME, _POD_INDEX = "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index"
# Beyond this many, the replicas of a StatefulSet that have no claim yet are taken to be alike.
_MOST_TOLD_APART = 1000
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
    """What the controller would send to the API server."""
    template = workload.whole_template
    spec = {**template["spec"], **_added_fields(workload, template["spec"])}
    spec.pop("ephemeralContainers", None)
    if workload.is_outline:
        spec["containers"] = [{**each, "image": each.get("image") or "unknown"} for each in spec["containers"]]
    owner_kind = INTERMEDIATE_KINDS.get(workload.kind, workload.kind)
    name = re.sub(r"[^a-z0-9.]+", "-", workload.name.lower()).strip("-.") or "pod"
    owner = {
        "apiVersion": KINDS[owner_kind].api_version,
        "kind": owner_kind,
        "name": name,
        "uid": str(uuid.UUID(int=0)),
    }
    metadata = {
        "generateName": f"{name}-",
        "namespace": workload.namespace,
        "labels": {**_controller_labels(workload), **(dig(workload.template, "metadata", "labels") or {})},
        "annotations": dig(template, "metadata", "annotations"),
        "ownerReferences": [] if workload.kind == "Pod" else [{**owner, "controller": True}],
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def requested_spec(workload: Workload) -> dict[str, Any]:
    """The part of that pod's spec which decides placement. It is a copy, for admission to change."""
    spec = copy.deepcopy(workload.template["spec"])
    return {"tolerations": [], **spec, **_added_fields(workload, spec)}


def pod_before_admission(workload: Workload) -> NewPod:
    return NewPod({"metadata": {"name": workload.name}, "spec": requested_spec(workload)}, workload.is_daemon)


def new_pods(workload: Workload, admitted: Admitted, cluster: Cluster) -> list[Replicas]:
    """Each different pod with the number wanted of it: at least one in all. May raise RefusedError."""
    replicas = []
    for ordinal, count in _ordinals(workload, cluster).items():
        name, labels, claims = workload.name, admitted.labels, {}
        if workload.kind == "StatefulSet":
            name, claims = f"{workload.name}-{ordinal}", _template_claims(workload, ordinal)
            labels = {**labels, _POD_NAME: name, _POD_INDEX: str(ordinal)}
        spec = _with_label_keys({**admitted.spec, "volumes": _with_claims(admitted.spec, claims)}, labels)
        metadata = {"name": name, "namespace": workload.namespace, "labels": labels}
        pod = NewPod({"metadata": metadata, "spec": spec}, workload.is_daemon)
        pod.unknowns += [*admitted.unknowns, *_unmodelled(spec)]
        _find_device_classes(pod, cluster)
        find_volumes(pod, cluster, claims.values())
        replicas.append(Replicas(pod, count))
    return replicas


def _added_fields(workload: Workload, spec: dict[str, Any]) -> dict[str, Any]:
    if workload.is_daemon:
        effects = {**_DAEMON_TOLERATIONS, **({"network-unavailable": "NoSchedule"} if spec.get("hostNetwork") else {})}
        added = [
            {"key": f"node.kubernetes.io/{name}", "operator": "Exists", "effect": effect}
            for name, effect in effects.items()
        ]
        return {"tolerations": [*(spec.get("tolerations") or ()), *added]}
    claims = _template_claims(workload, workload.ordinals.start)
    return {"volumes": _with_claims(spec, claims)} if claims else {}


def _controller_labels(workload: Workload) -> dict[str, str]:
    revision = hashlib.sha256(json.dumps(workload.template, default=str).encode()).hexdigest()[:12]
    labels = dict.fromkeys(_REVISION_LABELS.get(workload.kind, ()), revision)
    if workload.kind == "Job":
        labels.update(dict.fromkeys(("job-name", "batch.kubernetes.io/job-name"), workload.name.rstrip("-")))
    if workload.kind == "DeploymentConfig":
        labels["deploymentconfig"] = workload.name
    return labels


def _template_claims(workload: Workload, ordinal: int) -> dict[str, str]:
    names = (template["metadata"]["name"] for template in workload.spec.get("volumeClaimTemplates", ()))
    return {name: f"{name}-{workload.name}-{ordinal}" for name in names}


def _with_claims(spec: dict[str, Any], claims: dict[str, str]) -> list[dict[str, Any]]:
    volumes = [volume for volume in spec.get("volumes") or () if volume.get("name") not in claims]
    return volumes + [{"name": name, "persistentVolumeClaim": {"claimName": claim}} for name, claim in claims.items()]


def _ordinals(workload: Workload, cluster: Cluster) -> dict[int, int]:
    """How many replicas are like that of each ordinal. They differ if they have claims, or rules on their labels."""
    wanted = max(workload.replicas, 1)
    if workload.kind != "StatefulSet":
        return {0: wanted}
    ordinals = range(workload.ordinals.start, workload.ordinals.start + wanted)
    rules = json.dumps([workload.template["spec"].get(key) for key in ("affinity", "topologySpreadConstraints")])
    distinct = set(ordinals[:_MOST_TOLD_APART]) if _POD_NAME in rules or _POD_INDEX in rules else set()
    if prefixes := {claim.rpartition("-")[0] for claim in _template_claims(workload, 0).values()}:
        claims = (claim.rpartition("-") for claim in cluster.objects("PersistentVolumeClaim", workload.namespace) or ())
        distinct.update(int(number) for prefix, _dash, number in claims if prefix in prefixes and number.isdecimal())
    counts = {ordinal: 1 for ordinal in sorted(distinct) if ordinal in ordinals}
    if len(counts) < wanted:
        counts[next(ordinal for ordinal in ordinals if ordinal not in distinct)] = wanted - len(counts)
    return counts


def _with_label_keys(spec: dict[str, Any], labels: dict[str, str]) -> dict[str, Any]:
    """The spec with `matchLabelKeys` and `mismatchLabelKeys` turned into parts of their selectors."""
    spec = {
        **spec,
        **{key: copy.deepcopy(spec[key]) for key in spec.keys() & {"affinity", "topologySpreadConstraints"}},
    }
    for rule in (*spec.get("topologySpreadConstraints", ()), *pod_affinity_terms(spec)):
        for field, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")):
            for key in rule.get(field, ()):
                if key in labels and "labelSelector" in rule:
                    expression = {"key": key, "operator": operator, "values": [labels[key]]}
                    if expression not in rule["labelSelector"].setdefault("matchExpressions", []):
                        rule["labelSelector"]["matchExpressions"].append(expression)
    return spec


def _unmodelled(spec: dict[str, Any]) -> list[Unknown]:
    unknowns = [Unknown(f"resource claim {claim['name']}") for claim in spec.get("resourceClaims", ())]
    unknowns += [Unknown(f"scheduling gate {gate['name']}") for gate in spec.get("schedulingGates", ())]
    if spec.get("schedulerName", "default-scheduler") != "default-scheduler" and not spec.get("nodeName"):
        unknowns.append(Unknown(f"another scheduler, {spec['schedulerName']}", may_help=True))
    return unknowns


def _find_device_classes(pod: NewPod, cluster: Cluster) -> None:
    for name in filter(is_extended, pod.requests):
        classes = cluster.objects_if_readable("DeviceClass.resource.k8s.io")
        # Before 1.36 a class can name its resource only where the feature is switched on.
        is_on = cluster.release >= (1, 36)
        named = any(dig(each, "spec", "extendedResourceName") == name for each in (classes or {}).values())
        if named or (is_on and (classes is None or name.removeprefix(_DEVICE_CLASS_PREFIX) in classes)):
            pod.device_resources.add(name)
            pod.unknowns.append(Unknown(f"the devices that a DeviceClass may offer as {name}"))
