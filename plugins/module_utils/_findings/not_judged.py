"""There are pods that could not be judged: for want of a right or a schema, or because no part matches them.

The planner finds this for a custom resource, and the predictor for a workload.
"""

from __future__ import annotations

from .finding import Code, FindingKind, Stops

NOT_JUDGED = FindingKind(Code.NOT_JUDGED, Stops.UNDER_STRICT)
