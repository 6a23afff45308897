"""The pods could land on nodes of an operating system that they do not run on. The scheduler does not look at that."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.kinds import dig
from ..._objects.status import is_serving
from ..._schema.selectors import as_requirements
from ..._wording import abridged
from ..amounts import all_containers
from ..model import OS, node_selector_terms
from ..prediction import Prediction
from ..updates.simulation import running_pods
from .move import Move

WRONG_OS = FindingKind(Code.WRONG_OS, Stops.UNDER_FAIL)

_USUAL_OS = "linux"
_SIGNS_OF_WINDOWS = re.compile(r"windows|nanoserver|servercore|ltsc20", re.IGNORECASE)


def wrong_os(move: Move) -> Iterator[Finding]:
    """Yield a finding if a node or a pool that can take the pods has another operating system than they need."""
    prediction = move.prediction
    if not prediction.replica_groups:
        return
    stated = dig(prediction.first_pod.spec, "os", "name")
    places = _places_by_os(prediction)
    # Nearly every cluster has only Linux, and is spared a look at the workload's pods.
    if not stated and places.keys() | prediction.cluster.operating_systems <= {_USUAL_OS}:
        return
    own, evidence = ({stated}, "as spec.os.name says") if stated else _own_systems(prediction)
    foreign = sorted(places.keys() - own)
    if not foreign:
        return
    right = min(own)
    fix = f"add {OS}={right} to the node selector" if right in places else f"choose nodes that run {right}"
    if not stated:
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
        return set(map(str, in_use)), "as they do today"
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
    return {"windows" if is_for_windows else _USUAL_OS}, "for all that the manifest shows"
