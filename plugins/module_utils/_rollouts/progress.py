"""The records of what a wait looks for, and of how far one rollout has come."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .._objects.reference import Manifest, ObjectRef
from .._text_enum import TextEnum
from .._wording import abridged
from .expectation import Expectation
from .stuck import StuckPod
from .troubles import Trouble, gravest


class Baseline(NamedTuple):
    """What an object's pods were just before a write, to tell afterwards what the write has brought about."""

    # None means that the pods cannot be listed.
    pod_uids: Sequence[str] | None = None
    workload_count: int = 0
    bare_pod_count: int = 0


class Awaited(NamedTuple):
    """An object whose pods a wait looks at."""

    api_version: str
    expectation: Expectation
    baseline: Baseline = Baseline()
    is_new: bool = False
    # The preflight counted on a pool that has yet to get nodes.
    may_grow: bool = False
    # The user accepts that admission replaces a setting.
    accepts_overridden: bool = False

    @property
    def ref(self) -> ObjectRef:
        """The object."""
        return self.expectation.ref


class Gap(TextEnum):
    """Why some pods are not verified although there is nothing to wait for. All but the last are a finding's code."""

    PODS_STAY = "pods_stay"
    NOT_JUDGED = "not_judged"
    OVERRIDDEN = "overridden"
    RUNNING_JOB = "running_job"


class Unverified(NamedTuple):
    """Some pods that do not count as moved, with the reason."""

    gap: Gap
    text: str


class Progress(NamedTuple):
    """How far an object's pods have come."""

    # What is still to come. It is empty once there is nothing to wait for.
    awaited: str = ""
    trouble: Trouble | None = None
    # The trouble is that pods are not created, which other rollouts may yet change by freeing some quota.
    is_refusal: bool = False
    unverified: Sequence[Unverified] = ()
    stuck: Sequence[StuckPod] = ()
    # These pods are ready, show the settings, and are meant to keep running.
    moved_uids: Sequence[str] = ()
    # The object is a custom resource of which no workload or pod could be found.
    has_no_workload: bool = False

    @property
    def text(self) -> str:
        """What is awaited and what holds it up, in one line."""
        parts = (self.awaited, self.trouble.text if self.trouble else "")
        return " ".join("; ".join(filter(None, parts)).split())


def joined_progress(by_workload: Mapping[ObjectRef, Progress]) -> Progress:
    """Return the progress of a custom resource from that of its workloads."""
    troubles = {}
    for ref, progress in by_workload.items():
        if progress.trouble:
            troubles[progress.trouble._replace(text=f"{ref}: {progress.trouble.text}")] = progress
    trouble = gravest(troubles)
    return Progress(
        awaited=abridged(f"{ref}: {progress.awaited}" for ref, progress in by_workload.items() if progress.awaited),
        trouble=trouble,
        is_refusal=bool(trouble and troubles[trouble].is_refusal),
        unverified=[
            entry._replace(text=f"{ref}: {entry.text}")
            for ref, progress in by_workload.items()
            for entry in progress.unverified
        ],
        stuck=[pod for progress in by_workload.values() for pod in progress.stuck],
        moved_uids=[uid for progress in by_workload.values() for uid in progress.moved_uids],
    )


def pod_names(pods: Sequence[Manifest]) -> str:
    """Return the names of some pods for a message."""
    return abridged(sorted(pod["metadata"]["name"] for pod in pods))
