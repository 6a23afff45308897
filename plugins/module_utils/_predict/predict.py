"""The predictor's entry point, which judges manifests against a live or a saved cluster."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from .._cluster.reader import ClusterReader
from .._errors import PodspecError, Warn
from .._findings.finding import Code, Finding
from .._findings.placement import Disruption, NodeChanges, Placement, Verdict
from .._objects.kinds import KINDS, is_workload
from .._wording import abridged, nearest, sentences
from .admission.dry_run import Admission, Admitted
from .admission.quotas import Quotas
from .autoscalers import Autoscalers
from .candidate import POD_WARNING
from .cluster import Cluster
from .disruptions import disruptions_of
from .findings.move import Move
from .findings.not_judged import unread_kinds_of
from .findings.registry import findings_of
from .manifest import COMPANIONS, checked_placement_fields
from .model import Pod, RefusedError, Unknown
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
    """One workload's prediction, with its findings and the names of the pools that would have to grow."""

    prediction: Prediction
    findings: list[Finding]
    pools: list[str]
    # The update takes these pods down, and no new pod takes their place.
    lost_pods: Sequence[Pod] = ()
    disruptions: Sequence[Disruption] = ()

    @classmethod
    def of(cls, move: Move) -> Judged:
        """Return the judgement that follows from a move."""
        lost_pods = move.outcome.lost if move.outcome else ()
        return cls(move.prediction, findings_of(move), move.pools, lost_pods, move.own_disruptions)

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
            NodeChanges(**prediction.node_changes) if prediction.workload.is_daemon else None,
            maximum=prediction.maximum,
            disruptions=self.disruptions,
        )

    def _nodes_summary(self) -> str:
        prediction = self.prediction
        if prediction.verdict is Verdict.FITS:
            summary = describe_by_pool({name: prediction.cluster.nodes[name].labels for name in prediction.nodes})
            return f"{summary}; {prediction.maximum}" if prediction.maximum else summary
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
    writes: Sequence[Hashable] = (),
    is_in_batches: bool = False,
) -> list[Judged]:
    """Return a judgement for every workload. The other manifests count as existing where a workload refers to them.

    With `together`, the manifests are taken to be written in one run. Otherwise each workload is judged by itself.
    Without `dry_runs` the API server is not asked about the pods, and only the built-in admission is modelled.
    `writes` names, for each workload, the write that brings it about. By default each has a write of its own.
    """
    for manifest in manifests:
        check_kind(manifest)
    workloads = [Workload(manifest, namespace) for manifest in manifests if is_workload(manifest)]
    planned = [checked_placement_fields(manifest) for manifest in manifests if manifest["kind"] in COMPANIONS]
    for companion in planned:
        companion["metadata"].setdefault("namespace", namespace)
    namespaces = {workload.namespace for workload in workloads}
    cluster = Cluster(reader, planned, will_write=together, scenario=scenario, judged_namespaces=namespaces)
    admission = Admission(cluster, dry_runs)
    predictions = _predict(workloads, cluster, admission, Pools(cluster, node_pools, workloads), warn)
    moves = _simulate_moves(predictions, cluster, together=together and len(predictions) > 1)
    write_of = dict(zip(predictions, writes or predictions))
    run = _first_versions(predictions) if together and len(predictions) > 1 else []
    disruptions = disruptions_of({prediction: write_of[prediction] for prediction in run}, cluster)
    judged = [
        Judged.of(
            move._replace(deletes_stuck_pods=deletes_stuck_pods, disruptions=disruptions, is_in_batches=is_in_batches)
        )
        for move in moves
    ]
    if warning := _what_no_finding_says(judged, cluster, admission):
        warn(warning)
    return judged


def _what_no_finding_says(judgements: list[Judged], cluster: Cluster, admission: Admission) -> str:
    """Say what could not be read or tried, apart from what the `not_judged` findings say."""
    reported = [
        judged.prediction
        for judged in judgements
        if any(finding.code is Code.NOT_JUDGED for finding in judged.findings)
    ]
    reported_kinds = {kind for prediction in reported for kind in unread_kinds_of(prediction)}
    return sentences(
        cluster.describe_unread([kind for kind in cluster.unread_kinds if kind not in reported_kinds]),
        admission.unseen_warning(except_for=[prediction.why_not_tried for prediction in reported]),
    )


