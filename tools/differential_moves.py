"""Compares the preflight's findings with what the real controllers then do, move by move.

Every move is carried out, also one that the preflight would stop. A pod starts once the real attach/detach controller
has given its node the pod's disks.
"""

from __future__ import annotations

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._findings.finding import Stops
from ansible_collections.podspec.core.plugins.module_utils._predict.predict import Judged, judge
from tools.binaries import program
from tools.control_plane import ControlPlane, control_plane, running
from tools.differential import RememberingApi, connect
from tools.differential_cases import Manifest
from tools.differential_move_cases import MoveCase
from tools.kube import Kube, KubeError, eventually
from tools.kubelet import Kubelet, is_ready

MOVES_AT_ONCE = 100
_CONTROLLERS = ("resourcequota", "attachdetach", "persistentvolume-binder")
# The scheduler retries a pod after a second, so a cluster that is still for longer than that has come to rest.
_STILL_SECONDS = 2.5


@dataclass
class Tally:
    """How often the findings came true, and a description of every workload for which they did not."""

    moves: int = 0
    passed: int = 0
    # Workloads are counted by a finding's code, and by whether that finding came true.
    findings: Counter[tuple[str, bool]] = field(default_factory=Counter)
    # An outage passed `fail` and left fewer pods running. A disagreement went against one of the other findings.
    outages: list[str] = field(default_factory=list)
    disagreements: list[str] = field(default_factory=list)
    false_alarms: list[str] = field(default_factory=list)


class State(NamedTuple):
    """The nodes of a workload's ready pods, by revision."""

    old: list[str]
    new: list[str]


def compare(moves: int, seed: int) -> Tally:
    """Carry out this many random moves, and compare what happens with the preflight's findings."""
    tally = Tally()
    for start in range(0, moves, MOVES_AT_ONCE):
        cases = [MoveCase(seed + number) for number in range(start, min(moves, start + MOVES_AT_ONCE))]
        with _cluster() as plane:
            _compare_cases(plane, cases, tally)
    return tally


@contextmanager
def _cluster() -> Iterator[ControlPlane]:
    with control_plane(()) as plane:
        config = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "clientConnection": {"kubeconfig": str(plane.kubeconfig), "qps": 1000, "burst": 1000},
            "leaderElection": {"leaderElect": False},
            "podMaxBackoffSeconds": 1,
        }
        path = plane.directory / "scheduler.json"
        path.write_text(json.dumps(config))
        plane.start_controllers(*_CONTROLLERS)
        with running([program("kube-scheduler"), f"--config={path}", "--secure-port=0"], path.with_suffix(".log")):
            yield plane


def _compare_cases(plane: ControlPlane, cases: list[MoveCase], tally: Tally) -> None:
    kube = plane.kube
    for case in cases:
        for manifest in (case.namespace, *case.nodes, *case.storage):
            kube.create(manifest)
    claims = ("v1", "PersistentVolumeClaim")
    eventually(lambda: all(claim["status"]["phase"] == "Bound" for claim in kube.items(*claims)), "the claims")
    for manifest in (workload for case in cases for workload in case.workloads):
        kube.create(manifest)
    eventually(lambda: kube.items("v1", "Pod"), "the controllers")
    before = _settle(kube)
    for case in cases:
        if case.has_quota:
            kube.create(case.quota([pod for pod in before if pod["metadata"]["namespace"] == case.name]))
    eventually(lambda: all(quota["status"].get("used") for quota in kube.items("v1", "ResourceQuota")), "the quotas")

    source = RememberingApi(connect(plane))
    moves = [case.moved() for case in cases]
    judged_moves = [judge(move, ClusterReader(source), lambda _warning: None, together=True) for move in moves]
    for manifest in (workload for move in moves for workload in move):
        kube.patch(manifest, {"spec": {"template": manifest["spec"]["template"]}})
    after = _settle(kube, [workload for case, move in zip(cases, moves) if case.has_quota for workload in move])
    for judged in judged_moves:
        _compare_move(judged, before, after, tally)


def _compare_move(move: list[Judged], before: list[Manifest], after: list[Manifest], tally: Tally) -> None:
    codes_of_move = {finding.code for judged in move for finding in judged.findings}
    stops = {finding.kind.stops for judged in move for finding in judged.findings}
    passes = Stops.UNDER_FAIL not in stops
    tally.moves += 1
    tally.passed += passes
    for judged in move:
        prediction, codes = judged.prediction, {finding.code for finding in judged.findings}
        was, now = _state(judged, before), _state(judged, after)
        running = now.old + now.new
        if prediction.workload.is_daemon:
            left = set(was.old) - {node.name for node in prediction.daemon_nodes}
            has_lost = bool(set(was.old) - left - set(running))
        else:
            left, has_lost = set(), len(running) < len(was.old)
        is_complete = len(now.new) == prediction.replicas and not now.old
        came_true = {
            "unschedulable": not now.new,
            "outage": has_lost,
            **dict.fromkeys(("too_few", "not_together", "rollout_blocked", "pods_stay"), not is_complete),
            "loses_nodes": left.isdisjoint(now.new),
        }
        story = f"{prediction.workload}: {was} -> {now}, wanted {prediction.replicas}\n  {judged.findings}"
        for code in codes & came_true.keys():
            tally.findings[code, came_true[code]] += 1
        if any(finding.code == "outage" and " would be " in finding.message for finding in judged.findings):
            tally.findings["outage that says `would`", has_lost] += 1
        if stops <= {Stops.NEVER} and "unknown" not in codes_of_move:
            tally.findings["(passes strict)", is_complete] += 1
            if not is_complete:
                tally.disagreements.append(story)
        if passes and has_lost:
            tally.outages.append(story)
        elif "unschedulable" in codes and now.new:
            tally.disagreements.append(story)
        elif "outage" in codes and not has_lost:
            tally.false_alarms.append(story)


