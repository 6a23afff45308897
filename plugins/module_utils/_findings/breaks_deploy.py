"""The deployer's next write would be refused, or would leave pods that fit no node."""

from __future__ import annotations

from .finding import Code, FindingKind, Stops

BREAKS_DEPLOY = FindingKind(Code.BREAKS_DEPLOY, Stops.UNDER_FAIL)
