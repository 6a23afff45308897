"""A definition has a field that Kubernetes does not know. It would drop the field, and the pods might run anywhere."""

from __future__ import annotations

from collections.abc import Sequence

from ...._findings.finding import Code, Finding, FindingKind, Stops
from ...._objects.unknown_fields import UnknownField

UNKNOWN_FIELD = FindingKind(Code.UNKNOWN_FIELD, Stops.UNDER_STRICT)


def unknown_field(fields: Sequence[UnknownField]) -> list[Finding]:
    """Return a finding for each of a workload's unknown fields."""
    return [UNKNOWN_FIELD.finding(field.message) for field in fields]
