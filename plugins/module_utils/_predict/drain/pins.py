"""Finds the workloads that are pinned: their own rules or their volumes allow none of the nodes that stay."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from ..._cluster.ownership import owner_name
from ..._cluster.views import View
from ..._deployers.registry import deployer_of
from ..._errors import Warn
from ..._objects.kinds import KINDS, dig, pod_template
from ..._objects.reference import Manifest, ObjectRef
from ..._schema.selectors import as_requirements, requirement_matches
from ..._wording import abridged, sentences
from ..cluster import Cluster
from ..model import NewPod, Node, Taint, node_selector_terms
from ..new_pods import pod_before_admission
from ..pod_groups import PodGroup, own_ref
from ..rules.node_affinity import NodeAffinity
from ..rules.taint_toleration import TaintToleration, fix_for_taints
from ..rules.volume_binding import VolumeBinding
from ..scheduler import filter_by_node
from ..workload import Workload

# These kinds make pods again later, even if they have none now.
LASTING_KINDS = ("Deployment", "StatefulSet", "CronJob")
_PINNING_FIELDS = ("nodeName", "nodeSelector", "affinity")


def is_pinned(pod: NewPod, cluster: Cluster) -> bool:
    """Return whether no node of the cluster would take the pod, however much room it had."""
    allowed_nodes = filter_by_node(pod, cluster).feasible
    volumes = VolumeBinding(pod, cluster)
    if volumes.applies:
        return all(volumes.reasons(node) for node in allowed_nodes)
    return not allowed_nodes


def way_to_unpin(group: PodGroup, pod: NewPod, cluster: Cluster) -> str:
    """Return the `unpin` that opens another node to a pinned pod, and who holds the pin, or else empty text."""
    template_spec = pod_template(group.controller)["spec"] if group.controller else pod.spec
    open_nodes = [node for node in cluster.nodes.values() if not node.cordoned]
    taints, volumes = TaintToleration(pod, cluster), VolumeBinding(pod, cluster)
    own_keys = _label_keys(template_spec)
    choices = {
        (taints.untolerated(node), tuple(keys))
        for node in open_nodes
        if not (volumes.applies and volumes.reasons(node))
        for keys in _unmet_keys(pod.spec, node)
        if keys and own_keys.issuperset(keys)
    }
    if not choices or pod.node_name:
        return ""
    untolerated, keys = min(
        choices, key=lambda choice: (_is_reserved(choice[0]), len(choice[0]), len(choice[1]), choice)
    )
    toleration = f", and {fix_for_taints(untolerated)}" if untolerated else ""
    way = f"It is pinned by {abridged(keys)}. To free it, apply `unpin: [{', '.join(keys)}]`{toleration}"
    return sentences(way, _holder_of_pin(group, cluster))


def _label_keys(spec: Manifest) -> set[str]:
    expressions = [expression for term in node_selector_terms(spec) for expression in term.get("matchExpressions", ())]
    return {*(spec.get("nodeSelector") or ()), *(expression["key"] for expression in expressions)}


def _unmet_keys(spec: Manifest, node: Node) -> Iterator[list[str]]:
    """Yield, for each term of the node affinity that labels alone decide, the keys that keep the pod off the node."""
    for term in node_selector_terms(spec) or [{}]:
        if not term.get("matchFields"):
            requirements = [*as_requirements(spec.get("nodeSelector") or {}), *term.get("matchExpressions", ())]
            yield sorted({entry["key"] for entry in requirements if not requirement_matches(entry, node.labels)})


def _is_reserved(taints: Sequence[Taint]) -> bool:
    """Kubernetes' own taints mark control planes and sick nodes."""
    return any("kubernetes.io/" in taint.key for taint in taints)


def _holder_of_pin(group: PodGroup, cluster: Cluster) -> str:
    workload = None
    if group.workload.kind in KINDS:
        workload = dig(cluster.objects_if_readable(group.workload.kind, group.workload.namespace), group.workload.name)
    if workload and (owner := owner_name(workload)):
        return f"Its owner, {owner.kind} {owner.name}, holds the pin, so make the change there"
    deployer = deployer_of(workload, cluster.reader) if workload else None
    return f"Its deployer holds the pin: {deployer}. To make the change last, {deployer.fix}" if deployer else ""


def idle_pinned_workloads(
    cluster: Cluster, removed_nodes: Sequence[Node], evicted: Collection[ObjectRef], warn: Warn
) -> list[PodGroup]:
    """Return an empty group for each workload that has no pod on the removed nodes, but can run nowhere else."""

    def keep_if_it_may_be_pinned(workload: Manifest) -> Manifest | None:
        spec = pod_template(workload)["spec"]
        chooses_nodes = any(spec.get(field) for field in _PINNING_FIELDS)
        return workload if chooses_nodes and own_ref(workload) not in evicted else None

    groups, unread_kinds = [], []
    for kind in LASTING_KINDS:
        workloads = cluster.reader.list_objects(kind, None, View(keep_if_it_may_be_pinned))
        if workloads is None:
            unread_kinds.append(f"{kind}s")
        for workload in workloads or ():
            if needs_one_of(removed_nodes, workload, cluster):
                groups.append(PodGroup(own_ref(workload), [], workload))
    if unread_kinds:
        reason = f"{abridged(unread_kinds)} {cluster.reader.why_unread}"
        warn(f"Pinned workloads with no pod there may have been missed: {reason}.")
    return groups


def needs_one_of(removed_nodes: Sequence[Node], workload: Manifest, cluster: Cluster) -> bool:
    """Return whether a workload's template asks for one of the removed nodes, and allows none of those that stay."""
    pod = pod_before_admission(Workload(workload))
    if filter_by_node(pod, cluster).feasible:
        return False
    affinity = NodeAffinity(pod, cluster)
    return any(pod.node_name in ("", node.name) and affinity.matches(node) for node in removed_nodes)
