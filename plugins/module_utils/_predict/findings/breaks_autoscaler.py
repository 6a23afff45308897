"""A HorizontalPodAutoscaler could no longer compute its metric, because the pods lack a request."""

from __future__ import annotations

from collections.abc import Iterator

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..autoscalers import Metric
from ..resizing import NoRequestError, Spec, keeps_its_sizes, request_for, resizing_of
from .move import Move

BREAKS_AUTOSCALER = FindingKind(Code.BREAKS_AUTOSCALER, Stops.UNDER_FAIL)


def breaks_autoscaler(move: Move) -> Iterator[Finding]:
    """Yield a finding for each metric that the write breaks. One that is broken today is not this write's doing."""
    prediction = move.prediction
    autoscaler = prediction.autoscaler
    # An outline lacks the requests that its operator will add.
    if not autoscaler or not prediction.replica_groups or prediction.workload.is_outline:
        return
    needs_today = set(map(_need_of, autoscaler.stored_metrics))
    metrics = [metric for metric in autoscaler.metrics if metric.utilisation or metric.container]
    if keeps_its_sizes(prediction):
        metrics = [metric for metric in metrics if _need_of(metric) not in needs_today]
    if not metrics:
        return
    (before, after), version = resizing_of(prediction), prediction.cluster.kubernetes_version
    for metric in metrics:
        is_broken_today = before and _need_of(metric) in needs_today and _problem(metric, before, version)
        if (problem := _problem(metric, after, version)) and not is_broken_today:
            yield BREAKS_AUTOSCALER.finding(
                f"{autoscaler} could not compute its {metric.resource} metric, since {problem}. "
                "To fix: keep what the metric needs, or change the metric first."
            )


def _need_of(metric: Metric) -> tuple[str, str, bool]:
    return metric.resource, metric.container, bool(metric.utilisation)


def _problem(metric: Metric, spec: Spec, version: tuple[int, int]) -> str:
    try:
        request_for(metric, spec, version)
    except NoRequestError as error:
        return str(error)
    return ""