def _state(judged: Judged, pods: list[Manifest]) -> State:
    workload, state = judged.prediction.workload, State([], [])
    for pod in filter(is_ready, pods):
        if (pod["metadata"]["namespace"], pod["metadata"]["labels"]["app"]) == (workload.namespace, workload.name):
            is_new = "env" in pod["spec"]["containers"][0]  # Every move adds an env variable.
            hosts = state.new if is_new else state.old
            hosts.append(pod["spec"]["nodeName"])
    return state


def _settle(kube: Kube, under_quota: list[Manifest] | None = None) -> list[Manifest]:
    """Act as the kubelet and the storage driver until nothing changes any more, and return the pods."""
    attached: set[tuple[str, str]] = set()

    def lacks_a_disk(pod: Manifest) -> bool:
        claims = (volume.get("persistentVolumeClaim") for volume in pod["spec"].get("volumes", ()))
        volumes = (f"{pod['metadata']['namespace']}-{claim['claimName']}" for claim in claims if claim)
        return any((volume, pod["spec"]["nodeName"]) not in attached for volume in volumes)

    kubelet = Kubelet(kube, unready=lacks_a_disk)
    seen, still_since, is_nudged = None, time.monotonic(), False
    while True:
        attached = _attach(kube)
        # A list of all pods in every round would cost more than the moves themselves.
        pending = kube.request("GET", "/api/v1/pods?fieldSelector=status.phase=Pending")["items"]
        total = kube.request("GET", "/api/v1/pods?limit=1")["metadata"].get("remainingItemCount")
        if any(pod["spec"].get("nodeName") and not lacks_a_disk(pod) for pod in pending):
            kubelet.sync()
        state = (attached, total, {(pod["metadata"]["uid"], pod["spec"].get("nodeName")) for pod in pending})
        if state != seen:
            seen, still_since, is_nudged = state, time.monotonic(), False
        elif time.monotonic() - still_since > _STILL_SECONDS:
            if is_nudged or not under_quota:
                return kube.items("v1", "Pod")
            _nudge(kube, under_quota)
            still_since, is_nudged = time.monotonic(), True
        time.sleep(0.8)


def _attach(kube: Kube) -> set[tuple[str, str]]:
    """Attach what the controller has asked for, and return every attached volume with its node."""
    attachments = kube.items("storage.k8s.io/v1", "VolumeAttachment")
    for attachment in attachments:
        if not attachment["status"]["attached"]:
            with suppress(KubeError):  # It has just been detached.
                kube.patch(attachment, {"status": {"attached": True}}, "status")
    return {
        (attachment["spec"]["source"]["persistentVolumeName"], attachment["spec"]["nodeName"])
        for attachment in attachments
    }


def _nudge(kube: Kube, workloads: list[Manifest]) -> None:
    """Change a label, so that controllers which a quota has refused try again without their growing delay."""
    namespaces = {workload["metadata"]["namespace"] for workload in workloads}
    all_replica_sets = kube.items("apps/v1", "ReplicaSet")
    replica_sets = (stored for stored in all_replica_sets if stored["metadata"]["namespace"] in namespaces)
    for owner in (*workloads, *replica_sets):
        kube.patch(owner, {"metadata": {"labels": {"nudged": str(time.monotonic_ns())}}})


def main() -> None:
    """Run the comparison from the command line, and exit with 1 if there is an outage or a disagreement."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=1000)
    parser.add_argument(
        "--seed", type=int, default=1000, help="the seed of the first move; each further one takes the next"
    )
    arguments = parser.parse_args()
    tally = compare(arguments.moves, arguments.seed)
    stories_by_heading = {
        "False alarm": tally.false_alarms,
        "Disagreement": tally.disagreements,
        "Outage": tally.outages,
    }
    for heading, stories in stories_by_heading.items():
        for story in stories:
            print(f"{heading}: {story}")
    for code in sorted({code for code, _came_true in tally.findings}):
        print(
            f"{code}: came true for {tally.findings[code, True]} workloads, and not for {tally.findings[code, False]}"
        )
    print(f"{tally.moves} moves, of which {tally.passed} passed `fail`; {len(tally.outages)} of those lost a pod")
    sys.exit(bool(tally.outages or tally.disagreements))


if __name__ == "__main__":
    main()
