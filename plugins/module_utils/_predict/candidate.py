"""A manifest for the predictor to judge, with what only the planner knows of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._objects.reference import Manifest, ObjectRef
from .._schema.changes import Change

# A warning that the API server sent when it was asked about a pod starts with these words.
POD_WARNING = "the API server warns of its pods: "


class Candidate(NamedTuple):
    """A workload as a run would leave it, or another object that its pods may need, such as a claim."""

    manifest: Manifest
    # What an operator will leave on this workload although its custom resource drops it, with the fix.
    left_by_operator: str = ""
    # Why the operator will crash instead of making this workload, with the fix.
    operator_crash: str = ""
    # The object of the task that brings this workload about. `accept` speaks of it. None means the workload itself.
    subject: ObjectRef | None = None
    # These are the changes that the settings make to the pod template. None means that they are not known.
    settings: Sequence[Change] | None = None
