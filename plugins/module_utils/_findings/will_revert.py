"""Something that runs by itself, such as Flux or Argo CD with self-heal, would take the change back."""

from __future__ import annotations

from .finding import Code, FindingKind, Stops

WILL_REVERT = FindingKind(Code.WILL_REVERT, Stops.UNDER_FAIL)
