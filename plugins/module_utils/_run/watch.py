"""Decides from one look after another whether a rollout is done, has failed, or needs more time. It reads nothing."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import NamedTuple

from .._rollouts.observation import Observation, PodHealth
from .._rollouts.progress import Awaited, Gap, Progress

_SECONDS_WITHOUT_PODS = 10


class Phase(Enum):
    """Where a rollout stands."""

    ROLLING = auto()
    SOAKING = auto()
    DONE = auto()
    FAILED = auto()


class Limits(NamedTuple):
    """The times of one wait. `start` and all other moments are readings of a monotonic clock."""

    start: float
    timeout: float
    soak: float


class Look(NamedTuple):
    """One look at an object. The cluster was read at some moment between `start` and `end`."""

    observation: Observation
    start: float
    end: float
    # Other rollouts in the object's namespace are moving.
    is_crowded: bool = False


class Watch(NamedTuple):
    """What a run remembers of one object from one look to the next."""

    awaited: Awaited
    # The run has written the object, or has seen its rollout under way.
    has_rolled: bool
    # The rollout fails if it ends with pods that are unverified for one of these reasons.
    refused_gaps: Collection[Gap] = ()
    phase: Phase = Phase.ROLLING
    problem: str = ""

    # A crashing container is seen running now and then, so only a change in what is awaited starts this clock anew.
    troubled_since: float | None = None
    last_awaited: str = ""
    last_cause: str = ""
    # Until this moment, other rollouts in the namespace might have freed the quota that this one lacks.
    crowded_until: float | None = None

    soak_start: float | None = None
    has_soaked: bool = False
    # The new pods as they were when their soak began.
    soaked_pods: Mapping[str, PodHealth] = {}


def next_watch(watch: Watch, look: Look, limits: Limits) -> Watch:
    """Return the watch after one more look."""
    progress, now = look.observation.progress, look.start
    if relapse := relapse_of(watch, look.observation.health_by_uid):
        when = "after" if watch.has_soaked else "during"
        return _failed(watch, f"its new pods failed {when} their soak of {limits.soak:g} s: {relapse}")
    if not progress.awaited:
        return _after_rollout(watch, look, limits)
    watch = _with_trouble(watch, progress, now, look.is_crowded)
    if is_hopeless(watch, progress, now):
        return _failed(watch, f"its rollout failed: {progress.text}")
    if now >= deadline_of(watch, limits):
        return _failed(
            watch, f"its rollout did not finish in {limits.timeout:g} s: {_with_last_cause(watch, progress)}"
        )
    return watch._replace(phase=Phase.ROLLING, has_rolled=True)


def deadline_of(watch: Watch, limits: Limits) -> float:
    """Return when the time for a rollout is up. A soak does not count towards the time-out."""
    return limits.start + limits.timeout + (0 if watch.soak_start is None else limits.soak)


def is_hopeless(watch: Watch, progress: Progress, now: float) -> bool:
    """Return whether a trouble has lasted so long that it will not fix itself."""
    since = watch.troubled_since
    if since is None or progress.trouble is None or progress.trouble.patience is None:
        return False
    if not progress.is_refusal:
        return now - since >= progress.trouble.patience
    # A controller doubles its pause after each refusal, so its next try may be as far off as its first.
    crowded_until = max(watch.crowded_until or since, since)
    return now - crowded_until > max(progress.trouble.patience, crowded_until - since)


def relapse_of(watch: Watch, health_by_uid: Mapping[str, PodHealth]) -> str:
    """Return how a pod that had moved has failed since, or empty text.

    A pod that has been deleted, as by an autoscaler, has not failed. After its soak, a pod may be unready for a while.
    """
    for uid, earlier in watch.soaked_pods.items():
        health = health_by_uid.get(uid, earlier)
        has_restarted = health.restarts > earlier.restarts
        if health.ready_since is None and (has_restarted or not watch.has_soaked):
            return health.cause
        if has_restarted:
            return f"{health.title} has restarted" + (f": {health.cause}" if health.cause else "")
        if health.ready_since != earlier.ready_since and not watch.has_soaked:
            return f"{health.title} was not ready for a while"
    return ""


def _after_rollout(watch: Watch, look: Look, limits: Limits) -> Watch:
    """Return the watch of an object that has nothing left to wait for but its soak."""
    observation, now = look.observation, look.start
    watch = watch._replace(troubled_since=None, last_cause="")
    is_early = now < limits.start + min(_SECONDS_WITHOUT_PODS, limits.timeout)
    if observation.progress.has_no_workload and is_early and not watch.has_rolled:
        # After an earlier run's write, the operator may be between deleting its old pods and creating the new ones.
        return watch._replace(phase=Phase.ROLLING)
    refused = [entry for entry in observation.progress.unverified if entry.gap in watch.refused_gaps]
    if refused:
        reasons = "; ".join(f"[{entry.gap.value}] {entry.text}" for entry in refused)
        return _failed(watch, f"the preflight is strict, and not all of its pods are verified: {reasons}")
    pods = {} if watch.has_soaked else _pods_to_soak(watch, observation, limits.soak)
    if not pods:
        return watch._replace(phase=Phase.DONE, has_soaked=True)
    if watch.soak_start is None or watch.soaked_pods.keys().isdisjoint(pods):
        if watch.soak_start is not None and now > limits.start + limits.timeout:
            return _failed(watch, f"its new pods keep being replaced, and none has lasted {limits.soak:g} s")
        # The pods may have become ready only just before a slow look ended.
        return watch._replace(phase=Phase.SOAKING, soak_start=look.end, soaked_pods=pods)
    has_soaked = now - watch.soak_start >= limits.soak
    phase = Phase.DONE if has_soaked else Phase.SOAKING
    return watch._replace(phase=phase, has_soaked=has_soaked, soaked_pods={**pods, **watch.soaked_pods})


def _pods_to_soak(watch: Watch, observation: Observation, soak: float) -> dict[str, PodHealth]:
    """Return the new pods. Those of an unchanged object are new only if a run that was ended has just started them."""
    if not soak:
        return {}
    earlier_uids = set(watch.awaited.baseline.pod_uids or ())
    pods = {uid: observation.health_by_uid[uid] for uid in observation.progress.moved_uids if uid not in earlier_uids}
    is_fresh = watch.has_rolled or watch.soak_start is not None
    return pods if is_fresh or any(health.is_younger_than(soak) for health in pods.values()) else {}


def _with_trouble(watch: Watch, progress: Progress, now: float, is_crowded: bool) -> Watch:
    trouble = progress.trouble
    since = watch.troubled_since if progress.awaited == watch.last_awaited else None
    if since is None and trouble and trouble.patience is not None:
        since = now
    return watch._replace(
        troubled_since=since,
        last_awaited=progress.awaited,
        last_cause=trouble.text if trouble and not (trouble.is_vague or trouble.is_unscheduled) else watch.last_cause,
        crowded_until=now if progress.is_refusal and is_crowded else watch.crowded_until,
    )


def _with_last_cause(watch: Watch, progress: Progress) -> str:
    """A controller may delete a refused pod at once, so the last look need not show why a rollout is stuck."""
    has_cause = progress.trouble is not None and not progress.trouble.is_vague
    return progress.text if has_cause or not watch.last_cause else f"{progress.text}; earlier, {watch.last_cause}"


def _failed(watch: Watch, problem: str) -> Watch:
    return watch._replace(phase=Phase.FAILED, problem=" ".join(problem.split()))
