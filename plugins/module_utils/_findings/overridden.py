"""Admission or another resource replaces a setting before it reaches the pods.

The planner finds this for an object that it writes, and the predictor for a workload's new pods.
"""

from __future__ import annotations

from .finding import Code, FindingKind, Stops

OVERRIDDEN = FindingKind(Code.OVERRIDDEN, Stops.UNDER_STRICT)
