"""The option `accept` of placement_info: an accepted finding is shown, and does not fail the task."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ..._findings.finding import Code
from ..._findings.refusal import Stop, accept_offer
from ..._objects.kinds import KINDS
from ..._report.placement_rows import gravest_first, placement_of
from ..._report.rows import Row
from .request import Request


def way_to_pass(rows: Sequence[Row], request: Request) -> str:
    """Return the sentence that offers the entries which would let the failing findings pass."""
    stops = [
        Stop(row.ref, list(filter(request.is_failed_by, placement_of(row).findings))) for row in gravest_first(rows)
    ]
    unjudged_counts = Counter(stop.subject.kind for stop in stops if _is_unjudged_resource(stop))
    # A repository may hold dozens of HelmReleases, and one entry for their kind covers them all.
    stops = [
        stop._replace(subject=stop.subject._replace(namespace=None, name=""))
        if _is_unjudged_resource(stop) and unjudged_counts[stop.subject.kind] > 1
        else stop
        for stop in stops
    ]
    return f"To pass anyway, {accept_offer(stops, request.check)}."


def _is_unjudged_resource(stop: Stop) -> bool:
    return stop.subject.kind not in KINDS and {finding.code for finding in stop.findings} == {Code.NOT_JUDGED}
