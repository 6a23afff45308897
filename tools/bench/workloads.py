"""Measures the workloads role beside plain kubernetes.core.k8s."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from tests.support.relay import relay_to
from tools import objects
from tools.bench.measure import Cost, Row, measure_play
from tools.control_plane import ControlPlane, control_plane
from tools.kube import eventually
from tools.kubelet import Kubelet

_RUNS = 3
_SECONDS_AWAY = 0.04
_TOLERATION = {"key": objects.POOL_KEY, "operator": "Equal", "value": objects.POOL_VALUE, "effect": "NoSchedule"}
_PATCHING = {"state": "patched", "merge_type": ["merge"]}
_ALL_CHANGING = "Role on 100 Deployments, all changing, every check on"

Task = dict[str, Any]


def rows() -> Iterator[Row]:
    """Measure the role on a nearby API server, with 100 Deployments and with 1,000."""
    with control_plane() as plane:
        objects.create_pools(plane.kube)
        ours, theirs, many = _Fleet(plane, "ours", 100), _Fleet(plane, "theirs", 100), _Fleet(plane, "many", 1000)
        role = ours.cost_of_change(ours.role, _RUNS)
        unchanged = measure_play(ours.role(), plane.directory, plane.kubeconfig, _RUNS)
        one_task = theirs.cost_of_change(theirs.one_task, _RUNS)
        large = many.cost_of_change(many.role, 2)
    # On the same control plane, a list across the cluster would read the other fleets too.
    with control_plane() as plane:
        objects.create_pools(plane.kube)
        spread = _Fleet(plane, "spread", 1000, namespaces=100)
        wide = spread.cost_of_change(spread.role, 2)

    yield Row.of_ratio(_ALL_CHANGING, "one `k8s` task with a ready-made list", role.wall / one_task.wall, 1.5)
    yield Row.of_ratio("The same, nothing to change", "that one task", unchanged.wall / one_task.wall, 0.7)
    yield _growth_row("Role on 1,000 Deployments", "itself on 100", large, role, 10)
    yield _growth_row("The same over 100 namespaces", "itself in one", wide, large, 1.3)


def distant_rows() -> Iterator[Row]:
    """Measure the role through a relay that holds each request back."""
    with control_plane() as plane, relay_to(plane) as relay:
        objects.create_pools(plane.kube)
        relay.before = lambda _request: time.sleep(_SECONDS_AWAY)
        ours, theirs = _Fleet(plane, "ours", 100), _Fleet(plane, "theirs", 100)
        role = ours.cost_of_change(ours.role, _RUNS, relay.kubeconfig)
        one_task = theirs.cost_of_change(theirs.one_task, _RUNS, relay.kubeconfig)
    work = f"{_ALL_CHANGING}, with the API server 40 ms away"
    yield Row.of_ratio(work, "one `k8s` task, as far away", role.wall / one_task.wall, 1.1)


def _growth_row(work: str, peer: str, cost: Cost, peer_cost: Cost, limit: float) -> Row:
    wall, memory = cost.wall / peer_cost.wall, cost.peak_mib / peer_cost.peak_mib
    measured = f"{wall:.2f}x the time, {memory:.2f}x the memory"
    return Row(work, peer, f"at most {limit}x in both", measured, max(wall, memory) <= limit)


def batch_rows() -> Iterator[Row]:
    """Measure a move in batches, with pods that have to become ready."""
    with control_plane() as plane, Kubelet(plane.kube).running(0.5):
        plane.start_scheduler()
        plane.start_controllers()
        objects.create_pools(plane.kube)
        costs = []
        for name, tasks in (("ours", _Fleet.role_in_batches), ("theirs", _Fleet.ten_tasks)):
            fleet = _Fleet(plane, name, 100)
            eventually(fleet.is_running, "the first pods", 300)
            costs.append(fleet.cost_of_change(partial(tasks, fleet), 1))
    work = "Role on 100 running Deployments, in batches of ten"
    yield Row.of_ratio(work, "ten `k8s` list tasks with `wait`", costs[0].wall / costs[1].wall, 1.0)


def record_rows() -> Iterator[Row]:
    """Measure how the time grows with the size of the undo record."""
    with control_plane() as plane:
        few, many = (_again_and_undone(plane, count) for count in (100, 1000))
    work = "A second run and an undo, on a container with 1,000 variables set"
    yield Row.of_ratio(work, "the same with 100", many / few, 10)


def _again_and_undone(plane: ControlPlane, count: int) -> float:
    name = plane.kube.create(objects.workload("Deployment", f"env-{count}", "default"))["metadata"]["name"]
    settings = {"env": {f"NAME_{number}": str(number) for number in range(count)}}
    options = {"namespace": "default", "components": [{"name": name, "settings": settings}], "preflight": "skip"}
    costs = [
        measure_play([{"podspec.core.apply": {**options, "state": state}}], plane.directory, plane.kubeconfig)
        for state in ("present", "present", "absent")
    ]
    return sum(cost.wall for cost in costs[1:])


class _Fleet:
    """Deployments in namespaces of their own, which each run moves to the other kind of disk."""

    def __init__(self, plane: ControlPlane, name: str, count: int, namespaces: int = 1) -> None:
        self._plane, self._name, self._disk = plane, name, ""
        self._scope = name if namespaces == 1 else "*"
        places = [name] if namespaces == 1 else [f"{name}-{number}" for number in range(namespaces)]
        self._names = {f"app-{number}": places[number % namespaces] for number in range(count)}
        for place in places:
            plane.kube.create(objects.namespace(place))
        for app, place in self._names.items():
            plane.kube.create(objects.workload("Deployment", app, place, {"fleet": name}))

    def is_running(self) -> bool:
        """Return whether every Deployment has a pod that is available."""
        return all(deployment["status"].get("availableReplicas") for deployment in self._stored())

    def cost_of_change(self, tasks: Callable[[], list[Task]], runs: int, kubeconfig: Path | None = None) -> Cost:
        """Return the cost of the quickest of several moves, and check that each has reached every Deployment."""
        costs = []
        for _ in range(runs):
            self._disk = "hdd" if self._disk == "ssd" else "ssd"
            costs.append(measure_play(tasks(), self._plane.directory, kubeconfig or self._plane.kubeconfig))
            pod_specs = [deployment["spec"]["template"]["spec"] for deployment in self._stored()]
            if any(pod_spec.get("nodeSelector") != {"disktype": self._disk} for pod_spec in pod_specs):
                raise RuntimeError("a run left Deployments unchanged")
        return min(costs)

    def role(self, **options: Any) -> list[Task]:
        """Return the tasks that make the move with the role."""
        variables = {
            **options,
            "namespace": self._scope,
            "defaults": self._settings(),
            "components": [{"label_selector": f"fleet={self._name}"}],
        }
        prefixed = {f"workloads_{name}": value for name, value in variables.items()}
        return [{"import_role": {"name": "podspec.core.workloads"}, "vars": prefixed}]

    def role_in_batches(self) -> list[Task]:
        """Return the tasks that make the move with the role, in batches of ten."""
        return self.role(serial=10, soak=0)

    def one_task(self) -> list[Task]:
        """Return one k8s task that makes the move."""
        return [{"kubernetes.core.k8s": {"definition": [self._patch(name) for name in self._names], **_PATCHING}}]

    def ten_tasks(self) -> list[Task]:
        """Return ten k8s tasks that make the move and wait, with the shortest pause that the module allows."""
        patches, options = list(map(self._patch, self._names)), {**_PATCHING, "wait": True, "wait_sleep": 1}
        return [{"kubernetes.core.k8s": {"definition": patches[start::10], **options}} for start in range(10)]

    def _stored(self) -> list[dict[str, Any]]:
        everything = self._plane.kube.items("apps/v1", "Deployment")
        return [stored for stored in everything if stored["metadata"]["labels"].get("fleet") == self._name]

    def _settings(self) -> dict[str, Any]:
        return {"nodeSelector": {"disktype": self._disk}, "tolerations": [_TOLERATION]}

    def _patch(self, name: str) -> dict[str, Any]:
        names = {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": name, "namespace": self._names[name]},
        }
        return {**names, "spec": {"template": {"spec": self._settings()}}}
