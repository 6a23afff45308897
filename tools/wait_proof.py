"""Counts the waits that succeed although the pods do not match, over random moves after which something goes wrong.

The moves run side by side on one real control plane, each in a namespace of its own. Right after a wait has ended, an
observer looks at the pods.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple
from unittest.mock import patch

from ansible_collections.podspec.core.plugins.module_utils._commands.apply.command import apply
from ansible_collections.podspec.core.plugins.module_utils._commands.apply.request import OPTIONS
from ansible_collections.podspec.core.plugins.plugin_utils._options import validated
from tools import objects
from tools.control_plane import ControlPlane, control_plane
from tools.kube import Kube, KubeError, eventually
from tools.kubelet import is_ready
from tools.wait_proof_cases import POLICY_LABEL, RESOURCE_KIND, RESOURCE_VERSION, SOAK, Case, cluster_objects, pod_count
from tools.wait_proof_observer import mismatches
from tools.wait_proof_world import Stage, World

CASES_AT_ONCE = 16
_MARKS_OF_POLICIES = {"overrides": "tier", "adds": "tenant"}
# Only a time-out ends the wait for an operator that does not act. The other cases get ample time on a busy machine.
_SHORT_TIMEOUT, _LONG_TIMEOUT = 5, 60
_HARMLESS = ("nothing", "policy adds", "pods stay")

GREEN, GREEN_WITH_NAMES, RED = "green", "green, with pods named", "red"
WRONGLY_GREEN, WRONGLY_RED, TOO_LATE = "GREEN BUT NOT MATCHING", "red without a cause", "struck after the soak"
RECOVERED = "green, a whole soak after one restart or eviction"


class Result(NamedTuple):
    """How one case has ended."""

    case: Case
    outcome: str
    # What the observer has seen, and the task's message.
    faults: list[str]
    message: str


@dataclass
class Tally:
    """The results so far."""

    by_mishap: Counter[tuple[str, str]] = field(default_factory=Counter)
    # The observer has also seen a fault in this many of the failed waits that left their settings in place.
    confirmed_failures: int = 0
    wrongly_green: list[str] = field(default_factory=list)
    wrongly_red: list[str] = field(default_factory=list)

    def add(self, result: Result) -> None:
        """Count one result."""
        case = result.case
        self.by_mishap[case.mishap, result.outcome] += 1
        self.confirmed_failures += result.outcome == RED and bool(result.faults) and "rollback" not in case.pace
        story = f"seed {case.seed} ({case.mishap}): {result.faults} {result.message}"
        if result.outcome == WRONGLY_GREEN:
            self.wrongly_green.append(story)
        if result.outcome == WRONGLY_RED:
            self.wrongly_red.append(story)

    def __str__(self) -> str:
        outcomes: Counter[str] = Counter()
        for (_mishap, outcome), count in self.by_mishap.items():
            outcomes[outcome] += count
        details = "; ".join(f"{count} {outcome}" for outcome, count in sorted(outcomes.items()))
        total = sum(outcomes.values())
        return f"{len(self.wrongly_green)} of {total} waits were green with pods that do not match ({details})"


def prove(count: int, seed: int, at_once: int = CASES_AT_ONCE, show: Callable[[Tally], None] | None = None) -> Tally:
    """Run the cases with the seeds from `seed` on, and return their tally. `show` gets it after each case."""
    tally = Tally()
    with _cluster() as plane, World(plane.kube).running(0.15) as world, ThreadPoolExecutor(at_once) as pool:
        assert isinstance(world, World)
        cases = [Case(number) for number in range(seed, seed + count)]
        # The first case runs alone, and so fills kubernetes.core's cache of kinds, which no two threads may write.
        tally.add(_run(plane, world, cases[0]))
        futures = [pool.submit(_run, plane, world, case) for case in cases[1:]]
        try:
            for future in as_completed(futures):
                tally.add(future.result())
                if show:
                    show(tally)
        finally:
            pool.shutdown(cancel_futures=True)
    return tally


@contextmanager
def _cluster() -> Iterator[ControlPlane]:
    # kubernetes.core keeps its cache of kinds in the temporary directory.
    with control_plane() as plane, patch.object(tempfile, "tempdir", str(plane.directory)):
        for manifest in cluster_objects():
            plane.kube.create(manifest)
        objects.create_pools(plane.kube)
        plane.start_scheduler()
        plane.start_controllers()
        for policy in _MARKS_OF_POLICIES:
            plane.kube.create(objects.namespace(policy))
            _switch_on(plane.kube, policy, policy)
        yield plane


def _switch_on(kube: Kube, namespace: str, policy: str) -> None:
    """Have a policy act on a namespace's new pods, and wait until it does."""
    kube.patch(objects.namespace(namespace), {"metadata": {"labels": {POLICY_LABEL: policy}}})
    metadata = {"name": "probe", "namespace": namespace, "labels": {"app": "probe"}}
    probe = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata,
        "spec": {"containers": [{"name": "a", "image": "a"}]},
    }

    def is_in_force() -> bool:
        # A new policy refuses requests until it has the kind's schema.
        with suppress(KubeError):
            return _MARKS_OF_POLICIES[policy] in kube.create(probe, dry_run=True)["metadata"]["labels"]
        return False

    eventually(is_in_force, f"the policy {policy}", 60)


