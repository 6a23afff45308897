"""Pods that exist, in batches of like ones. Unlike in an update, the other pods of their workload stay."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ..._cluster.reader import ClusterReader
from ..._cluster.views import View
from ..._objects.kinds import PLACEMENT_FIELDS, dig
from ..._objects.reference import Manifest
from ..._predict.admission.dry_run import Admitted
from ..._predict.admission.quotas import Quotas
from ..._predict.cluster import Cluster
from ..._predict.findings.move import Move
from ..._predict.model import RefusedError
from ..._predict.pools.growth import Pools
from ..._predict.predict import Judged
from ..._predict.prediction import Prediction
from ..._predict.workload import Workload
from .answer import Answer, Subject

# The others are about a change of the template, and here there is none.
_OF_ROOM = ("unschedulable", "too_few", "not_together", "unknown")
_PLACING = (
    *PLACEMENT_FIELDS,
    *("resources", "overhead", "priority", "schedulerName", "schedulingGates", "resourceClaims", "hostNetwork"),
)
_CONTROLLERS = ("ReplicaSet", "StatefulSet", "Job", "ReplicationController")


class Batch(NamedTuple):
    subject: Subject
    pods: list[Manifest]
    controller: Manifest | None  # As it is stored, if that can be read.

    @property
    def fields(self) -> dict[str, Any]:
        return {**self.subject._asdict(), "pods": sorted(pod["metadata"]["name"] for pod in self.pods)}

    def as_workload(self, labels: dict[str, str], spec: dict[str, Any]) -> Workload:
        """One that wants these pods, and owns none that run."""
        name = self.pods[0]["metadata"]["name"] if self.pods else self.subject.name
        annotations = dig(self.controller, "spec", "template", "metadata", "annotations")
        template = {"metadata": {"labels": labels, "annotations": annotations}, "spec": spec}
        metadata = {"name": name, "namespace": self.subject.namespace}
        return Workload(
            {"kind": "ReplicaSet", "metadata": metadata, "spec": {"replicas": len(self.pods), "template": template}}
        )

    def as_admitted(self) -> Admitted:
        """Its pod as admission left it, but for the node."""
        pod = self.pods[0]
        spec = {key: value for key, value in pod["spec"].items() if key != "nodeName" and value is not None}
        return Admitted(pod["metadata"].get("labels") or {}, {"tolerations": [], **spec}, [])


def batches_of(pods: Iterable[Manifest], source: ClusterReader) -> list[Batch]:
    alike: dict[tuple[Subject, str], list[Manifest]] = defaultdict(list)
    for pod in pods:
        alike[controller_of(pod) or subject_of(pod), _likeness(pod["spec"])].append(pod)
    stored = _controllers({owner for owner, _key in alike}, source)
    return [
        Batch(_topmost(owner, stored.get(owner), group[0]), group, stored.get(owner))
        for (owner, _key), group in alike.items()
    ]


def subject_of(manifest: Manifest) -> Subject:
    return Subject(
        manifest.get("kind", "Pod"),
        *(manifest["metadata"].get(key) or "default" for key in ("namespace", "name")),
    )


def controller_of(manifest: Manifest) -> Subject | None:
    metadata = manifest["metadata"]
    for reference in metadata.get("ownerReferences") or ():
        if reference.get("controller"):
            return Subject(reference["kind"], metadata["namespace"], reference["name"])
    return None


def predicted(workload: Workload, admit: Callable[[], Admitted], cluster: Cluster, pools: Pools) -> Prediction:
    """Without the quotas, which count these pods already."""
    prediction = Prediction(workload, cluster, pools, Quotas(cluster, workload.namespace))
    try:
        prediction.schedule(admit())
    except RefusedError as refusal:
        prediction.refuse(refusal)
    return prediction


def answer_of(batch: Batch, prediction: Prediction, fit_together: int | None = None) -> Answer:
    judged = Judged.of(Move(prediction, None, fit_together, [prediction]))
    findings = [each for each in judged.findings if each.code in _OF_ROOM]
    return Answer.of(judged._replace(findings=findings), **batch.fields)


def plain_answer(batch: Batch, nodes: list[str], message: str) -> Answer:
    """Where no prediction is needed: all its pods have a place on these nodes, or there is no such node."""
    count = len(batch.pods)
    row = {"verdict": "fits" if nodes else "unschedulable", "nodes": nodes, "pools": [], "replicas": count}
    fit = {"replicas_fit": count if nodes else 0, "reasons": {}, "rollout_blocked": False}
    return Answer({**batch.fields, **row, **fit, "findings": [], "message": message})


def _likeness(spec: dict[str, Any]) -> str:
    containers = [(each.get("resources"), each.get("ports")) for each in spec["containers"]]
    claims = [each["persistentVolumeClaim"] for each in spec.get("volumes") or () if "persistentVolumeClaim" in each]
    return repr((list(map(spec.get, _PLACING)), containers, claims))


def _controllers(owners: set[Subject], source: ClusterReader) -> dict[Subject, Manifest]:
    """One list for each kind, or for each namespace where only that is allowed."""

    def keep(manifest: Manifest) -> Manifest | None:
        return manifest if subject_of(manifest) in owners else None

    found: list[Manifest | None] = []
    for kind in _CONTROLLERS:
        namespaces = sorted({each.namespace for each in owners if each.kind == kind})
        listed = source.list_objects(kind, None, View(keep)) if namespaces[1:] else None
        found += (
            listed
            if listed is not None
            else [each for name in namespaces for each in source.list_objects(kind, name, View(keep)) or ()]
        )
    return {subject_of(each): each for each in found if each}


def _topmost(owner: Subject, stored: Manifest | None, pod: Manifest) -> Subject:
    """The name that people know: the Deployment's, and not its ReplicaSet's."""
    if stored:
        return (owner.kind != "StatefulSet" and controller_of(stored)) or owner
    suffix = f"-{dig(pod, 'metadata', 'labels', 'pod-template-hash')}"
    if owner.kind == "ReplicaSet" and owner.name.endswith(suffix):
        return Subject("Deployment", owner.namespace, owner.name.removesuffix(suffix))
    return owner
