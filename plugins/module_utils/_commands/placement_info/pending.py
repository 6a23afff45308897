"""The subject `pending`: each workload with a pod that is Pending or was never created, and why."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._cluster.ownership import Ownership
from ..._cluster.views import View
from ..._errors import PodspecError, Warn
from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._objects.status import find_condition, is_terminating
from ..._predict.cluster import Cluster
from ..._predict.pools.growth import Pools
from ..._predict.predict import judge
from ..._redact import redacted_message, secrets_in
from ..._rollouts.events import events_of
from ..._rollouts.stuck import stuck_pods
from ..._rollouts.troubles import trouble_of
from ..._selection.namespaces import SearchedNamespaces
from ..._wording import abridged, sentences
from .answer import Answer, Subject, by_workload
from .batches import Batch, answer_of, batches_of, controller_of, plain_answer, predicted, subject_of
from .reading import ClusterReading
from .request import Request

_KINDS = ("Deployment", "StatefulSet", "DaemonSet", "Job", "ReplicaSet", "ReplicationController")
_MENDS = {
    "cannot be pulled": "check the image's name and tag, and the pod's imagePullSecrets",
    "CreateContainerConfigError": "create the ConfigMap, Secret or key that its env names",
    "unbound immediate PersistentVolumeClaims": "see why the claim has no volume, with kubectl describe pvc",
    "scheduling gates": "have whatever set the gate remove it",
}


def is_pending(pod: Manifest) -> bool:
    phase = (pod.get("status") or {}).get("phase")
    return (phase == "Pending" or not pod["spec"].get("nodeName")) and not is_terminating(pod)


def pending_answers(request: Request, reading: ClusterReading, scope: SearchedNamespaces, warn: Warn) -> list[Answer]:
    scope.check(f"{request.wanted.prefix}namespace")
    pods, namespaces = _pending_pods(reading, scope, request.wanted.prefix, warn)
    cluster, ownership = Cluster(reading.reader, scenario=reading.scenario), Ownership(reading.reader)
    pools = Pools(cluster, request.node_pools)
    batches = [
        batch
        for is_bound in (False, True)
        for batch in batches_of((pod for pod in pods if bool(pod["spec"].get("nodeName")) == is_bound), reading.reader)
        if request.name in (None, batch.subject.name, *batch.fields["pods"])
    ]
    answers = [_of_batch(batch, reading, cluster, pools) for batch in batches]
    short = [
        each for each in _short_of_pods(reading, namespaces, warn) if request.name in (None, subject_of(each).name)
    ]
    waiting = {batch.subject for batch in batches}
    answers += _not_created(short, waiting, request, reading, warn)
    if unread := cluster.unread_warning():
        warn(unread)
    stuck = {batch.subject: batch.controller for batch in batches if batch.subject.kind == "StatefulSet"}
    stuck.update({subject_of(each): each for each in short if each["kind"] == "StatefulSet"})
    return [each.having(_stuck(stuck.get(each.subject), ownership)) for each in by_workload(answers)]


def _pending_pods(
    reading: ClusterReading, scope: SearchedNamespaces, prefix: str, warn: Warn
) -> tuple[list[Manifest], list[str | None]]:
    """Also the namespaces that were searched, where None is all."""
    if (everywhere := reading.whole_pods) is not None:
        return [pod for pod in everywhere if scope.covers(pod["metadata"]["namespace"])], [*scope.named] or [None]
    lists = {
        name: reading.reader.list_objects("Pod", name, View(lambda pod: pod if is_pending(pod) else None))
        for name in scope.namespaces
    }
    searched: list[Any] = [name for name, listed in lists.items() if listed is not None]
    if not searched:
        raise PodspecError(
            f"this account may list pods neither across the cluster nor in {abridged(lists)}; "
            f"set {prefix}namespace to a namespace in which it may"
        )
    if len(searched) < len(lists) or not scope.named:
        warn(f"Only namespace {abridged(searched)} was searched: this account may not list pods elsewhere.")
    return [pod for name in searched for pod in lists[name] or () if pod], searched


def _of_batch(batch: Batch, reading: ClusterReading, cluster: Cluster, pools: Pools) -> Answer:
    if nodes := sorted({pod["spec"].get("nodeName") or "" for pod in batch.pods} - {""}):
        return _on_a_node(batch, nodes, reading)
    admitted = batch.as_admitted()
    answer = answer_of(
        batch, predicted(batch.as_workload(admitted.labels, admitted.spec), lambda: admitted, cluster, pools)
    )
    if answer.row["verdict"] == "unschedulable":
        return answer
    # Where the rules see no obstacle, the scheduler's own words are the best that there is.
    said = find_condition(batch.pods[0], "PodScheduled", "False") or {}
    if words := said.get("message") or said.get("reason"):
        is_stale = answer.row["verdict"] == "fits" and not answer.findings
        message = sentences(
            f"The scheduler says: {words}",
            "It would fit now, so wait for the next try" if is_stale else "",
            _mend(words),
        )
    else:
        scheduler = admitted.spec.get("schedulerName", "default-scheduler")
        message = f"No scheduler has tried it yet. To fix: if that lasts, check that {scheduler} runs."
    return answer.having([FindingKind(Code.PENDING, Stops.NEVER).finding(message)])


def _on_a_node(batch: Batch, nodes: list[str], reading: ClusterReading) -> Answer:
    """It is placed, and waits for its kubelet."""
    pod = batch.pods[0]
    node, text = pod["spec"]["nodeName"], trouble_of(pod).text
    if reading.nodes and node not in reading.nodes:
        message = f"It is bound to the node {node}, and there is none of that name. To fix: correct its nodeName."
        return plain_answer(batch, [], message).having(
            [FindingKind(Code.UNSCHEDULABLE, Stops.UNDER_FAIL).finding(message)]
        )
    events = (
        events_of(reading.reader, pod, "FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox")
        if "uid" in pod["metadata"]
        else []
    )
    cause = redacted_message(events[-1].get("message") or "", secrets_in(pod)) if events else ""
    mend = _mend(text) or "To fix: if that lasts, see kubectl describe pod, and check the node's kubelet"
    message = sentences(f"It has the node {node}, but has not started: {text}", cause, mend)
    return plain_answer(batch, nodes, message).having([FindingKind(Code.PENDING, Stops.NEVER).finding(message)])


def _mend(cause: str) -> str:
    return next((f"To fix: {mend}" for sign, mend in _MENDS.items() if sign in cause), "")


def _short_of_pods(reading: ClusterReading, namespaces: list[str | None], warn: Warn) -> list[Manifest]:
    lists = {
        (kind, namespace): reading.reader.list_objects(
            kind, namespace, View(lambda each: each if _lacks_pods(each) else None)
        )
        for kind in _KINDS
        for namespace in namespaces
    }
    if unread := dict.fromkeys(f"{kind}s" for (kind, _namespace), listed in lists.items() if listed is None):
        warn(f"Pods that were never created may have been missed: {', '.join(unread)} {reading.reader.why_unread}.")
    return [each for listed in lists.values() for each in listed or () if each]


def _lacks_pods(workload: Manifest) -> bool:
    kind, spec, status = workload["kind"], workload["spec"], workload.get("status") or {}
    if kind == "StatefulSet":
        return bool(status.get("replicas", 0) < spec.get("replicas", 1))
    if kind == "DaemonSet":
        return bool(
            status.get("currentNumberScheduled", 0) < status.get("desiredNumberScheduled", 0)
        ) or not status.get("observedGeneration")
    if kind == "Job":
        is_over = spec.get("suspend") or any(find_condition(workload, name, "True") for name in ("Complete", "Failed"))
        left = (spec.get("completions") or spec.get("parallelism", 1)) - status.get("succeeded", 0)
        return not is_over and status.get("active", 0) < min(spec.get("parallelism", 1), left)
    # A Deployment repeats what its ReplicaSet says.
    owner = controller_of(workload)
    return bool(find_condition(workload, "ReplicaFailure", "True")) and not (owner and owner.kind == "Deployment")


def _not_created(
    short: list[Manifest], waiting: set[Subject], request: Request, reading: ClusterReading, warn: Warn
) -> Iterator[Answer]:
    """A workload may also lack pods because it waits for one, or has only just been made."""
    for workload, judged in zip(
        short,
        judge(short, reading.reader, warn, node_pools=request.node_pools, scenario=reading.scenario) if short else (),
    ):
        prediction, subject = judged.prediction, subject_of(workload)
        owner = controller_of(workload)
        subject = owner if owner and subject.kind != "StatefulSet" else subject
        said = dig(find_condition(workload, "ReplicaFailure", "True"), "message")
        if (
            not said
            and subject not in waiting
            and (events := events_of(reading.reader, workload, "FailedCreate", "SuccessfulCreate"))
        ):
            said = events[-1].get("message") if events[-1]["reason"] == "FailedCreate" else None
        foreseen = prediction.refusal or (
            prediction.shortfall if prediction.replicas_within_quotas < prediction.replicas else ""
        )
        if not (said or foreseen):
            continue
        quoted = f"Its controller says: {redacted_message(said or '', secrets_in(workload))}"
        fix = "To fix: raise the quota, or ask for less" if "exceeded quota" in quoted else ""
        cause = foreseen or sentences(quoted, fix)
        answer = Answer.of(judged._replace(findings=[]), **subject._asdict(), pods=[])
        yield answer.having(
            [
                FindingKind(Code.NOT_CREATED, Stops.UNDER_STRICT).finding(
                    sentences("Not all of its pods have been created", cause[0].upper() + cause[1:])
                )
            ]
        )


def _stuck(workload: Manifest | None, ownership: Ownership) -> Iterator[Finding]:
    for pod in stuck_pods(workload, ownership) if workload else ():
        yield FindingKind(Code.STUCK_REVISION, Stops.UNDER_STRICT).finding(
            f"Pod {pod.name} is not ready and has an outdated revision, and Kubernetes never replaces such a pod. "
            f"To fix: kubectl delete pod -n {pod.namespace} {pod.name}",
        )
