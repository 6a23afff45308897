"""What the eviction of a controller's pods would lose or wait for, in our drain and in a plain `kubectl drain`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ..._cluster.ownership import owner_reference
from ..._findings.finding import Finding
from ..._findings.not_judged import NOT_JUDGED
from ..._objects.kinds import KINDS, dig
from ..._objects.status import is_ready
from ..._wording import counted
from ..cluster import Cluster
from ..disruptions import BUDGET
from ..findings.asks_to_stay import asks_to_stay
from ..findings.bare_pod import bare_pod
from ..findings.downtime import DOWNTIME
from ..findings.eviction_blocked import eviction_blocked
from ..findings.eviction_waits import EVICTION_WAITS, eviction_waits
from ..findings.local_data import local_data
from ..findings.pods_stay import PODS_STAY
from ..findings.too_few import TOO_FEW
from .budgets import Budgets
from .movers import Mover


def eviction_findings(mover: Mover, cluster: Cluster, budgets: Budgets) -> Iterator[Finding]:
    """Yield the findings about one controller's pods that do not depend on room."""
    for successors in mover.groups:
        for pod in successors.group.pods:
            yield from local_data(pod, successors.pod.volumes if successors.pod else [])
    for pod in mover.pods:
        yield from bare_pod(pod)
        yield from asks_to_stay(pod)
        holding, surges = budgets.holding(pod), mover.surges and is_ready(pod)
        blocks = list(eviction_blocked(pod, holding, surges))
        if (
            blocks
            and mover.ref.kind == "Deployment"
            and not mover.surges
            and not any(eviction_blocked(pod, holding, True))
        ):
            remark = f"It would be allowed with a successor first, but {mover.why_no_surge}."
            blocks = [finding._replace(message=f"{finding.message} {remark}") for finding in blocks]
        yield from blocks or (eviction_waits(holding[0], surges) if holding else ())
    if budgets.are_unread:
        yield NOT_JUDGED.finding(f"A disruption budget may block the eviction. {cluster.describe_unread([BUDGET])}")
    yield from mover.job_findings
    yield from _unread_job(mover, cluster)
    yield from _shared_disk(mover)
    yield from _waits_for_own_pods(mover)
    if mover.may_return:
        yield PODS_STAY.finding(
            "Its pods tolerate a cordon, so a successor may start on a drained node again. To fix: narrow the "
            "toleration. If this is accepted, a successor that comes back is left there."
        )


def downtime_findings(mover: Mover, cluster: Cluster) -> Iterator[Finding]:
    """Yield the finding for a controller that would have no ready pod, or fewer than its strategy allows."""
    ready_pods = list(filter(is_ready, mover.pods))
    if mover.surges or not mover.keeps_running or not ready_pods:
        return
    if mover.controller is None and mover.ref.kind in KINDS and not cluster.reader.is_live:
        return
    cause = f"No successor can start first: {mover.why_no_surge}."
    # A drain that waits for the other pods does not take the only ready one down.
    if _ready_count(mover, cluster) <= 1 and not any(_waits_for_own_pods(mover)):
        yield DOWNTIME.finding(f"Its only ready pod stops before the new one is ready, so it will be down. {cause}")
    elif mover.limits and not mover.limits.unavailable:
        yield DOWNTIME.finding(f"It will be one pod short for a while, which its strategy does not allow. {cause}")


def kubectl_findings(mover: Mover, cluster: Cluster, budgets: Budgets) -> Iterator[Finding]:
    """Yield what `kubectl drain` would meet: it starts no successor first, and only a budget makes it wait for one."""
    ready_pods = list(filter(is_ready, mover.pods))
    for pod in ready_pods:
        yield from eviction_blocked(pod, budgets.holding(pod), surges=False)
    if not mover.limits or not ready_pods or any(map(budgets.holding, ready_pods)):
        return
    staying = max(0, _ready_count(mover, cluster) - len(ready_pods))
    least = (mover.replicas or 0) - mover.limits.unavailable
    if not staying:
        yield DOWNTIME.finding("All its ready pods would be evicted before a new one is ready.")
    elif staying < least:
        yield DOWNTIME.finding(f"It may drop to {counted(staying, 'ready pod')}, and its strategy asks for {least}.")


def _ready_count(mover: Mover, cluster: Cluster) -> int:
    """Return how many of the controller's pods are ready. Without its status, those on other nodes are taken to be."""
    leaving_count = sum(map(is_ready, mover.pods))
    if mover.replicas is not None and dig(mover.controller, "status", "observedGeneration"):
        return max(leaving_count, dig(mover.controller, "status", "readyReplicas") or 0)
    elsewhere = cluster.bound_pods_by_owner(mover.ref.namespace or "").get((mover.ref.kind, mover.ref.name), ())
    return leaving_count + sum(not pod.terminating for pod in elsewhere)


def _unread_job(mover: Mover, cluster: Cluster) -> Iterator[Finding]:
    is_of_job = mover.ref.kind == "Job" and dig(owner_reference(mover.pods[0]), "apiVersion") == "batch/v1"
    if is_of_job and mover.controller is None and cluster.objects_if_readable("Job", mover.ref.namespace) is None:
        yield NOT_JUDGED.finding(f"An eviction may fail the Job. {cluster.describe_unread(['Job'])}")


def _shared_disk(mover: Mover) -> Iterator[Finding]:
    """Yield a finding for pods that leave one by one, although each successor needs a disk that the others hold."""
    users: Counter[str] = Counter()
    for successors in mover.groups:
        users.update(dict.fromkeys(successors.pod.attached_claims if successors.pod else (), successors.wanted))
    for claim, count in users.items():
        if count > 1 and mover.keeps_running:
            yield TOO_FEW.finding(
                f"{count} of its pods share the claim {claim}, which attaches to one node, so no successor starts "
                "while another old pod holds it. To fix: scale it to one replica for the drain."
            )


def _waits_for_own_pods(mover: Mover) -> Iterator[Finding]:
    """Yield a finding if pods on other nodes are unready, so that the strategy lets no further pod go."""
    if mover.surges or not mover.limits or not dig(mover.controller, "status", "observedGeneration"):
        return
    ready_count = dig(mover.controller, "status", "readyReplicas") or 0
    unready_elsewhere = (mover.replicas or 0) - ready_count - sum(not is_ready(pod) for pod in mover.pods)
    if any(map(is_ready, mover.pods)) and unready_elsewhere >= max(mover.limits.unavailable, 1):
        yield EVICTION_WAITS.finding(
            f"Only {ready_count} of its {mover.replicas} pods are ready, and its strategy lets no more go. "
            "A drain waits until it does."
        )
