"""Drains random clusters under the real controllers, with podspec.core.drain and with kubectl, before an observer.

With --faults, it drains one cluster again and again, and kills the run or injects a fault at each of its writes.
"""

from __future__ import annotations

import argparse
import itertools
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from ansible_collections.podspec.core.plugins.module_utils._commands.drain import OPTIONS, drain
from ansible_collections.podspec.core.plugins.plugin_utils._options import validated
from tests.support.relay import Fault, Request, relay_to
from tools.binaries import program
from tools.control_plane import running
from tools.drain_proof_cases import Case
from tools.drain_proof_observer import Observer, Record, apps_gone_down, excesses, shortfalls
from tools.drain_proof_world import World, is_stranded, running_world, watching
from tools.kube import eventually
from tools.kubelet import is_ready

CASES_AT_ONCE = 4
# The drain of `Case.of_each_kind` cordons, relabels three pods, evicts five, and removes its mark.
WRITES_OF_EACH_KIND = 10
MISHAPS = ("killed before", "killed after", "error 500", "error 429", "lost answer", "outage")

REFUSED, DRAINED, ANNOUNCED = "refused, with nothing changed", "drained", "drained, with the downtime announced"
WAITED, WRONG = "timed out on an unready workload, as announced", "WRONG"
HUNG, STRANDED, FAILED_JOB = "hung", "left a pod with no node", "failed a Job"
DROPPED, WENT_DOWN = "dropped below a strategy", "took a workload down"

_TIMEOUT = 120
# kubectl tries a refused eviction every five seconds.
_SECONDS_OF_A_HANG = 16
_SECONDS_OF_AN_OUTAGE = 3


class Result(NamedTuple):
    """How one case has ended for us, and for kubectl if that was tried."""

    label: str
    outcome: str
    faults: list[str]
    kubectl_outcome: str = ""


class Killed(BaseException):
    """Ends a run at once. No handler of errors catches it, so nothing is cleaned up."""


class Rig(NamedTuple):
    """A world with its observer."""

    world: World
    observer: Observer


@contextmanager
def running_rig() -> Iterator[Rig]:
    """Run a world and its observer until the block ends."""
    with running_world() as world:
        observer = Observer(world.kube)
        with watching(world.plane, "pods", observer.on_pod):
            yield Rig(world, observer)


def run_drain(kubeconfig: Path, options: dict[str, Any], killed: threading.Event | None = None) -> dict[str, Any]:
    """Run the task in this process, and return its result with the lines that it has `shown`."""
    host = import_module("tests.support.host").Host(kubeconfig, options.get("check_mode", False))
    query = host.query

    def query_unless_killed(*arguments: Any) -> Any:
        if killed and killed.is_set():
            raise Killed
        return query(*arguments)

    host.query = query_unless_killed
    own_options = {name: value for name, value in options.items() if name != "check_mode"}
    return {**drain(host, validated(OPTIONS, {"wait_timeout": _TIMEOUT, **own_options}), ""), "shown": host.shown}


def compare(rig: Rig, seed: int, with_kubectl: bool = True) -> Result:
    """Drain the cluster of a seed with our task, and a second one like it with kubectl."""
    case = Case.at_random(seed, f"ours-{seed}")
    rig.world.build(case)
    with rig.observer.recording(case) as record:
        task = run_drain(rig.world.plane.kubeconfig, case.options)
        faults = [] if task.get("failed") else _faults_at_the_end(rig.world, case, record)
    outcome, more_faults = _outcome(rig.world, case, record, task)
    rig.world.remove(case)
    faults += more_faults
    kubectl_outcome = _drain_with_kubectl(rig, Case.at_random(seed, f"kubectl-{seed}")) if with_kubectl else ""
    return Result(f"seed {seed}", WRONG if faults else outcome, faults, kubectl_outcome)


def _outcome(world: World, case: Case, record: Record, task: dict[str, Any]) -> tuple[str, list[str]]:
    if task.get("failed") and not task["changed"]:
        is_untouched = not record.changes and not _cordoned_nodes(world, case)
        return REFUSED, [] if is_untouched else ["a refused drain has changed something"]
    subjects = (line.partition(":")[0] for line in task["shown"] if "[downtime]" in line)
    announced = {name for text in subjects for name in re.findall(r"/([\w-]+)", text)}
    missing, gone_down = shortfalls(case, record), apps_gone_down(case, record)
    faults = [f"{app} was {count} short" for app, count in missing.items() if app not in announced or count > 1]
    faults += [f"{app} went down unannounced" for app in gone_down - announced]
    faults += [f"{app} had too many pods" for app in excesses(case, record)]
    if task.get("failed"):
        failed_rows = [row for row in task["workloads"] if row["action"] == "failed"]
        has_waited = any(finding["code"] == "eviction_waits" for row in failed_rows for finding in row["findings"])
        return WAITED, faults if has_waited else [*faults, task["msg"]]
    faults += [f"{name} was deleted, and not evicted" for name in record.deleted_pods]
    if run_drain(world.plane.kubeconfig, case.options)["changed"]:
        faults.append("a second run has changed something")
    return ANNOUNCED if missing or gone_down else DRAINED, faults


def _faults_at_the_end(world: World, case: Case, record: Record) -> list[str]:
    """Return what is wrong at the moment when a drain has succeeded."""
    pods, faults = world.pods(case), []
    for workload in case.workloads:
        app = workload["metadata"]["name"]
        own = [pod for pod in pods if pod["metadata"]["labels"]["app"] == app]
        if sum(is_ready(pod) and "deletionTimestamp" not in pod["metadata"] for pod in own) < record.ready_before[app]:
            faults.append(f"{app} has lost a ready pod")
        if workload["kind"] != "DaemonSet" and any("-old-" in pod["spec"].get("nodeName", "") for pod in own):
            faults.append(f"{app} is still on a drained node")
        if not all(pod["metadata"].get("ownerReferences") for pod in own):
            faults.append(f"{app} has a pod with no owner")
    if _cordoned_nodes(world, case) != [
        node["metadata"]["name"] for node in case.nodes if "-old-" in node["metadata"]["name"]
    ]:
        faults.append("the wrong nodes are cordoned")
    return faults


