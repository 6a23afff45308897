"""A Job counts an evicted pod as a failure, and has no tries left for that."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ..._findings.finding import Code, Finding, FindingKind, Stops
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._wording import counted

JOB_FAILS = FindingKind(Code.JOB_FAILS, Stops.UNDER_STRICT, stops_every_drain=True)

_DEFAULT_BACKOFF_LIMIT = 6
_FAILURES_OF_INDEX = "batch.kubernetes.io/job-index-failure-count"
# A container that is stopped by SIGKILL or SIGTERM ends with one of these.
_EXIT_CODES_OF_EVICTION = (137, 143)


def job_fails(job: Manifest, evicted_pods: Sequence[Manifest]) -> Iterator[Finding]:
    """Yield the finding for a Job that would fail if these pods of it were evicted."""
    if cause := _why_it_fails(job, evicted_pods):
        yield JOB_FAILS.finding(
            f"An eviction would fail the Job {job['metadata']['name']}: {cause}. To fix: let it finish, or give such "
            "Jobs a podFailurePolicy that ignores DisruptionTarget. If this is accepted, the drain waits for the Job."
        )


def _why_it_fails(job: Manifest, evicted_pods: Sequence[Manifest]) -> str:
    spec = job["spec"]
    actions = _possible_actions(dig(spec, "podFailurePolicy", "rules") or ())
    if fatal_actions := actions & {"FailJob", "FailIndex"}:
        return f"its podFailurePolicy answers with {min(fatal_actions)}"
    if "Count" not in actions:
        return ""
    limit_per_index = spec.get("backoffLimitPerIndex")
    if limit_per_index is not None and max(map(_failures_of_index, evicted_pods)) >= limit_per_index:
        return f"its backoffLimitPerIndex of {limit_per_index} leaves no further try"
    limit = spec.get("backoffLimit", _DEFAULT_BACKOFF_LIMIT if limit_per_index is None else float("inf"))
    failed = dig(job, "status", "failed") or 0
    if failed + len(evicted_pods) <= limit:
        return ""
    earlier = f", after {counted(failed, 'failure')} so far" if failed else ""
    return f"its backoffLimit is {limit}, and {counted(len(evicted_pods), 'evicted pod')} would count{earlier}"


def _possible_actions(rules: Sequence[dict[str, Any]]) -> set[str]:
    """Return what the policy may do about an evicted pod, whose exit code is not known beforehand."""
    return {
        next((rule["action"] for rule in rules if _matches_eviction(rule, exit_code)), "Count")
        for exit_code in _EXIT_CODES_OF_EVICTION
    }


def _matches_eviction(rule: dict[str, Any], exit_code: int) -> bool:
    if codes := rule.get("onExitCodes"):
        return bool((exit_code in codes["values"]) == (codes["operator"] == "In"))
    conditions = rule.get("onPodConditions") or ()
    return any(entry["type"] == "DisruptionTarget" and entry.get("status", "True") == "True" for entry in conditions)


def _failures_of_index(pod: Manifest) -> int:
    count = str(dig(pod, "metadata", "annotations", _FAILURES_OF_INDEX))
    return int(count) if count.isdecimal() else 0
