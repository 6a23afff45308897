"""Tries a drain step by step: the nodes are only cordoned, and each pod stays until its turn has come.

The scheduler's choices and the order of events cannot be known, so the drain is tried with several fixed seeds.
"""

from __future__ import annotations

import copy
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from ..._objects.drain_marks import TEMPLATE_HASH
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._schema.selectors import selector_matches
from ..._schema.shapes import PREFERRED
from ..._wording import abridged, sentences
from ..advice import Adviser
from ..cluster import Cluster
from ..findings.not_together import NOT_TOGETHER
from ..findings.skewed_spread import SKEWED_SPREAD
from ..findings.unknown import UNKNOWN
from ..findings.unschedulable import UNSCHEDULABLE
from ..model import HOSTNAME, ZONE, NewPod, Node, Pod, hard_spread_constraints, pod_affinity_terms
from ..pools.growth import Pools
from ..rules.node_unschedulable import CORDON
from ..rules.pod_topology_spread import PodTopologySpread
from ..scheduler import Scheduler, emptiness
from .movers import Mover

_MOST_TRIES = 32
# One try costs about the pods times the nodes. A larger drain gets fewer tries, and past this size a coarser one.
_WORK_FOR_ALL_TRIES = 200_000
_MOST_CHANGES_OF_ORDER = 4
# The scheduler also scores only a share of a large cluster's nodes.
_NODES_SCORED, _NODES_SCORED_IN_COARSE_TRY = 32, 1
# Scores are in units of `emptiness`. A preference can outweigh all of it, and the other scores tip only a close call.
_NOISE, _NOISE_OF_PREFERENCES, _MOST_WEIGHT_OF_SIBLINGS = 0.1, 4, 2


class _Leaving(NamedTuple):
    """One old pod, with its successor."""

    mover: Mover
    old: Pod
    successor: NewPod
    # The other nodes have room for the successor once the drain is over. If not, that has been reported already.
    has_room_in_the_end: bool


class _Stuck(NamedTuple):
    """A successor that has found no node, with what the scheduler would say."""

    leaving: _Leaving
    fits_without_old_pod: bool
    explanation: str
    # A new node would be no help, since the spread is over domains that hold several nodes.
    is_held_by_zones: bool


