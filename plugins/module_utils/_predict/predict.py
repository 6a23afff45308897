"""Judges manifests against a source of cluster state."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._cluster.reader import ClusterReader
from .._errors import PodspecError, Warn
from .._findings.finding import Code, Finding
from .._findings.placement import NodeChanges, Placement, Verdict
from .._objects.kinds import KINDS, is_workload
from .._wording import abridged, nearest, sentences
from .admission.dry_run import Admission, Admitted
from .admission.quotas import Quotas
from .candidate import POD_WARNING
from .cluster import Cluster
from .findings.move import Move
from .findings.registry import findings_of
from .manifest import COMPANIONS, checked_placement_fields
from .model import RefusedError, Unknown
from .new_pods import requested_pod, requested_spec
from .pool_labels import describe_by_pool
from .pools.growth import Pools
from .pools.pool import Pool
from .prediction import Prediction
from .scenario import AS_IT_IS, Scenario
from .together import place_together
from .updates.simulation import simulate
from .workload import Workload

_ABOUT_THE_UPDATE = (Code.OUTAGE, Code.ROLLOUT_BLOCKED)


class Judged(NamedTuple):
    prediction: Prediction
    findings: list[Finding]
    pools: list[str]

    @classmethod
    def of(cls, move: Move) -> Judged:
        return cls(move.prediction, findings_of(move), move.pools)

    def placement(self) -> Placement:
        """Return the judgement as plain data."""
        prediction = self.prediction
        about_update = [finding.message for finding in self.findings if finding.code in _ABOUT_THE_UPDATE]
        return Placement(
            prediction.verdict,
            sorted(prediction.nodes),
            self._nodes_summary(),
            " ".join([prediction.message, *about_update]),
            self.findings,
            self.pools,
            prediction.replicas,
            prediction.replicas_fit,
            dict(prediction.reasons),
            NodeChanges(**prediction.moves) if prediction.workload.is_daemon else None,
        )

    def _nodes_summary(self) -> str:
        prediction = self.prediction
        if prediction.verdict is Verdict.FITS:
            return describe_by_pool({name: prediction.cluster.nodes[name].labels for name in prediction.nodes})
        return f"unknown: {', '.join(self.pools)} may grow" if self.pools else prediction.verdict.value


def judge(
    manifests: list[dict[str, Any]],
    reader: ClusterReader,
    warn: Warn,
    namespace: str = "default",
    node_pools: Sequence[Pool] = (),
    together: bool = False,
    dry_runs: bool = True,
    deletes_stuck_pods: bool = False,
    scenario: Scenario = AS_IT_IS,
) -> list[Judged]:
    """One result for each workload. Other manifests count as existing where a workload refers to them.

    With `together`, the manifests are taken to be written in one run. Else each workload is judged by itself.
    Without `dry_runs` the API server is not asked about the pods, and only the built-in admission is modelled.
    """
    for manifest in manifests:
        check_kind(manifest)
    workloads = [Workload(manifest, namespace) for manifest in manifests if is_workload(manifest)]
    planned = [checked_placement_fields(manifest) for manifest in manifests if manifest["kind"] in COMPANIONS]
    for companion in planned:
        companion["metadata"].setdefault("namespace", namespace)
    cluster = Cluster(reader, planned, will_write=together, scenario=scenario)
    admission = Admission(cluster, dry_runs)
    predictions = _predict(workloads, cluster, admission, Pools(cluster, node_pools), warn)
    moves = _moves(predictions, cluster, together and len(predictions) > 1)
    judged = [Judged.of(move._replace(deletes_stuck_pods=deletes_stuck_pods)) for move in moves]
    if unseen := sentences(cluster.unread_warning(), admission.unseen_warning()):
        warn(unseen)
    return judged


def _predict(
    workloads: list[Workload], cluster: Cluster, admission: Admission, pools: Pools, warn: Warn
) -> list[Prediction]:
    requested = [requested_pod(workload) for workload in workloads]
    admission.ask_about(requested)
    quotas = {namespace: Quotas(cluster, namespace) for namespace in {each.namespace for each in workloads}}
    predictions = [Prediction(workload, cluster, pools, quotas[workload.namespace]) for workload in workloads]
    admitted: dict[Prediction, Admitted] = {}
    for each, pod in zip(predictions, requested):
        try:
            stored = admission.admit(pod, requested_spec(each.workload), each.workload.is_outline)
            each.schedule(stored)
            admitted[each] = stored
        except RefusedError as refusal:
            each.refuse(refusal)
    _pass_on_warnings(admitted, warn)
    _read_quotas(admitted, cluster)
    for each, stored in admitted.items():
        try:
            each.apply_quotas(stored)
        except RefusedError as refusal:
            each.refuse(refusal)
    return predictions


def _pass_on_warnings(admitted: dict[Prediction, Admitted], warn: Warn) -> None:
    concerned = defaultdict(list)
    for each, stored in admitted.items():
        for warning in stored.warnings:
            concerned[warning].append(str(each.workload))
    for warning, names in concerned.items():
        warn(f"{abridged(names, 3)}: {POD_WARNING}{warning}")


def _read_quotas(admitted: dict[Prediction, Admitted], cluster: Cluster) -> None:
    """Where a namespace gets a single pod and the server has accepted it, no quota can matter."""
    pods: Counter[str] = Counter()
    for each in admitted:
        pods[each.workload.namespace] += each.replicas
    for each, stored in admitted.items():
        namespace = each.workload.namespace
        is_settled = (
            stored.is_within_quotas and pods[namespace] <= 1 and not cluster.planned("ResourceQuota", namespace)
        )
        # A Recreate Deployment stops its pods even if a quota then refuses its next ReplicaSet.
        if each.verdict is not Verdict.UNSCHEDULABLE and (not is_settled or each.workload.strategy == "Recreate"):
            each.quotas.read(stored.exceeded)


def _moves(predictions: list[Prediction], cluster: Cluster, together: bool) -> list[Move]:
    run = _first_versions(predictions) if together else []
    counts = place_together(run, cluster) if run else {}
    for each, count in counts.items():
        if count and each.verdict is Verdict.UNSCHEDULABLE:
            each.unknowns.append(Unknown("the other workloads that change with it, which let it fit", may_help=True))
    in_run, outcomes = set(run), {}
    for group in (run, *([each] for each in predictions if each not in in_run)):
        outcomes.update(simulate([each for each in group if each.verdict is not Verdict.UNSCHEDULABLE]))
    return [Move(each, outcomes.get(each), counts.get(each), predictions) for each in predictions]


def _first_versions(predictions: list[Prediction]) -> list[Prediction]:
    """Two versions of one workload never run at once, so a later one is judged by itself."""
    first: dict[object, Prediction] = {}
    for each in predictions:
        first.setdefault(str(each.workload) if each.workload.is_named else each, each)
    return list(first.values())


def check_kind(manifest: dict[str, Any]) -> None:
    """A manifest that was meant to be judged must not be passed over in silence."""
    kind = manifest.get("kind")
    if not isinstance(kind, str):
        raise PodspecError("a manifest has no kind; give whole manifests, not a pod spec or a layer")
    is_built_in = "." not in str(manifest.get("apiVersion")).rpartition("/")[0]
    if kind not in KINDS and is_built_in and (guess := nearest(kind, KINDS, cutoff=0.85)):
        raise PodspecError(f"{kind} is not a kind; did you mean {guess}?")