def _run(plane: ControlPlane, world: World, case: Case) -> Result:
    kube = plane.kube
    stage = world.stages[case.namespace] = Stage(case)
    try:
        stage.first_pods = _set_up(kube, case)
        # The tests' host runs the task in this process, with kubernetes.core's own code for the writes.
        host = import_module("tests.support.host").Host(plane.kubeconfig)
        if case.is_rerun:
            apply(host, validated(OPTIONS, case.options), "")
        host.show = stage.note_line
        timeout = _SHORT_TIMEOUT if _may_only_time_out(case) else _LONG_TIMEOUT
        task = apply(host, validated(OPTIONS, {**case.options, **case.pace, "soak": SOAK, "wait_timeout": timeout}), "")
        faults = mismatches(kube, case, task["workloads"])
        return Result(case, _outcome(stage, task, faults), faults, task.get("msg", ""))
    finally:
        del world.stages[case.namespace]
        _tear_down(kube, case)


def _may_only_time_out(case: Case) -> bool:
    has_bare_pods = case.objects[0]["kind"] == RESOURCE_KIND and case.makes_bare_pods
    return "operator" in case.mishap or (has_bare_pods and case.mishap == "policy overrides")


def _set_up(kube: Kube, case: Case) -> set[str]:
    """Create the case's objects, prepare its mishap, and return the UIDs of its first pods."""
    kube.create(objects.namespace(case.namespace))
    for manifest in case.objects:
        kube.create(manifest)
    while len(pods := list(filter(is_ready, kube.items("v1", "Pod", case.namespace)))) < sum(
        map(pod_count, case.objects)
    ):
        time.sleep(0.3)
    if case.mishap == "pods stay":
        kube.patch(case.objects[0], case.staying_patch())
    if case.mishap.startswith("policy"):
        _switch_on(kube, case.namespace, case.mishap.removeprefix("policy "))
    return {pod["metadata"]["uid"] for pod in pods}


def _outcome(stage: Stage, task: dict[str, Any], faults: list[str]) -> str:
    if task.get("failed"):
        is_settled = "rollback" not in stage.case.pace and "did not finish" not in task["msg"]
        has_no_cause = stage.case.mishap in _HARMLESS or (is_settled and not faults and not stage.has_struck)
        return WRONGLY_RED if has_no_cause else RED
    if faults and stage.has_recovered_for_a_soak:
        return RECOVERED
    if faults:
        return TOO_LATE if stage.has_struck_too_late else WRONGLY_GREEN
    return GREEN if all(row["verified"] for row in task["workloads"]) else GREEN_WITH_NAMES


def _tear_down(kube: Kube, case: Case) -> None:
    """Delete the case's objects and pods. Its namespace stays, since deleting one costs more than a whole case."""
    kinds = {(manifest["apiVersion"], manifest["kind"]) for manifest in case.objects}
    if (RESOURCE_VERSION, RESOURCE_KIND) in kinds:
        kinds.add(("apps/v1", "Deployment"))
    for api_version, kind in (*kinds, ("apps/v1", "ReplicaSet"), ("v1", "Pod")):
        kube.request("DELETE", f"{kube.path(api_version, kind, case.namespace)}?gracePeriodSeconds=0")


def main() -> None:
    """Run the proof, print its tally as it goes, and exit with 1 if a wait was wrongly green."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1000, help="of the first case; each further one takes the next")
    parser.add_argument("--at-once", type=int, default=CASES_AT_ONCE, help="how many cases run side by side")
    arguments = parser.parse_args()
    start, shown = time.monotonic(), set()

    def show(tally: Tally) -> None:
        for story in (*tally.wrongly_green, *tally.wrongly_red):
            if story not in shown:
                shown.add(story)
                print(WRONGLY_GREEN if story in tally.wrongly_green else WRONGLY_RED, story, flush=True)
        if sum(tally.by_mishap.values()) % 25 == 0:
            print(f"After {time.monotonic() - start:.0f} s: {tally}", flush=True)

    tally = prove(arguments.cases, arguments.seed, arguments.at_once, show)
    show(tally)
    for (mishap, outcome), count in sorted(tally.by_mishap.items()):
        print(f"{mishap}: {count} {outcome}")
    print(f"The observer has confirmed {tally.confirmed_failures} of the failures that were not rolled back")
    print(tally)
    sys.exit(bool(tally.wrongly_green))


if __name__ == "__main__":
    main()
