"""Measures podspec.core.drain beside `kubectl drain`."""

from __future__ import annotations

from collections.abc import Iterator

from tools.bench.measure import Row, measure, measure_play
from tools.binaries import program
from tools.drain_proof_cases import START_SECONDS, Case
from tools.drain_proof_world import World, running_world

_WORKLOADS, _REPLICAS, _SECONDS_TO_START = 50, 2, 2


def rows() -> Iterator[Row]:
    """Measure the time until a node is empty, and all the successors of its pods are ready."""
    with running_world() as world:
        plane, ours = world.plane, _full_node(world, "ours")
        our_cost = measure_play([{"podspec.core.drain": ours.options}], plane.directory, plane.kubeconfig)
        world.remove(ours)
        theirs = _full_node(world, "theirs")
        kubectl = [program("kubectl"), f"--kubeconfig={plane.kubeconfig}", f"--cache-dir={plane.directory}/cache"]
        commands = (["drain", "-l", theirs.selector], ["rollout", "status", "deployment", "-n", theirs.name])
        their_seconds = sum(measure([*kubectl, *command], {}).wall for command in commands)
    work = f"`drain`, a node with 100 pods of {_WORKLOADS} Deployments, which take {_SECONDS_TO_START} s to start"
    yield Row.of_ratio(work, "`kubectl drain`, then `kubectl rollout status`", our_cost.wall / their_seconds, 1.5)


def _full_node(world: World, name: str) -> Case:
    case = Case(0, name)
    for pool in ("old", "new", "new"):
        case.add_node(pool, "a", cpu=64)
    for number in range(_WORKLOADS):
        template = case.add_workload("Deployment", f"app-{number}", _REPLICAS)["spec"]["template"]
        template["metadata"]["annotations"][START_SECONDS] = str(_SECONDS_TO_START)
    world.build(case, starts_on_old_nodes=True)
    return case
