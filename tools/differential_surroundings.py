"""Compares what we say of autoscalers, unbound claims and shared budgets with what the real controllers then do."""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NamedTuple

from ansible_collections.podspec.core.plugins.module_utils._commands.apply.command import apply
from ansible_collections.podspec.core.plugins.module_utils._commands.apply.request import OPTIONS
from ansible_collections.podspec.core.plugins.plugin_utils._options import validated
from tools import objects
from tools.differential_surroundings_cases import (
    PROVISIONER,
    provisioned_volume,
    with_autoscaler,
    with_shared_budget,
    with_unbound_claims,
)
from tools.drain_proof_cases import ZONE, Case, Manifest
from tools.drain_proof_world import World, is_stranded, running_world, watching
from tools.kube import KubeError, eventually
from tools.kubelet import is_ready

CASES_AT_ONCE = 18
_CONTROLLERS = ("horizontalpodautoscaling", "persistentvolume-binder")
# The scheduler tries a pod again within ten seconds of a change to a volume.
_STILL_SECONDS = 12
_TIMEOUT = 180


class Result(NamedTuple):
    """What we have said of one case, and how the cluster has differed from that, if it has."""

    subject: str
    outcome: str
    disagreement: str = ""


class ReadyCounts:
    """Follows every change to every pod, and keeps the fewest ready pods that each namespace has had."""

    def __init__(self) -> None:
        self._ready: dict[str, set[str]] = {}
        self.fewest: dict[str, int] = {}

    def on_pod(self, event: str, pod: Manifest) -> None:
        """Take in one change."""
        metadata = pod["metadata"]
        ready = self._ready.setdefault(metadata["namespace"], set())
        is_serving = event != "DELETED" and "deletionTimestamp" not in metadata and is_ready(pod)
        (ready.add if is_serving else ready.discard)(metadata["uid"])
        if metadata["namespace"] in self.fewest:
            self.fewest[metadata["namespace"]] = min(self.fewest[metadata["namespace"]], len(ready))


class Rig(NamedTuple):
    """A world with its observer."""

    world: World
    ready_counts: ReadyCounts


def compare(cases: int, seed: int) -> list[Result]:
    """Return the results of this many cases of each of the three subjects."""
    comparisons: list[Callable[[Rig, int], Result]] = [_compare_autoscaler, _compare_claims, _compare_budget]
    with _running_rig() as rig, ThreadPoolExecutor(CASES_AT_ONCE) as pool:
        seeds = range(seed, seed + cases)
        futures = [pool.submit(comparison, rig, own_seed) for own_seed in seeds for comparison in comparisons]
        return [future.result() for future in futures]


@contextmanager
def _running_rig() -> Iterator[Rig]:
    with running_world(*_CONTROLLERS) as world:
        ready_counts = ReadyCounts()
        with watching(world.plane, "pods", ready_counts.on_pod):
            yield Rig(world, ready_counts)


def _compare_autoscaler(rig: Rig, seed: int) -> Result:
    world, case = rig.world, with_autoscaler(seed)
    [deployment], [autoscaler] = case.workloads, case.companions
    row = _judged_and_created(world, case)
    eventually(lambda: world.kube.get(autoscaler)["status"].get("conditions"), "the autoscaler", _TIMEOUT)
    running_count = _settle(world, case)
    said, seen = (row["replicas"], row["replicas_fit"]), (world.kube.get(deployment)["spec"]["replicas"], running_count)
    world.remove(case)
    outcome = "all fit" if row["replicas_fit"] >= row["replicas"] else "too few fit"
    is_same = (said[0], min(said)) == seen
    return Result("autoscaler", outcome, "" if is_same else f"{case.name}: we said {said}, and it came to {seen}")


def _compare_claims(rig: Rig, seed: int) -> Result:
    world, case = rig.world, with_unbound_claims(seed)
    row = _judged_and_created(world, case)
    running_count = _settle(world, case)
    world.remove(case)
    is_same = row["verdict"] == "unknown" or row["replicas_fit"] == running_count
    outcome = "too few fit" if row["verdict"] == "fits" and row["replicas_fit"] < row["replicas"] else row["verdict"]
    return Result("claims", outcome, "" if is_same else f"{case.name}: {running_count} pods run, and we said {row}")