def _predict(
    workloads: list[Workload], cluster: Cluster, admission: Admission, pools: Pools, warn: Warn
) -> list[Prediction]:
    """Return the prediction for every workload, judged by itself: admission, then the scheduler, then the quotas."""
    requested_pods = [requested_pod(workload) for workload in workloads]
    admission.ask_about(requested_pods)
    namespaces = {workload.namespace for workload in workloads}
    quotas = {namespace: Quotas(cluster, namespace) for namespace in namespaces}
    predictions = [Prediction(workload, cluster, pools, quotas[workload.namespace]) for workload in workloads]
    autoscalers = Autoscalers(cluster)
    admitted_pods: dict[Prediction, Admitted] = {}
    for prediction, pod in zip(predictions, requested_pods):
        prediction.follow_autoscaler(autoscalers)
        try:
            admitted = admission.admit(pod, requested_spec(prediction.workload), prediction.workload.is_outline)
            prediction.schedule(admitted)
            admitted_pods[prediction] = admitted
        except RefusedError as refusal:
            prediction.refuse(refusal)
    _pass_on_warnings(admitted_pods, warn)
    _read_quotas_that_may_matter(admitted_pods, cluster)
    for prediction, admitted in admitted_pods.items():
        try:
            prediction.apply_quotas(admitted)
        except RefusedError as refusal:
            prediction.refuse(refusal)
    return predictions


def _pass_on_warnings(admitted_pods: dict[Prediction, Admitted], warn: Warn) -> None:
    """Give each of the API server's warnings once, with the workloads that it concerns."""
    workloads_by_warning = defaultdict(list)
    for prediction, admitted in admitted_pods.items():
        for warning in admitted.warnings:
            workloads_by_warning[warning].append(prediction.workload.label)
    for warning, names in workloads_by_warning.items():
        warn(f"{abridged(names, 3)}: {POD_WARNING}{warning}")


def _read_quotas_that_may_matter(admitted_pods: dict[Prediction, Admitted], cluster: Cluster) -> None:
    """Read the quotas, except in a namespace that gets a single pod which the API server has already accepted."""
    pod_counts: Counter[str] = Counter()
    for prediction in admitted_pods:
        pod_counts[prediction.workload.namespace] += (prediction.maximum or prediction).replicas
    for prediction, admitted in admitted_pods.items():
        if prediction.verdict is Verdict.UNSCHEDULABLE:
            continue
        namespace = prediction.workload.namespace
        is_dry_run_enough = (
            admitted.is_within_quotas and pod_counts[namespace] <= 1 and not cluster.planned("ResourceQuota", namespace)
        )
        # A Recreate Deployment stops its pods even if a quota then refuses its next ReplicaSet.
        if not is_dry_run_enough or prediction.workload.strategy == "Recreate" or prediction.new_claims:
            prediction.quotas.read(admitted.exceeded)


def _simulate_moves(predictions: list[Prediction], cluster: Cluster, together: bool) -> list[Move]:
    """Return every prediction with the outcome of its update and, with `together`, its room beside the others."""
    run = _first_versions(predictions) if together else []
    counts_together = place_together(run, cluster)
    for prediction, count in counts_together.items():
        if count and prediction.verdict is Verdict.UNSCHEDULABLE:
            text = "the other workloads that change with it, which let it fit"
            prediction.unknowns.append(Unknown(text, may_help=True))
    in_run = set(run)
    groups = [run, *([prediction] for prediction in predictions if prediction not in in_run)]
    outcomes = {}
    for group in groups:
        schedulable = [prediction for prediction in group if prediction.verdict is not Verdict.UNSCHEDULABLE]
        outcomes.update(simulate(schedulable))
    return [
        Move(prediction, outcomes.get(prediction), counts_together.get(prediction), predictions)
        for prediction in predictions
    ]


def _first_versions(predictions: list[Prediction]) -> list[Prediction]:
    """Return the predictions without later versions of the same workload, since two versions never run at once."""
    first_versions: dict[object, Prediction] = {}
    for prediction in predictions:
        # A workload with only a generateName is a new object every time.
        identity = str(prediction.workload) if prediction.workload.is_named else prediction
        first_versions.setdefault(identity, prediction)
    return list(first_versions.values())


def check_kind(manifest: dict[str, Any]) -> None:
    """Raise PodspecError for a missing kind or a misspelled workload kind, which would otherwise go unjudged."""
    kind = manifest.get("kind")
    if not isinstance(kind, str):
        raise PodspecError("a manifest has no kind; give whole manifests, not a pod spec or a layer")
    is_built_in = "." not in str(manifest.get("apiVersion")).rpartition("/")[0]
    if kind not in KINDS and is_built_in and (guess := nearest(kind, KINDS, cutoff=0.85)):
        raise PodspecError(f"{kind} is not a kind; did you mean {guess}?")