def _cordoned_nodes(world: World, case: Case) -> list[str]:
    return [node["metadata"]["name"] for node in case.nodes if world.kube.get(node)["spec"].get("unschedulable")]


def _drain_with_kubectl(rig: Rig, case: Case) -> str:
    world, plane = rig.world, rig.world.plane
    world.build(case)
    stranded_before = sum(map(is_stranded, world.pods(case)))
    command = [program("kubectl"), f"--kubeconfig={plane.kubeconfig}", f"--cache-dir={plane.directory}/cache", "drain"]
    command += ["-l", case.selector, "--ignore-daemonsets"]
    with rig.observer.recording(case) as record:
        with running(command, plane.directory / "kubectl.log") as process:
            while process.poll() is None and time.monotonic() < record.last_change + _SECONDS_OF_A_HANG:
                time.sleep(0.2)
            has_hung = process.poll() != 0
        with suppress(TimeoutError):
            eventually(lambda: time.monotonic() > record.last_change + 2 and world.has_settled(case), "the pods", 60)
    harms = {
        HUNG: has_hung,
        STRANDED: sum(map(is_stranded, world.pods(case))) > stranded_before,
        FAILED_JOB: any(map(world.has_job_ended, case.workloads)),
        DROPPED: shortfalls(case, record),
        WENT_DOWN: apps_gone_down(case, record),
    }
    world.remove(case)
    return next((harm for harm, has_happened in harms.items() if has_happened), DRAINED)


def strike(rig: Rig, mishap: str, write_number: int) -> Result:
    """Let a mishap happen at one write of a drain. After a kill, a second run must finish the drain."""
    world, case = rig.world, Case.of_each_kind(f"{mishap.replace(' ', '-')}-{write_number}")
    world.build(case, starts_on_old_nodes=True)
    killed, numbers, strike_times = threading.Event(), itertools.count(1), []

    def before(request: Request) -> Fault | None:
        if request.is_write and not killed.is_set() and next(numbers) == write_number:
            strike_times.append(time.monotonic())
            if mishap.startswith("killed"):
                killed.set()
                return Fault(400, is_forwarded=mishap == "killed after")
            return (
                Fault(int(mishap[-3:])) if mishap.startswith("error") else Fault(is_forwarded=mishap == "lost answer")
            )
        is_away = mishap == "outage" and strike_times and time.monotonic() < strike_times[0] + _SECONDS_OF_AN_OUTAGE
        return Fault(400) if killed.is_set() else Fault() if is_away else None

    with rig.observer.recording(case) as record, relay_to(world.plane) as relay:
        relay.before = before
        with suppress(Killed):
            task = run_drain(relay.kubeconfig, case.options, killed)
        if killed.is_set():
            # The next run meets the successors at another point of their start each time.
            time.sleep(write_number % 3)
            task = run_drain(world.plane.kubeconfig, case.options)
        faults = [task["msg"]] if task.get("failed") else _faults_at_the_end(world, case, record)
    outcome, more_faults = _outcome(world, case, record, task)
    world.remove(case)
    faults += more_faults if strike_times else ["the mishap has not happened"]
    return Result(f"{mishap} at write {write_number}", WRONG if faults else outcome, faults)


def results_of(jobs: Iterable[Callable[[], Result]], at_once: int = CASES_AT_ONCE) -> Iterator[Result]:
    """Run the jobs side by side, and yield each result as it comes."""
    with ThreadPoolExecutor(at_once) as pool:
        try:
            for future in as_completed([pool.submit(job) for job in jobs]):
                yield future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def main() -> None:
    """Run the proof, print its tally as it goes, and exit with 1 if a drain has gone wrong."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1000, help="of the first case; each further one takes the next")
    parser.add_argument("--at-once", type=int, default=CASES_AT_ONCE, help="how many cases run side by side")
    parser.add_argument("--no-kubectl", action="store_true", help="leave the comparison out")
    parser.add_argument("--faults", action="store_true", help="kill the run, and inject faults, at each write")
    arguments = parser.parse_args()
    tally: Counter[tuple[str, str]] = Counter()
    start = time.monotonic()

    def show_tally() -> None:
        print(f"After {time.monotonic() - start:.0f} s, {sum(tally.values())} cases:", flush=True)
        for (outcome, kubectl_outcome), count in sorted(tally.items()):
            print(f"  {count} {outcome}" + (f"; kubectl {kubectl_outcome}" if kubectl_outcome else ""), flush=True)

    with running_rig() as rig:
        seeds = range(arguments.seed, arguments.seed + arguments.cases)
        jobs = [partial(compare, rig, seed, not arguments.no_kubectl) for seed in seeds]
        if arguments.faults:
            numbers = range(1, WRITES_OF_EACH_KIND + 1)
            jobs = [partial(strike, rig, mishap, number) for mishap in MISHAPS for number in numbers]
        for result in results_of(jobs, arguments.at_once):
            tally[result.outcome, result.kubectl_outcome] += 1
            if result.outcome in (WRONG, WAITED):
                print(result, flush=True)
            if sum(tally.values()) % 50 == 0:
                show_tally()
    show_tally()
    sys.exit(any(outcome == WRONG for outcome, _kubectl_outcome in tally))


if __name__ == "__main__":
    main()
