"""What the predictor says of one workload, as plain data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .._text_enum import TextEnum
from .finding import Finding, by_gravity


class Verdict(TextEnum):
    """Whether a workload's new pods have a node, with the worst answer last."""

    FITS = "fits"
    UNKNOWN = "unknown"
    UNSCHEDULABLE = "unschedulable"

    @property
    def gravity(self) -> int:
        """A number that is higher for a worse verdict."""
        return list(Verdict).index(self)


class NodeChanges(NamedTuple):
    """The nodes that a DaemonSet gains and loses."""

    gains: Sequence[str]
    loses: Sequence[str]


class PodOnNode(NamedTuple):
    """A pod that holds a place on a node, or would."""

    name: str
    node_name: str
    requests: Mapping[str, int]


class Disruption(NamedTuple):
    """The ready pods that one workload's update takes down at once, under a budget that it shares with others."""

    budget: str
    workload: str
    pods: int
    # The budget allows so many of all its pods to be down now.
    allowed: int


class RequestChange(NamedTuple):
    """What one workload's pods request in addition after a write. An amount that is freed is negative."""

    workload: str
    # This is `namespace` or `pool`.
    scope: str
    name: str
    # CPU is counted in thousandths, and all else in whole units.
    amounts: Mapping[str, int]


class Maximum(NamedTuple):
    """The most replicas that a workload's autoscaler may ask for, and how many of those fit today's nodes."""

    replicas: int
    replicas_fit: int

    def __str__(self) -> str:
        if self.replicas_fit >= self.replicas:
            return f"its autoscaler's maximum of {self.replicas} fits"
        return f"its autoscaler's maximum of {self.replicas} does not fit, only {self.replicas_fit}"


class Placement(NamedTuple):
    """Where a workload's pods can run, and all that was found on the way."""

    verdict: Verdict
    nodes: Sequence[str]
    # The nodes in a few words, for a table.
    nodes_summary: str = ""
    message: str = ""
    findings: Sequence[Finding] = ()
    growing_pools: Sequence[str] = ()
    replicas: int = 0
    replicas_fit: int = 0
    # How many nodes the scheduler rules out, by its reason.
    reasons: Mapping[str, int] = {}
    node_changes: NodeChanges | None = None
    # Why the run must stop for this workload, with the fix. It is empty if the run may go on.
    refusal: str = ""
    # The names of the pods that were judged, if those exist already: they are Pending, or would be evicted.
    pod_names: Sequence[str] | None = None
    # A drain tells whether the workload's own rules or its volumes allow none of the nodes that stay.
    is_pinned: bool | None = None
    # A plain `kubectl drain` would meet these findings too.
    kubectl_findings: Sequence[Finding] = ()
    # Today's pods that would go, and the pods that would take their place. They are kept for the page.
    leaving_pods: Sequence[PodOnNode] = ()
    arriving_pods: Sequence[PodOnNode] = ()
    maximum: Maximum | None = None
    disruptions: Sequence[Disruption] = ()
    request_changes: Sequence[RequestChange] = ()

    def with_findings(self, findings: Iterable[Finding]) -> Placement:
        """Return the placement with these findings beside its own, the gravest first."""
        return self._replace(findings=by_gravity([*self.findings, *findings]))
