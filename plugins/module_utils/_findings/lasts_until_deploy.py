"""The next deploy takes the change back, and does no other harm."""

from __future__ import annotations

from .finding import Code, FindingKind, Stops

LASTS_UNTIL_DEPLOY = FindingKind(Code.LASTS_UNTIL_DEPLOY, Stops.UNDER_STRICT)
