"""Where pods run, and how full each pool is and would be."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...._predict.model import Pod, index_by_owner
from ...._predict.pool_labels import pool_of
from ..answer import Answer
from ..reading import ClusterReading

RESOURCES = ("cpu", "memory", "pods")


class Load(NamedTuple):
    nodes: list[str]
    staying: list[str]
    # The share of each resource that pods request. It is missing where that cannot be told.
    now: dict[str, float]
    after: dict[str, float]


class RunningPods:
    def __init__(self, reading: ClusterReading) -> None:
        pods = defaultdict(list)
        for pod in reading.pods or ():
            pods[pod.namespace].append(pod)
        self._owned = {namespace: index_by_owner(own) for namespace, own in pods.items()}

    def nodes_of(self, answer: Answer) -> list[str]:
        """One for each pod of the workload that has a node, whether it was judged or not."""
        kind, namespace, name = answer.subject
        pods = [*answer.leaving, *self._owned.get(namespace, {}).get((kind, name), ())]
        return list({pod.name: pod.node_name for pod in pods if pod.node_name}.values())


def loads(answers: Sequence[Answer], reading: ClusterReading) -> dict[str, Load]:
    members = defaultdict(list)
    for name, node in reading.nodes.items():
        members[pool_of(node.labels) or "no pool"].append(name)
    pods = {(pod.namespace, pod.name): pod for pod in reading.pods or ()}
    leaving = {(pod.namespace, pod.name) for each in answers for pod in each.leaving}
    now = _by_node(pods.values())
    after = _by_node(
        [*(pod for key, pod in pods.items() if key not in leaving), *(pod for each in answers for pod in each.arriving)]
    )

    def shares(requested: dict[str, Counter[str]], names: list[str]) -> dict[str, float]:
        sizes = {key: sum(reading.nodes[name].allocatable.get(key, 0) for name in names) for key in RESOURCES}
        known = (key for key in RESOURCES if sizes[key] and reading.pods is not None)
        return {key: sum(requested[name][key] for name in names) / sizes[key] for key in known}

    staying = {
        pool: [name for name in names if name not in reading.scenario.removed_nodes] for pool, names in members.items()
    }
    return {
        pool: Load(names, staying[pool], shares(now, names), shares(after, staying[pool]))
        for pool, names in sorted(members.items())
    }


def _by_node(pods: Iterable[Pod]) -> dict[str, Counter[str]]:
    requested: dict[str, Counter[str]] = defaultdict(Counter)
    for pod in pods:
        requested[pod.node_name].update(pod.requests)
    return requested