def try_stepwise(
    movers: Sequence[Mover],
    batches: Sequence[Sequence[Node]],
    pods_there: Sequence[Manifest],
    cluster: Cluster,
    pools: Pools,
) -> None:
    """Rule out the surges that leave a successor no node, find an order that works, and add what still fails.

    The cluster lacks the drained nodes, before and afterwards. `pods_there` are all the pods on them.
    """
    old_pods = {(pod.namespace, pod.name): pod for pod in map(Pod, pods_there)}
    leaving = list(_leaving_pods(movers, old_pods))
    tries = min(_MOST_TRIES, _WORK_FOR_ALL_TRIES // (len(leaving) * len(cluster.nodes) or 1))
    batch_names = [{node.name for node in batch} for batch in batches]
    if not tries:
        batch_names = [set().union(*batch_names)]
    with _cordoned(list(chain.from_iterable(batches)), list(old_pods.values()), cluster):
        for mover in movers:
            mover.may_return = mover.ignores_cordon and _could_return(mover, set().union(*batch_names), cluster)
        attempts = _search(leaving, batch_names, cluster, tries)
    _add_findings(attempts, pools)


def _leaving_pods(movers: Sequence[Mover], old_pods: dict[tuple[str, str], Pod]) -> Iterator[_Leaving]:
    """Yield the pods that need a successor. Those that need none are gone at once, and leave `old_pods`."""
    for mover in movers:
        for successors in mover.groups:
            has_room = len(successors.placed) == successors.wanted
            for index, manifest in enumerate(successors.group.pods):
                key = manifest["metadata"]["namespace"], manifest["metadata"]["name"]
                if successors.pod and index < successors.wanted:
                    yield _Leaving(mover, old_pods[key], successors.pod, has_room)
                else:
                    del old_pods[key]


@contextmanager
def _cordoned(nodes: Sequence[Node], pods: Sequence[Pod], cluster: Cluster) -> Iterator[None]:
    """Add the nodes to the cluster, cordoned and with their pods, for the length of a block."""
    diagnoses, cluster.node_diagnoses = cluster.node_diagnoses, {}
    for node in map(Node.without_pods, nodes):
        node.cordoned, node.taints = True, (*node.taints, CORDON)
        cluster.nodes[node.name] = node
    for pod in pods:
        cluster.add(pod)
    yield
    for pod in pods:
        cluster.remove(pod)
    for node in nodes:
        del cluster.nodes[node.name]
    cluster.node_diagnoses = diagnoses


def _could_return(mover: Mover, drained_names: set[str], cluster: Cluster) -> bool:
    pods = filter(None, (successors.pod for successors in mover.groups))
    return any(node.name in drained_names for pod in pods for node in Scheduler(pod, cluster).candidates)


def _search(leaving: Sequence[_Leaving], batches: Sequence[set[str]], cluster: Cluster, tries: int) -> list[_Attempt]:
    """Change the movers' ways until no successor is stuck or no change helps, and return the last tries."""
    changes_of_order, swayed = 0, _swayed_successors(leaving)
    while True:
        attempts = [_Attempt(cluster, Random(seed), swayed, is_coarse=not tries) for seed in range(tries or 1)]
        stuck = [entry for attempt in attempts for entry in attempt.run(leaving, batches)]
        if in_own_way := [entry for entry in stuck if entry.fits_without_old_pod]:
            for entry in in_own_way:
                entry.leaving.mover.why_no_surge = "its rules about other pods leave no node while the old pod runs"
            continue
        stuck_movers = {entry.leaving.mover for entry in stuck if entry.leaving.has_room_in_the_end}
        if not stuck_movers or changes_of_order == _MOST_CHANGES_OF_ORDER:
            return attempts
        changes_of_order += 1
        for mover in stuck_movers:
            mover.precedence = changes_of_order


def _swayed_successors(leaving: Sequence[_Leaving]) -> set[NewPod]:
    """Return the successors for which a preference may outweigh the nodes' room.

    Beside a pod's own preferences, the scheduler scores the affinity that other pods have for it.
    """
    successors = {entry.successor for entry in leaving}
    terms = (term for pod in successors for term in pod_affinity_terms({"affinity": _only_attraction(pod)}))
    selectors = {repr(term.get("labelSelector")): term.get("labelSelector") for term in terms}
    attracting = list(filter(None, selectors.values()))
    return {
        pod
        for pod in successors
        if _has_preferences(pod) or any(selector_matches(selector, pod.labels) for selector in attracting)
    }


def _only_attraction(pod: NewPod) -> Manifest:
    return {"podAffinity": dig(pod.spec, "affinity", "podAffinity")}


class _Attempt:
    """One way in which the drain may go."""

    def __init__(self, cluster: Cluster, random: Random, swayed: set[NewPod], is_coarse: bool) -> None:
        self._cluster, self._random, self._is_coarse = cluster, random, is_coarse
        self._swayed = swayed
        self._weight_of_siblings = random.uniform(0, _MOST_WEIGHT_OF_SIBLINGS)
        self._added: list[Pod] = []
        self._evicted: set[Pod] = set()
        self._drained_names: set[str] = set()
        self.stuck: list[_Stuck] = []
        # A successor of each of these took a node that its spread allowed only because it counted the old pod.
        self.skewed: set[Mover] = set()

    def run(self, leaving: Sequence[_Leaving], batches: Sequence[set[str]]) -> list[_Stuck]:
        """Empty the batches of nodes in turn, leave the cluster as it was, and return the successors with no node."""
        self._drained_names = set().union(*batches)
        positions = {name: position for position, names in enumerate(batches) for name in names}
        by_batch = defaultdict(list)
        for entry in leaving:
            by_batch[positions[entry.old.node_name]].append(entry)
        for position in sorted(by_batch):
            self._empty(by_batch[position])
        for pod in self._added:
            self._cluster.remove(pod)
        for pod in self._evicted:
            self._cluster.add(pod)
        return self.stuck

    def _empty(self, leaving: Sequence[_Leaving]) -> None:
        queues: dict[Mover, list[_Leaving]] = defaultdict(list)
        for entry in self._random.sample(leaving, len(leaving)):
            queues[entry.mover].append(entry)
        for precedence in sorted({mover.precedence for mover in queues}, reverse=True):
            active = [queue for mover, queue in queues.items() if mover.precedence >= precedence]
            has_moved = True
            while has_moved:
                self._random.shuffle(active)
                has_moved = sum(self._take_turn(queue) for queue in active if queue) > 0
        self.stuck += [self._explain(queue[-1]) for queue in queues.values() if queue]
        for entry in chain.from_iterable(queues.values()):
            self._evict(entry.old, Scheduler(entry.successor, self._cluster))

    def _take_turn(self, queue: list[_Leaving]) -> bool:
        """Move the last pod of a mover's queue, or all of them in a coarse try. Return whether one has moved."""
        length, scheduler = len(queue), None
        while queue and (self._is_coarse or len(queue) == length):
            if scheduler is None or scheduler.pod is not queue[-1].successor:
                scheduler = Scheduler(queue[-1].successor, self._cluster)
            if not self._move(queue[-1], scheduler):
                break
            queue.pop()
        return len(queue) < length

    def _move(self, leaving: _Leaving, scheduler: Scheduler) -> bool:
        """Give one successor a node. It must have one without its old pod too, or the drain would break its rules."""
        self._evict(leaving.old, scheduler)
        node = self._choose(scheduler)
        if node and leaving.mover.surges and _has_rules_about_pods(leaving):
            released = _released(leaving.old)
            scheduler.add(released)
            node = self._choose(scheduler)
            scheduler.remove(released)
            if node and not scheduler.passes(node) and hard_spread_constraints(scheduler.pod.spec):
                self.skewed.add(leaving.mover)
        if node:
            self._added.append(scheduler.pod.bound_to(node))
            scheduler.add(self._added[-1])
        elif leaving.mover.surges:
            self._evicted.remove(leaving.old)
            scheduler.add(leaving.old)
        return node is not None

    def _evict(self, old: Pod, scheduler: Scheduler) -> None:
        if old not in self._evicted:
            self._evicted.add(old)
            scheduler.remove(old)

    def _choose(self, scheduler: Scheduler) -> Node | None:
        """Return a node that the scheduler might choose. It likes empty nodes, away from the pod's siblings."""
        nodes, pod = scheduler.candidates, scheduler.pod
        start = self._random.randrange(len(nodes) or 1)
        in_turn = (nodes[(start + offset) % len(nodes)] for offset in range(len(nodes)))
        feasible = (node for node in in_turn if node.name not in self._drained_names and scheduler.passes(node))
        sample = list(islice(feasible, _NODES_SCORED_IN_COARSE_TRY if self._is_coarse else _NODES_SCORED))
        if len(sample) < 2:
            return sample[0] if sample else None
        siblings = self._cluster.select({"matchLabels": pod.labels}, [pod.namespace])
        on_node = Counter(sibling.node_name for sibling in siblings)
        in_zone = Counter(self._cluster.nodes[sibling.node_name].labels.get(ZONE) for sibling in siblings)
        noise = _NOISE_OF_PREFERENCES if pod in self._swayed or any(node.soft_taints for node in sample) else _NOISE

        def score(node: Node) -> float:
            crowding = on_node[node.name] + in_zone[node.labels.get(ZONE)] / 2
            return _emptiness_with(pod, node) - self._weight_of_siblings * crowding + self._random.uniform(0, noise)

        return max(sample, key=score)

    def _explain(self, leaving: _Leaving) -> _Stuck:
        scheduler = Scheduler(leaving.successor, self._cluster)
        is_beside_old_pod = leaving.old not in self._evicted
        self._evict(leaving.old, scheduler)
        staying = [node for node in self._cluster.nodes.values() if node.name not in self._drained_names]
        diagnosis = scheduler.diagnose(staying)
        adviser = Adviser(self._cluster, None, scheduler.pod.spec, hosts=[])
        fixes = [] if diagnosis.feasible or not leaving.has_room_in_the_end else adviser.fixes(scheduler, staying)
        reasons = ", ".join(sorted(f"{count} {reason}" for reason, count in diagnosis.reasons.items()))
        fixes = [f"{lead}: {fix}" for lead, fix in zip(("To fix", "Or"), fixes)]
        spread_keys = {constraint["topologyKey"] for constraint in hard_spread_constraints(scheduler.pod.spec)}
        is_spread_in_the_way = any(isinstance(rule, PodTopologySpread) for rule in diagnosis.refused)
        return _Stuck(
            leaving,
            fits_without_old_pod=is_beside_old_pod and bool(diagnosis.feasible),
            explanation=sentences(f"0/{len(staying)} other nodes are available: {reasons}", *fixes),
            is_held_by_zones=is_spread_in_the_way and spread_keys != {HOSTNAME},
        )


def _has_rules_about_pods(leaving: _Leaving) -> bool:
    spec = leaving.successor.spec
    return bool(leaving.old.anti_affinity or pod_affinity_terms(spec) or hard_spread_constraints(spec))


def _has_preferences(pod: NewPod) -> bool:
    is_spread_softly = len(pod.spec.get("topologySpreadConstraints", ())) > len(hard_spread_constraints(pod.spec))
    return is_spread_softly or any(dig(rules, PREFERRED) for rules in (pod.spec.get("affinity") or {}).values())


def _emptiness_with(pod: Pod, node: Node) -> float:
    shares = (pod.requests.get(resource, 0) / (node.allocatable.get(resource) or 1) for resource in ("cpu", "memory"))
    return emptiness(node) - sum(shares)


def _released(old: Pod) -> Pod:
    released = copy.copy(old)
    released.labels = {key: value for key, value in old.labels.items() if key != TEMPLATE_HASH}
    return released


def _add_findings(attempts: Sequence[_Attempt], pools: Pools) -> None:
    stuck_by_mover: dict[Mover, list[_Stuck]] = defaultdict(list)
    for attempt in attempts:
        reported = (entry for entry in attempt.stuck if entry.leaving.has_room_in_the_end)
        for mover, entry in {entry.leaving.mover: entry for entry in reported}.items():
            stuck_by_mover[mover].append(entry)
    for mover, entries in stuck_by_mover.items():
        first = entries[0]
        growing = [] if first.is_held_by_zones else [pool.name for pool in pools.matching(first.leaving.successor)]
        if growing:
            kind, lead = UNKNOWN, f"The outcome depends on whether {abridged(growing, 5)} adds a node"
        elif len(entries) == len(attempts):
            kind, lead = UNSCHEDULABLE, "Its pods fit once the nodes are deleted, but not on the way there"
        else:
            kind, lead = NOT_TOGETHER, "Room is so tight that the scheduler's choices may leave a successor no node"
        mover.findings_on_the_way.append(kind.finding(sentences(lead, first.explanation)))
    for mover in set().union(*(attempt.skewed for attempt in attempts)) - stuck_by_mover.keys():
        mover.findings_on_the_way.append(
            SKEWED_SPREAD.finding(
                "Its spread still counts the old pod when the successor gets its node, so the skew may end above "
                f"maxSkew. To fix: add `matchLabelKeys: [{TEMPLATE_HASH}]` to the constraint."
            )
        )
