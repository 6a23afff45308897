"""The operator of a custom resource will crash on the settings. Its table in `_sources` says when."""

from __future__ import annotations

from ..._findings.finding import Code, FindingKind, Stops

OPERATOR_CRASH = FindingKind(Code.OPERATOR_CRASH, Stops.UNDER_FAIL)
