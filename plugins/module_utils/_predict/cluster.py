"""The scheduler's view of a cluster: its nodes and pods, indexed so that other pods can be tried on it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from operator import attrgetter
from typing import Any

from .._cluster.reader import ClusterReader
from .._cluster.views import View
from .._objects.kinds import dig
from .._schema.versions import minor_version
from .kinds import API_VERSIONS
from .model import OS, AssumedVolume, NewPod, Node, Pod, PodsByOwner, Taint, Unknown, index_by_owner
from .scenario import AS_IT_IS, NODE_MODELS, Scenario

_Label = tuple[str, str]
# A manifest of one of these kinds takes the place of the stored object, whether or not the run writes it.
_ALWAYS_REPLACED = (
    *("ResourceQuota", "PodDisruptionBudget"),
    *("HorizontalPodAutoscaler", "VerticalPodAutoscaler", "ScaledObject"),
)


class Cluster:
    """The nodes with their pods, to which a prediction adds pods and from which it removes them.

    Every object comes from the reader, when it is first needed. This class holds only indexes of those objects, and
    what the prediction has changed.
    """

    def __init__(
        self,
        reader: ClusterReader,
        planned: Iterable[dict[str, Any]] = (),
        will_write: bool = False,
        scenario: Scenario = AS_IT_IS,
        judged_namespaces: Collection[str] = (),
    ) -> None:
        """Take `planned` objects, such as a claim beside its Deployment, to exist where the cluster lacks them.

        If the run `will_write` them, they also replace the stored objects whose change matters to a new pod.
        """
        self.reader = reader
        self.unread_kinds: list[str] = []
        # These pods have no node yet. They hold nothing, but they take any room that becomes free.
        self.pending_pods: list[NewPod] = []
        # `scheduler.filter_by_node` keeps its answers here, by the pod settings that they follow from.
        self.node_diagnoses: dict[str, Any] = {}

        # Pods that a prediction has placed hold these volumes, for claims that are not bound yet.
        self.assumed_volumes: Counter[AssumedVolume] = Counter()

        self._scenario = scenario
        self.removed_nodes = scenario.removed_nodes
        self._judges_several_namespaces = len(judged_namespaces) > 1
        self._planned_by_kind: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for manifest in planned:
            self._planned_by_kind[manifest["kind"]].append(manifest)
        self._replaced_kinds = set(_ALWAYS_REPLACED)
        if will_write:
            self._replaced_kinds |= {"LimitRange", "Namespace", "RuntimeClass"}
        self._stored_by_name: dict[tuple[str, str], dict[str, dict[str, Any]]] = {}
        self._stored_and_planned: dict[tuple[str, str | None], dict[str, Any] | None] = {}

        self._are_pods_readable: bool | None = None
        self._pods_by_namespace: dict[str, set[Pod]] = defaultdict(set)
        self._pods_by_label: dict[str, dict[str, set[Pod]]] = {}
        self._pods_by_repelled_label: dict[_Label | None, set[Pod]] = defaultdict(set)
        self._bound_by_owner: dict[str, PodsByOwner] = {}
        self._pending_by_owner: dict[str, PodsByOwner] = {}
        self._listed_by_owner: dict[str, PodsByOwner] = {}

    @cached_property
    def nodes(self) -> dict[str, Node]:
        """The nodes by name and in that order, without those that the scenario removes."""
        all_nodes = self._list_across_cluster("Node", NODE_MODELS) or ()
        remaining = (node for node in all_nodes if node.name not in self._scenario.removed_nodes)
        return {node.name: node.without_pods() for node in sorted(remaining, key=attrgetter("name"))}

    @property
    def are_nodes_unread(self) -> bool:
        """Whether the nodes could not be read, as opposed to there being none."""
        return not self.nodes and "Node" in self.unread_kinds

    @cached_property
    def taints(self) -> set[Taint]:
        """Every taint that some node has."""
        return {taint for node in self.nodes.values() for taint in (*node.taints, *node.soft_taints)}

    @cached_property
    def operating_systems(self) -> set[str]:
        """The operating systems that the nodes' labels name."""
        return {node.labels[OS] for node in self.nodes.values() if OS in node.labels}

    @cached_property
    def kubernetes_version(self) -> tuple[int, int]:
        """The API server's major and minor version."""
        return minor_version(self.reader.version)

    def objects(self, kind: str, namespace: str | None = None) -> dict[str, Any] | None:
        """Return a kind's stored and planned objects by name.

        Return None if they cannot be read, and note the kind for `unread_warning`.
        """
        objects = self.objects_if_readable(kind, namespace)
        if objects is None:
            self._note_unread(kind)
        return objects

    def objects_if_readable(self, kind: str, namespace: str | None = None) -> dict[str, Any] | None:
        """Return the same as `objects`, for a kind that is not worth a warning when it cannot be read."""
        if (kind, namespace) not in self._stored_and_planned:
            self._stored_and_planned[kind, namespace] = self._merge_stored_and_planned(kind, namespace)
        return self._stored_and_planned[kind, namespace]

    def objects_beside(self, kind: str, namespace: str) -> dict[str, Any] | None:
        """Return the same as `objects_if_readable`, for a kind that any judged workload may need.

        One list across the cluster serves all the namespaces, if the account may make it.
        """
        if self._judges_several_namespaces:
            self._stored(kind, None)
        return self.objects_if_readable(kind, namespace)

    def stored_object(self, kind: str, namespace: str, name: str) -> dict[str, Any] | None:
        """Return an object as it is stored, even if a manifest takes its place."""
        if (kind, namespace) not in self._stored_by_name:
            stored = self._stored(kind, namespace) or ()
            self._stored_by_name[kind, namespace] = {manifest["metadata"]["name"]: manifest for manifest in stored}
        return self._stored_by_name[kind, namespace].get(name)

    def planned(self, kind: str, namespace: str | None = None) -> dict[str, Any]:
        """Return a kind's planned objects by name, in one namespace or in all."""
        return {
            manifest["metadata"].get("name", ""): manifest
            for manifest in self._planned_by_kind[kind.partition(".")[0]]
            if namespace in (None, manifest["metadata"]["namespace"])
        }

    def unknown_about(self, kind: str, may_help: bool = False) -> Unknown:
        """Return the unknown that stands for a kind whose objects could not be read."""
        return Unknown(f"{_plural(kind)}, which {self.reader.why_unread}", may_help, unread_kind=kind)

    def unread_warning(self) -> str:
        """Return a warning that names the kinds which could not be read, or empty text if all could."""
        return self.describe_unread(self.unread_kinds)

    def describe_unread(self, kinds: Collection[str]) -> str:
        """Return a sentence that says that these kinds could not be read, or empty text if there are none."""
        plurals = ", ".join(dict.fromkeys(map(_plural, kinds)))
        return f"Placement was checked only in part: {plurals} {self.reader.why_unread}." if kinds else ""

    def read_pods(self) -> bool:
        """Put the cluster's pods on their nodes, unless that is done. Return whether the pods could be read."""
        if self._are_pods_readable is None:
            pods = self._list_across_cluster("Pod", self._scenario.pod_view)
            self._are_pods_readable = pods is not None
            # Snapshots that were joined may hold a pod twice.
            distinct_pods = {(pod.namespace, pod.name): pod for pod in pods or ()}
            for pod in distinct_pods.values():
                if pod.node_name in self.nodes:
                    self.add(pod)
                elif isinstance(pod, NewPod) and not pod.terminating:
                    self.pending_pods.append(pod)
        return self._are_pods_readable

    def bound_pods_by_owner(self, namespace: str) -> PodsByOwner:
        """Return the namespace's pods that are on a node. Pods added or removed after the first call do not show."""
        if namespace not in self._bound_by_owner:
            self._bound_by_owner[namespace] = index_by_owner(self.pods_in(namespace))
        return self._bound_by_owner[namespace]

    def pending_pods_by_owner(self, namespace: str) -> PodsByOwner:
        """Return the namespace's pods that have no node."""
        if namespace not in self._pending_by_owner:
            pods = (pod for pod in self.pending_pods if pod.namespace == namespace)
            self._pending_by_owner[namespace] = index_by_owner(pods)
        return self._pending_by_owner[namespace]

    def listed_pods_by_owner(self, namespace: str) -> PodsByOwner:
        """Return the namespace's pods, with a node or without.

        They come from a list of that one namespace, which needs fewer rights than `read_pods`.
        """
        if namespace not in self._listed_by_owner:
            manifests = self.objects("Pod", namespace) or {}
            self._listed_by_owner[namespace] = index_by_owner(map(Pod, manifests.values()))
        return self._listed_by_owner[namespace]

    def add(self, pod: Pod) -> None:
        """Put a pod on the node that it names."""
        node = self.nodes[pod.node_name]
        node.pods.add(pod)
        free = node.free
        for resource, amount in pod.requests.items():
            free[resource] = free.get(resource, 0) - amount
        self._pods_by_namespace[pod.namespace].add(pod)
        if pod.assumed_volumes:
            self.assumed_volumes.update(pod.assumed_volumes)
        if self._pods_by_label or pod.anti_affinity:
            for group in self._label_groups_of(pod):
                group.add(pod)

    def remove(self, pod: Pod) -> None:
        """Take a pod off its node."""
        node = self.nodes[pod.node_name]
        node.pods.remove(pod)
        for resource, amount in pod.requests.items():
            node.free[resource] += amount
        self._pods_by_namespace[pod.namespace].remove(pod)
        if pod.assumed_volumes:
            self.assumed_volumes -= Counter(pod.assumed_volumes)
        for group in self._label_groups_of(pod):
            group.discard(pod)

    @contextmanager
    def without(self, pods: Collection[Pod]) -> Iterator[None]:
        """Take the pods off their nodes for the length of a block."""
        for pod in pods:
            self.remove(pod)
        yield
        for pod in pods:
            self.add(pod)

    @property
    def namespaces(self) -> Iterable[str]:
        """The namespaces that have a pod on a node, or had one before it was removed."""
        return self._pods_by_namespace.keys()

    def pods_in(self, namespace: str) -> set[Pod]:
        """Return the namespace's pods that are on a node now."""
        return self.select({}, [namespace])

    def select(self, selector: Mapping[str, Any], namespaces: Iterable[str] | None) -> set[Pod]:
        """Return the pods on nodes that a LabelSelector selects, in these namespaces or, with None, in all."""
        # A selected pod is in every one of the required groups, and in none of the excluded groups.
        required: list[set[Pod]] = []
        excluded: list[set[Pod]] = []
        if namespaces is not None:
            required.append(_union(self._pods_by_namespace, namespaces))
        for key, value in (selector.get("matchLabels") or {}).items():
            required.append(_union(self._pods_by_value_of(key), [value]))
        for expression in selector.get("matchExpressions") or ():
            pods_by_value, operator = self._pods_by_value_of(expression["key"]), expression["operator"]
            values = (expression.get("values") or ()) if operator in ("In", "NotIn") else pods_by_value.keys()
            groups = required if operator in ("In", "Exists") else excluded
            groups.append(_union(pods_by_value, values))
        if not required:
            required.append(_union(self._pods_by_namespace, self.namespaces))
        smallest, *others = sorted(required, key=len)
        selected = smallest.intersection(*others)
        for group in excluded:
            selected = selected - group
        return selected

    def pods_that_may_repel(self, labels: Mapping[str, str]) -> set[Pod]:
        """Return the pods whose anti-affinity selects a pod with these labels, and possibly a few more."""
        return _union(self._pods_by_repelled_label, [None, *labels.items()])

    def _list_across_cluster(self, kind: str, view: View) -> list[Any] | None:
        listed = self.reader.list_objects(kind, None, view)
        if listed is None:
            self._note_unread(kind)
        return listed

    def _note_unread(self, kind: str) -> None:
        if kind not in self.unread_kinds:
            self.unread_kinds.append(kind)

    def _stored(self, kind: str, namespace: str | None) -> list[Any] | None:
        if kind in API_VERSIONS:
            return self.reader.list_objects(kind.partition(".")[0], namespace, api_version=API_VERSIONS[kind])
        return self.reader.list_objects(kind, namespace)

    def _merge_stored_and_planned(self, kind: str, namespace: str | None) -> dict[str, Any] | None:
        stored = self._stored(kind, namespace)
        if stored is None:
            return None
        objects = {manifest["metadata"]["name"]: manifest for manifest in stored}
        for name, manifest in self.planned(kind, namespace).items():
            if name not in objects or manifest["kind"] in self._replaced_kinds:
                # What a quota has used so far, or what an autoscaler has measured, stays true when its spec changes.
                objects[name] = {**manifest, "status": dig(objects, name, "status") or {}}
        return objects

    def _pods_by_value_of(self, key: str) -> dict[str, set[Pod]]:
        """Return the index of the pods by their value of a label. Only labels that a selector names get an index."""
        if key not in self._pods_by_label:
            index = self._pods_by_label[key] = defaultdict(set)
            for pods in self._pods_by_namespace.values():
                for pod in pods:
                    if key in pod.labels:
                        index[pod.labels[key]].add(pod)
        return self._pods_by_label[key]

    def _label_groups_of(self, pod: Pod) -> Iterator[set[Pod]]:
        """Yield the sets, in the two indexes by label, in which the pod belongs."""
        for key in self._pods_by_label.keys() & pod.labels.keys():
            yield self._pods_by_label[key][pod.labels[key]]
        for term in pod.anti_affinity:
            for label in _index_labels(term.get("labelSelector") or {}):
                yield self._pods_by_repelled_label[label]


def _index_labels(selector: Mapping[str, Any]) -> list[_Label | None]:
    """Return labels of which every selected pod has one, or [None] if the selector needs no particular label."""
    if selector.get("matchLabels"):
        return [next(iter(selector["matchLabels"].items()))]
    for expression in selector.get("matchExpressions") or ():
        if expression["operator"] == "In":
            return [(expression["key"], value) for value in expression.get("values") or ()]
    return [None]


def _union(index: Mapping[Any, set[Pod]], keys: Iterable[Any]) -> set[Pod]:
    """Return the pods under any of the keys. The result may be one of the index's own sets, so do not change it."""
    groups = [index[key] for key in keys if key in index]
    return groups[0] if len(groups) == 1 else set().union(*groups)


def _plural(kind: str) -> str:
    name = kind.partition(".")[0].lower()
    return f"{name}es" if name.endswith("s") else f"{name}s"
