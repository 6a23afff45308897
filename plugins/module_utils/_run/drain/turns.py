"""Decides from one look at a controller's pods which of them may take their next step. It remembers nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ..._cluster.drain_writes import Deed, DrainWrite, eviction, release
from ..._cluster.reader import ClusterReader
from ..._errors import no_warning
from ..._findings.departures import Method
from ..._objects.drain_marks import TEMPLATE_HASH, is_released
from ..._objects.kinds import dig
from ..._objects.reference import Manifest, ObjectRef
from ..._objects.status import is_ready, is_terminating
from ..._plan.drain_steps import Duty
from ..._predict.admission.quotas import Quotas
from ..._predict.cluster import Cluster
from ..._predict.drain.budgets import Budget, Budgets
from ..._predict.scenario import AS_IT_IS
from ..._rollouts.progress import Progress, pod_names
from ..._rollouts.replicas import Replicas
from ..._rollouts.troubles import Trouble, gravest, trouble_with_events
from ..._wording import counted

# Looking up events takes time, and the first pods that are not ready stand for the rest.
_PODS_DIAGNOSED = 5


class Turn(NamedTuple):
    """What a drain can do for one controller now, and what it is waiting for."""

    # These evictions finish a surge, or take a pod that is not ready. They cost no ready replica.
    endings: Sequence[DrainWrite]
    # Each of these sends another ready pod on its way.
    beginnings: Sequence[DrainWrite]
    progress: Progress
    # Some successor is yet to get its node, and nothing but time keeps it from that.
    awaits_room: bool

    @property
    def takes_ready_pod(self) -> bool:
        """Whether the beginnings leave the controller short of ready pods."""
        return any(write.deed is Deed.EVICT for write in self.beginnings)


class Allowances:
    """What the disruption budgets and the quotas allow in this round. Each is read only once it is needed."""

    def __init__(self, reader: ClusterReader, refused_pods: Collection[ObjectRef]) -> None:
        """The API server has just refused a write to each of the `refused_pods`, so they sit this round out."""
        self.reader = reader
        self.refused_pods = refused_pods
        self._budgets: Budgets | None = None
        self._evictions_left: dict[Budget, int] = {}
        self._quotas: dict[str, Quotas] = {}

    def take_eviction(self, pod: Manifest) -> str:
        """Count one eviction against the pod's budget. Return why the budget would refuse it, or else empty text."""
        self._budgets = self._budgets or Budgets(self.reader, AS_IT_IS, no_warning)
        budgets = self._budgets.holding(pod)
        if len(budgets) != 1:
            return ""
        budget, status = budgets[0], budgets[0].status
        left = self._evictions_left.get(budget, status.get("disruptionsAllowed", 0))
        self._evictions_left[budget] = left - 1
        counts = (
            f"{status.get('currentHealthy', 0)} of its pods are ready, and it needs {status.get('desiredHealthy', 0)}"
        )
        return "" if left > 0 else f"the disruption budget {budget.name} allows no eviction: {counts}"

    def take_quota(self, pod: Manifest, count: int = 1, must_fit: bool = True) -> str:
        """Charge the quotas for pods like this one. If they must fit and do not, return why, and charge nothing."""
        namespace = pod["metadata"]["namespace"]
        if namespace not in self._quotas:
            self._quotas[namespace] = Quotas(Cluster(self.reader), namespace)
            self._quotas[namespace].read(None)
        quotas = self._quotas[namespace]
        charge = quotas.charge_of(pod["spec"])
        if must_fit and not quotas.room_for(charge, count):
            return quotas.describe_shortage(charge)
        quotas.take(charge, count)
        return ""