def _compare_budget(rig: Rig, seed: int) -> Result:
    """Change all the workloads at once, and then in batches, and compare the pods lost with the budget's own status."""
    world, case = rig.world, with_shared_budget(seed)
    [budget], pod_count = case.companions, sum(map(case.pod_count, case.workloads))
    for manifest in (objects.namespace(case.name), *case.nodes, *case.workloads, budget):
        world.kube.create(manifest)

    def change(value: str, **options: Any) -> tuple[bool, int]:
        eventually(lambda: world.kube.get(budget)["status"]["currentHealthy"] == pod_count, "the budget", _TIMEOUT)
        rig.ready_counts.fewest[case.name] = pod_count
        rows = _applied(world, case, value, **options)
        codes = {finding["code"] for row in rows for finding in row["findings"]}
        return "exceeds_budget" in codes, pod_count - rig.ready_counts.fewest.pop(case.name)

    is_reported, lost_at_once = change("all at once", preflight="warn")
    _is_reported, lost_in_batches = change("in batches", serial=len(case.workloads), soak=0)
    eventually(lambda: world.kube.get(budget)["status"]["currentHealthy"] == pod_count, "the budget", _TIMEOUT)
    # No order of writes helps against a workload that exceeds the budget by itself.
    allowed = max(world.kube.get(budget)["status"]["disruptionsAllowed"], *map(_most_down, case.workloads))
    world.remove(case)
    is_same = lost_in_batches <= allowed and (is_reported or lost_at_once <= allowed)
    story = f"{case.name}: {lost_at_once} pods went down at once and {lost_in_batches} in batches, of {allowed} allowed"
    return Result("budget", "exceeds_budget" if is_reported else "within the budget", "" if is_same else story)


def _most_down(workload: Manifest) -> int:
    strategy = workload["spec"].get("strategy")
    if workload["kind"] == "StatefulSet" or (strategy and "rollingUpdate" in strategy):
        return 1
    return workload["spec"]["replicas"] if strategy else 0


def _judged_and_created(world: World, case: Case) -> dict[str, Any]:
    """Ask about the case's workload, with its companions as manifests, and then create them all."""
    for manifest in (objects.namespace(case.name), *case.nodes):
        world.kube.create(manifest)
    manifests = [*case.companions, *case.workloads]
    [row] = import_module("tests.support.asking").asked(world.plane.kubeconfig, definition=manifests)["workloads"]
    for manifest in manifests:
        world.kube.create(manifest)
    return dict(row)


def _applied(world: World, case: Case, value: str, **options: Any) -> list[dict[str, Any]]:
    task = {"namespace": case.name, "components": [{"all": True}], "defaults": {"env": {"CHANGED": value}}}
    task_options = validated(OPTIONS, {**task, "wait": True, "wait_timeout": _TIMEOUT, **options})
    host = import_module("tests.support.host").Host(world.plane.kubeconfig)
    return list(host.run(apply, task_options, "").rows)


def _settle(world: World, case: Case) -> int:
    """Act as the provisioner until nothing changes any more, and return how many pods are ready."""
    seen, still_since = None, time.monotonic()
    while True:
        _provision(world, case)
        pods = world.pods(case)
        state = {(pod["metadata"]["uid"], is_ready(pod)) for pod in pods}
        is_at_rest = all(is_ready(pod) or is_stranded(pod) for pod in pods)
        if state != seen:
            seen, still_since = state, time.monotonic()
        elif time.monotonic() - still_since > (_STILL_SECONDS if is_at_rest else _TIMEOUT):
            return sum(map(is_ready, pods))
        time.sleep(1)


def _provision(world: World, case: Case) -> None:
    zones = {node["metadata"]["name"]: node["metadata"]["labels"][ZONE] for node in case.nodes}
    for claim in world.kube.items("v1", "PersistentVolumeClaim", case.name):
        annotations = claim["metadata"].get("annotations", {})
        node_name = annotations.get("volume.kubernetes.io/selected-node")
        is_ours = annotations.get("volume.kubernetes.io/storage-provisioner") == PROVISIONER
        if node_name and is_ours and claim["status"]["phase"] == "Pending":
            with suppress(KubeError):  # The volume was made in the round before.
                world.kube.create(provisioned_volume(claim, zones[node_name]))


def main() -> None:
    """Run the comparison from the command line, and exit with 1 if there is a disagreement."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100, help="for each of the three subjects")
    parser.add_argument("--seed", type=int, default=1000, help="of the first case; each further one takes the next")
    arguments = parser.parse_args()
    results = compare(arguments.cases, arguments.seed)
    disagreements = [result.disagreement for result in results if result.disagreement]
    for (subject, outcome), count in sorted(Counter(result[:2] for result in results).items()):
        print(f"{subject}: {count} {outcome}")
    print(*disagreements, f"{len(disagreements)} of {len(results)} cases disagree", sep="\n")
    sys.exit(bool(disagreements))


if __name__ == "__main__":
    main()
