"""A cluster's state: read when first needed, indexed, and open to trying pods on it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from operator import attrgetter
from typing import Any

from .._cluster.reader import ClusterReader
from .._cluster.views import View
from .._objects.kinds import dig
from .model import ByOwner, NewPod, Node, Pod, Taint, Unknown, index_by_owner
from .scenario import AS_IT_IS, NODE_MODELS, Scenario

_Label = tuple[str, str]


class Cluster:
    def __init__(
        self,
        reader: ClusterReader,
        planned: Iterable[dict[str, Any]] = (),
        will_write: bool = False,
        scenario: Scenario = AS_IT_IS,
    ) -> None:
        """`planned` objects, such as a claim beside its Deployment, stand in where the cluster lacks them.

        If the run `will_write` them, they also replace the stored ones whose change matters to a new pod.
        """
        self.reader = reader
        self._scenario = scenario
        self._planned: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for manifest in planned:
            self._planned[manifest["kind"]].append(manifest)
        self._replaced = ("ResourceQuota", *(("LimitRange", "Namespace", "RuntimeClass") if will_write else ()))
        self._objects: dict[tuple[str, str | None], dict[str, Any] | None] = {}
        self._by_namespace: dict[str, set[Pod]] = defaultdict(set)
        self._by_label: dict[str, dict[str, set[Pod]]] = {}
        self._by_shunned_label: dict[_Label | None, set[Pod]] = defaultdict(set)
        self.unread: list[str] = []
        # The pods that have no node yet. They hold nothing, but take what room they can get.
        self.waiting: list[NewPod] = []
        # What the rules about nodes alone say, by the settings that they look at.
        self.node_verdicts: dict[str, Any] = {}
        self._has_pods: bool | None = None
        self._by_owner: dict[tuple[str, str], ByOwner] = {}

    @cached_property
    def nodes(self) -> dict[str, Node]:
        staying = (
            node for node in self._read("Node", NODE_MODELS) or () if node.name not in self._scenario.removed_nodes
        )
        return {node.name: node.without_pods() for node in sorted(staying, key=attrgetter("name"))}

    def read_pods(self) -> bool:
        """Puts the cluster's pods on their nodes, once. False if they cannot be read."""
        if self._has_pods is None:
            found = self._read("Pod", self._scenario.pod_view)
            self._has_pods = found is not None
            # Snapshots that were joined may hold a pod twice.
            for pod in {(each.namespace, each.name): each for each in found or ()}.values():
                if pod.node_name in self.nodes:
                    self.add(pod)
                elif isinstance(pod, NewPod) and not pod.terminating:
                    self.waiting.append(pod)
        return self._has_pods

    def placed_pods(self, namespace: str) -> ByOwner:
        """As they were read, whatever has been tried since."""
        return self._indexed("placed", namespace, lambda: self.select({}, [namespace]))

    def waiting_pods(self, namespace: str) -> ByOwner:
        return self._indexed("waiting", namespace, lambda: (pod for pod in self.waiting if pod.namespace == namespace))

    def listed_pods(self, namespace: str) -> ByOwner:
        """With a node or without. It takes a list of the namespace, which needs fewer rights than `read_pods`."""
        return self._indexed("listed", namespace, lambda: map(Pod, (self.objects("Pod", namespace) or {}).values()))

    def _indexed(self, name: str, namespace: str, pods: Callable[[], Iterable[Pod]]) -> ByOwner:
        if (name, namespace) not in self._by_owner:
            self._by_owner[name, namespace] = index_by_owner(pods())
        return self._by_owner[name, namespace]

    @cached_property
    def taints(self) -> set[Taint]:
        return {each for node in self.nodes.values() for each in (*node.taints, *node.soft_taints)}

    @cached_property
    def release(self) -> tuple[int, int]:
        """The server's major and minor version. Where it is not known, the one that the rules were written from."""
        match = re.match(r"v?([0-9]+)\.([0-9]+)", self.reader.version)
        return (int(match[1]), int(match[2])) if match else (1, 34)

    def objects(self, kind: str, namespace: str | None = None) -> dict[str, Any] | None:
        """A kind's objects by name, or None if they cannot be read. The user is then told so."""
        found = self.objects_if_readable(kind, namespace)
        if found is None and kind not in self.unread:
            self.unread.append(kind)
        return found

    def objects_if_readable(self, kind: str, namespace: str | None = None) -> dict[str, Any] | None:
        if (kind, namespace) not in self._objects:
            found = self.reader.list_objects(kind, namespace)
            objects = self._objects[kind, namespace] = (
                None if found is None else {item["metadata"]["name"]: item for item in found}
            )
            for name, item in self.planned(kind, namespace).items():
                if objects is not None and (name not in objects or kind in self._replaced):
                    # What a quota has used so far stays true when its limits change.
                    objects[name] = {**item, "status": {"used": dig(objects, name, "status", "used")}}
        return self._objects[kind, namespace]

    def planned(self, kind: str, namespace: str | None = None) -> dict[str, Any]:
        items = (item for item in self._planned[kind] if namespace in (None, item["metadata"]["namespace"]))
        return {item["metadata"].get("name", ""): item for item in items}

    def unknown_kind(self, kind: str, may_help: bool = False) -> Unknown:
        return Unknown(f"{_plural(kind)}, which {self.reader.why_unread}", may_help, is_unread=True)

    def unread_warning(self) -> str:
        kinds = ", ".join(dict.fromkeys(map(_plural, self.unread)))
        return kinds and f"Placement was checked only in part: {kinds} {self.reader.why_unread}."

    def _read(self, kind: str, view: View) -> list[Any] | None:
        found = self.reader.list_objects(kind, None, view)
        if found is None and kind not in self.unread:
            self.unread.append(kind)
        return found

    def add(self, pod: Pod) -> None:
        node = self.nodes[pod.node_name]
        node.pods.add(pod)
        free = node.free
        for name, amount in pod.requests.items():
            free[name] = free.get(name, 0) - amount
        self._by_namespace[pod.namespace].add(pod)
        if self._by_label or pod.anti_affinity:
            for group in self._label_groups(pod):
                group.add(pod)

    def remove(self, pod: Pod) -> None:
        node = self.nodes[pod.node_name]
        node.pods.remove(pod)
        for name, amount in pod.requests.items():
            node.free[name] += amount
        self._by_namespace[pod.namespace].remove(pod)
        for group in self._label_groups(pod):
            group.discard(pod)

    @contextmanager
    def without(self, pods: Collection[Pod]) -> Iterator[None]:
        for pod in pods:
            self.remove(pod)
        yield
        for pod in pods:
            self.add(pod)

    @property
    def namespaces(self) -> Iterable[str]:
        """The namespaces that hold a pod, or did before it was removed."""
        return self._by_namespace.keys()

    def select(self, selector: Mapping[str, Any], namespaces: Iterable[str] | None) -> set[Pod]:
        """The pods that a LabelSelector selects in these namespaces, or in all."""
        wanted = [] if namespaces is None else [_union(self._by_namespace, namespaces)]
        unwanted: list[set[Pod]] = []
        for key, value in (selector.get("matchLabels") or {}).items():
            wanted.append(_union(self._label_index(key), [value]))
        for expression in selector.get("matchExpressions") or ():
            index, operator = self._label_index(expression["key"]), expression["operator"]
            values = (expression.get("values") or ()) if operator in ("In", "NotIn") else index
            (wanted if operator in ("In", "Exists") else unwanted).append(_union(index, values))
        smallest, *others = sorted(wanted or [_union(self._by_namespace, self._by_namespace)], key=len)
        selected = smallest.intersection(*others)
        for group in unwanted:
            selected = selected - group
        return selected

    def may_shun(self, labels: Mapping[str, str]) -> set[Pod]:
        """The pods whose anti-affinity could select these labels, and maybe a few more."""
        return _union(self._by_shunned_label, [None, *labels.items()])

    def _label_index(self, key: str) -> dict[str, set[Pod]]:
        if key not in self._by_label:
            index = self._by_label[key] = defaultdict(set)
            for pods in self._by_namespace.values():
                for pod in pods:
                    if key in pod.labels:
                        index[pod.labels[key]].add(pod)
        return self._by_label[key]

    def _label_groups(self, pod: Pod) -> Iterator[set[Pod]]:
        for key in self._by_label.keys() & pod.labels.keys():
            yield self._by_label[key][pod.labels[key]]
        for term in pod.anti_affinity:
            for label in _telling_labels(term.get("labelSelector") or {}):
                yield self._by_shunned_label[label]


def _telling_labels(selector: Mapping[str, Any]) -> list[_Label | None]:
    """Labels of which every selected pod has one, or [None] if the selector needs no particular label."""
    if selector.get("matchLabels"):
        return [next(iter(selector["matchLabels"].items()))]
    for expression in selector.get("matchExpressions") or ():
        if expression["operator"] == "In":
            return [(expression["key"], value) for value in expression.get("values") or ()]
    return [None]


def _union(index: Mapping[Any, set[Pod]], keys: Iterable[Any]) -> set[Pod]:
    """May be one of the index's own sets: do not change it."""
    groups = [index[key] for key in keys if key in index]
    return groups[0] if len(groups) == 1 else set().union(*groups)


def _plural(kind: str) -> str:
    name = kind.partition(".")[0].lower()
    return name + ("es" if name.endswith("s") else "s")
