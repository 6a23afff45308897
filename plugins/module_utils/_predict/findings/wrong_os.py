"""The pods could land on nodes of an operating system that they do not run on. The scheduler does not look at that."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.kinds import dig
from ..._objects.status import is_serving
from ..._schema.selectors import as_requirements
from ..._wording import abridged
from ..amounts import all_containers
from ..cluster import Cluster
from ..model import OS, USUAL_OS, NewPod, Node, node_selector_terms
from ..prediction import Prediction
from ..scheduler import filter_by_node
from ..updates.simulation import running_pods
from .move import Move

WRONG_OS = FindingKind(Code.WRONG_OS, Stops.UNDER_FAIL)

_AS_STATED, _AS_TODAY = "as spec.os.name says", "as they do today"
_SIGNS_OF_WINDOWS = re.compile(r"windows|nanoserver|servercore|ltsc20", re.IGNORECASE)


def wrong_os(move: Move) -> Iterator[Finding]:
    """Yield a finding if a node or a pool that can take the pods has another operating system than they need."""
    prediction = move.prediction
    if not prediction.replica_groups:
        return
    stated = dig(prediction.first_pod.spec, "os", "name")
    places = _places_by_os(prediction)
    # Nearly every cluster has only Linux, and is spared a look at the workload's pods.
    if not stated and places.keys() | prediction.cluster.operating_systems <= {USUAL_OS}:
        return
    own, evidence = ({stated}, _AS_STATED) if stated else _own_systems(prediction)
    yield from _findings(places, own, evidence, is_stated=bool(stated))


def wrong_os_of_successor(successor: NewPod, hosts: Sequence[Node], cluster: Cluster) -> Iterator[Finding]:
    """Yield the finding for a drain. `hosts` are the nodes on which the pods that it evicts are ready."""
    stated = dig(successor.spec, "os", "name")
    own = {stated} if stated else {node.labels[OS] for node in hosts if OS in node.labels}
    if not own or cluster.operating_systems <= own:
        return
    places: dict[str, list[str]] = {}
    for node in filter_by_node(successor, cluster).feasible:
        if OS in node.labels:
            places.setdefault(node.labels[OS], []).append(node.name)
    yield from _findings(places, own, _AS_STATED if stated else _AS_TODAY, is_stated=bool(stated))


def _findings(places: dict[str, list[str]], own: set[str], evidence: str, is_stated: bool) -> Iterator[Finding]:
    foreign = sorted(places.keys() - own)
    if not foreign:
        return
    right = min(own)
    fix = f"add {OS}={right} to the node selector" if right in places else f"choose nodes that run {right}"
    if not is_stated:
        fix += f". If its images do run on {foreign[0]}, select only such nodes and set `os: {{name: {foreign[0]}}}`"
    yield WRONG_OS.finding(
        f"Its pods run on {' and '.join(sorted(own))}, {evidence}, and could land on {' and '.join(foreign)} "
        f"({abridged((place for system in foreign for place in places[system]), 3)}). To fix: {fix}."
    )


def _places_by_os(prediction: Prediction) -> dict[str, list[str]]:
    """Return the names of the nodes and the growing pools that can take a pod, by their operating system."""
    places: dict[str, list[str]] = {}
    pod, nodes = prediction.first_pod, prediction.cluster.nodes
    for name in sorted(prediction.nodes):
        if system := nodes[name].labels.get(OS):
            places.setdefault(system, []).append(name)
    for pool in prediction.growing_pools.values():
        for system in pool.label_values(OS):
            if pool.has_labels_for(pod, also=as_requirements({OS: system})):
                places.setdefault(system, []).append(f"pool {pool.name}")
    return places


def _own_systems(prediction: Prediction) -> tuple[set[str], str]:
    """Return the operating systems that a workload without `spec.os` runs on, and the words that say how one knows."""
    cluster, workload, spec = prediction.cluster, prediction.workload, prediction.first_pod.spec
    manifests = cluster.objects_if_readable("Pod", workload.namespace) or {}
    # A pod that is not ready may be on the wrong system right now.
    hosts = [pod.node_name for pod in running_pods(prediction) if is_serving(manifests.get(pod.name, {}))]
    if in_use := {cluster.nodes[name].labels.get(OS) for name in hosts if name in cluster.nodes} - {None}:
        return set(map(str, in_use)), _AS_TODAY
    requirements = as_requirements(spec.get("nodeSelector") or {})
    requirements += [entry for term in node_selector_terms(spec) for entry in term.get("matchExpressions", ())]
    selected = [entry for entry in requirements if entry["key"].endswith(OS) and entry["operator"] == "In"]
    if systems := {system for entry in selected for system in entry.get("values", ())}:
        return systems, "as they select"
    template = workload.whole_template["spec"]
    holders = [template, *all_containers(template)]
    signs = [*(holder.get("image") for holder in holders), *(entry["key"] for entry in requirements)]
    has_windows_options = any(dig(holder, "securityContext", "windowsOptions") for holder in holders)
    is_for_windows = has_windows_options or _SIGNS_OF_WINDOWS.search(str(signs))
    return {"windows" if is_for_windows else USUAL_OS}, "for all that the manifest shows"
