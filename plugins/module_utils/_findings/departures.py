"""How the pods of each controller leave their nodes, as plain data that the judgement hands to the drain."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._objects.reference import ObjectRef
from .._text_enum import TextEnum


class Method(TextEnum):
    """How a pod leaves its node."""

    # The successor starts first, and the pod is evicted once that is ready.
    SURGE = "surge"
    EVICT = "evict"
    # The pod is left to finish its work.
    WAIT = "wait"


class LeavingPod(NamedTuple):
    """A pod that was on the drained nodes when the drain was judged."""

    uid: str
    name: str
    node_name: str
    is_ready: bool


class Departure(NamedTuple):
    """The way in which one controller's pods leave."""

    controller: ObjectRef
    # People know the pods by this object. For the pods of a CronJob's Job, it is the CronJob.
    workload: ObjectRef
    pods: Sequence[LeavingPod] = ()
    method: Method = Method.EVICT
    # So many pods may be on their way at one time.
    at_once: int = 1
    # The update strategy lets so many replicas be unready. None means that it sets no limit.
    max_unavailable: int | None = None
    # Where room is tight, the pods with a higher precedence get their nodes first.
    precedence: int = 0
    # A quota covers the successors, so a surge must wait for room in it.
    has_quota: bool = False
    # A cordon does not keep the successors off the drained nodes.
    may_return: bool = False
