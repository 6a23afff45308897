"""A changed request shifts an autoscaler's replica count, since its target is a share of the request."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._schema.quantity import format_quantity
from ..._wording import counted, sentences
from ..autoscalers import Autoscaler, Metric
from ..resizing import NoRequestError, keeps_its_sizes, request_for, resizing_of
from .move import Move

MOVES_AUTOSCALER = FindingKind(Code.MOVES_AUTOSCALER, Stops.NEVER)

# By default, the controller does nothing while a measurement is this close to its target.
_TOLERANCE = Fraction(1, 10)

# The request behind a metric, today and after the write.
_Requests = Mapping[Metric, tuple[Fraction, Fraction]]


def moves_autoscaler(move: Move) -> Iterator[Finding]:
    """Yield a finding if the same usage gives another number of replicas with the new requests."""
    prediction = move.prediction
    autoscaler, count = prediction.autoscaler, prediction.replicas
    if not (autoscaler and count and prediction.replica_groups) or prediction.workload.is_outline:
        return
    if not any(metric.utilisation for metric in autoscaler.metrics) or keeps_its_sizes(prediction):
        return
    requests = _changed_requests(autoscaler, move)
    new_count = _desired_count(autoscaler, count, requests)
    if new_count in (count, _desired_count(autoscaler, count, {})):
        return
    causes = " and ".join(_describe_change(metric, *amounts) for metric, amounts in requests.items())
    is_measured = all(metric.load is not None for metric in requests)
    bound = {autoscaler.minimum: ", its minimum", autoscaler.maximum: ", its maximum"}.get(new_count, "")
    yield MOVES_AUTOSCALER.finding(
        sentences(
            f"{autoscaler} would go from {count} to {counted(new_count, 'replica')}{bound}, because {causes}",
            "" if is_measured else "It has no measurement, so today's usage is taken to be at the target",
            _describe_targets_that_hold(requests),
        )
    )


def _changed_requests(autoscaler: Autoscaler, move: Move) -> _Requests:
    (before, after), version = resizing_of(move.prediction), move.prediction.cluster.kubernetes_version
    requests = {}
    for metric in autoscaler.metrics:
        with suppress(NoRequestError):  # `breaks_autoscaler` reports that.
            old, new = request_for(metric, before or after, version), request_for(metric, after, version)
            if old and new and old != new:
                requests[metric] = old, new
    return requests


def _desired_count(autoscaler: Autoscaler, count: int, requests: _Requests) -> int:
    """Return the largest count that any metric asks for, within the bounds."""
    counts = []
    for metric in autoscaler.metrics:
        old, new = requests.get(metric, (Fraction(1), Fraction(1)))
        load = (1 if metric.load is None else metric.load) * old / new
        counts.append(count if abs(load - 1) <= _TOLERANCE else math.ceil(count * load))
    return autoscaler.bounded(max(1, *counts))


def _describe_change(metric: Metric, old: Fraction, new: Fraction) -> str:
    whose = f" of the container {metric.container}" if metric.container else ""
    old_text, new_text = (format_quantity(amount, binary=metric.resource != "cpu") for amount in (old, new))
    return (
        f"its target is {metric.utilisation}% of the {metric.resource} request{whose}, "
        f"which goes from {old_text} to {new_text}"
    )


def _describe_targets_that_hold(requests: _Requests) -> str:
    targets = (
        f"{metric.resource} target to {max(1, round((metric.utilisation or 0) * old / new))}%"
        for metric, (old, new) in requests.items()
    )
    return f"To keep the count, set its {' and its '.join(targets)}"
