"""The option `accept` of placement_info: an accepted finding is shown, and does not fail the task."""

from __future__ import annotations

from collections.abc import Sequence

from ..._findings.refusal import Stop, accept_offer
from ..._report.placement_rows import gravest_first, placement_of
from ..._report.rows import Row
from .request import Request


def way_to_pass(rows: Sequence[Row], request: Request) -> str:
    """Return the sentence that offers the entries which would let the failing findings pass."""
    stops = [
        Stop(row.ref, list(filter(request.is_failed_by, placement_of(row).findings))) for row in gravest_first(rows)
    ]
    return f"To pass anyway, {accept_offer(stops, request.check)}."