class Standing:
    """One controller in one round."""

    def __init__(self, duty: Duty, replicas: Replicas, due_pods: Sequence[Manifest]) -> None:
        """`due_pods` are its pods on the nodes whose turn has come, with those that are ending."""
        self.duty, self._replicas = duty, replicas
        pods = sorted(due_pods, key=lambda pod: pod["metadata"]["name"])
        self._ending = list(filter(is_terminating, pods))
        self._released = [pod for pod in pods if is_released(pod) and not is_terminating(pod)]
        self._unmoved = [pod for pod in pods if not is_released(pod) and not is_terminating(pod)]

        self._wanted = replicas.wanted(duty.headcount)
        unready_before = [pod for pod in replicas.owned if pod["metadata"]["uid"] in duty.unready_uids]
        recovered_count = sum(map(is_ready, unready_before))
        self._excused = max(0, duty.headcount.excused - recovered_count)
        self._broken_successors_excused = max(0, self._excused - (len(unready_before) - recovered_count))
        # So many more pods must be ready before the controller is as well off as the drain found it.
        self._shortage = max(0, self._wanted - self._excused - replicas.available)
        self._uncreated = max(0, self._wanted - len(replicas.owned))
        self._obstacles: list[str] = []

    def reserve_quota(self, allowances: Allowances) -> None:
        """Keep a share of the quotas for the successors that the controller is about to create."""
        examples = [*self._released, *self._ending, *self._replicas.owned]
        if self.duty.departure.has_quota and self._uncreated and examples:
            allowances.take_quota(examples[0], self._uncreated, must_fit=False)

    def turn(self, allowances: Allowances) -> Turn:
        """Return the writes that the strategy, the budgets and the quotas allow now."""
        endings, beginnings = [], []
        if self.duty.departure.method is not Method.WAIT:
            released = sorted(self._released, key=is_ready)
            replaced = released[: max(0, len(released) - self._shortage)]
            unready = [pod for pod in self._unmoved if not is_ready(pod)]
            endings = list(self._evictions([*replaced, *unready], len(replaced) + len(unready), allowances))
            beginnings = list(self._beginnings(list(filter(is_ready, self._unmoved)), allowances))
        progress = self._progress(allowances.reader)
        has_unplaced = (
            self._unmoved or self._uncreated or not all(pod["spec"].get("nodeName") for pod in self._replicas.owned)
        )
        is_held_up = self._obstacles or (progress.trouble and not progress.trouble.is_vague)
        is_active = progress.awaited and self.duty.departure.method is not Method.WAIT
        return Turn(endings, beginnings, progress, awaits_room=bool(is_active and has_unplaced and not is_held_up))

    def _beginnings(self, ready_pods: Sequence[Manifest], allowances: Allowances) -> Iterator[DrainWrite]:
        departure = self.duty.departure
        if departure.method is Method.SURGE:
            yield from self._releases(
                ready_pods[: max(0, departure.at_once - len(self._replicas.released))], allowances
            )
            return
        count = departure.at_once - self._shortage
        if departure.max_unavailable is not None:
            unavailable = self._wanted - self._replicas.available
            count = min(count, departure.max_unavailable - unavailable)
            if count <= 0 and ready_pods and not self._shortage:
                self._obstacles.append(f"{unavailable} of its pods are not ready, and its strategy lets no more go")
        yield from self._evictions(ready_pods, count, allowances)

    def _releases(self, pods: Sequence[Manifest], allowances: Allowances) -> Iterator[DrainWrite]:
        for pod in pods:
            if ObjectRef.of(pod) in allowances.refused_pods or not dig(pod, "metadata", "labels", TEMPLATE_HASH):
                continue
            if self.duty.departure.has_quota and (shortage := allowances.take_quota(pod)):
                self._obstacles.append(shortage)
            else:
                yield release(pod)

    def _evictions(self, pods: Sequence[Manifest], count: int, allowances: Allowances) -> Iterator[DrainWrite]:
        """Yield evictions for the first pods that their budgets let go.

        A refused pod keeps its place, because an eviction that got no answer may yet take effect.
        """
        for pod in pods:
            if count <= 0:
                return
            if ObjectRef.of(pod) in allowances.refused_pods:
                self._obstacles.append("")
                count -= 1
            elif refusal := allowances.take_eviction(pod):
                self._obstacles.append(refusal)
            else:
                count -= 1
                yield eviction(pod)

    def _progress(self, reader: ClusterReader) -> Progress:
        if self.duty.departure.method is Method.WAIT:
            running = [*self._unmoved, *self._ending]
            return Progress(f"an eviction would fail the Job, so {pod_names(running)} must finish" if running else "")
        staying = [*self._unmoved, *self._released]
        parts = [
            f"{counted(len(staying), 'pod')} yet to leave" if staying else "",
            f"{counted(self._shortage, 'successor')} not ready" if self._shortage else "",
            f"{pod_names(self._ending)} still ending" if self._ending else "",
        ]
        obstacles = [Trouble(text) for text in self._obstacles if text]
        return Progress(", ".join(filter(None, parts)), gravest([*self._troubles(reader), *obstacles]))

    def _troubles(self, reader: ClusterReader) -> list[Trouble]:
        """Return what keeps the successors from being ready. That of a broken pod may be broken too."""
        if not self._shortage:
            return []
        known_uids = {*self.duty.unready_uids, *(pod.uid for pod in self.duty.departure.pods)}
        successors = [
            pod for pod in self._replicas.owned if not is_ready(pod) and pod["metadata"]["uid"] not in known_uids
        ]
        troubles = [trouble_with_events(pod, reader) for pod in successors[:_PODS_DIAGNOSED]]
        if sum(trouble.patience is not None for trouble in troubles) <= self._broken_successors_excused:
            troubles = [trouble._replace(patience=None) for trouble in troubles]
        if self._uncreated and not self._ending and (refusal := self._replicas.refusal(reader)):
            troubles.append(Trouble(f"its new pods are refused: {refusal}"))
        return troubles
