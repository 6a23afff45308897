"""The workloads role beside plain kubernetes.core.k8s."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from tools import objects
from tools.bench.measure import Cost, Row, measure_play
from tools.control_plane import ControlPlane, control_plane
from tools.kube import eventually
from tools.kubelet import Kubelet

_RUNS = 3
_TOLERATION = {"key": objects.POOL_KEY, "operator": "Equal", "value": objects.POOL_VALUE, "effect": "NoSchedule"}
_PATCHING = {"state": "patched", "merge_type": ["merge"]}

Task = dict[str, Any]


def rows() -> Iterator[Row]:
    with control_plane() as plane:
        objects.create_pools(plane.kube)
        ours, theirs, many = _Fleet(plane, "ours", 100), _Fleet(plane, "theirs", 100), _Fleet(plane, "many", 1000)
        role = ours.changing(ours.role, _RUNS)
        unchanged = measure_play(ours.role(), plane.directory, plane.kubeconfig, _RUNS)
        one_task = theirs.changing(theirs.one_task, _RUNS)
        large = many.changing(many.role, 2)
    with control_plane() as plane:  # A list across the cluster would else read the other fleets too.
        objects.create_pools(plane.kube)
        spread = _Fleet(plane, "spread", 1000, namespaces=100)
        wide = spread.changing(spread.role, 2)

    work, peer = "Role on 100 Deployments, all changing, every check on", "one `k8s` task with a ready-made list"
    ratio = role.wall / one_task.wall
    yield Row(work, peer, "at most 1.5x", f"{ratio:.2f}x", ratio <= 1.5)
    ratio = unchanged.wall / one_task.wall
    yield Row("The same, nothing to change", "that one task", "at most 0.7x", f"{ratio:.2f}x", ratio <= 0.7)
    time, memory = large.wall / role.wall, large.memory / role.memory
    measured = f"{time:.1f}x the time, {memory:.1f}x the memory"
    yield Row("Role on 1,000 Deployments", "itself on 100", "at most 10x in both", measured, max(time, memory) <= 10)
    time, memory = wide.wall / large.wall, wide.memory / large.memory
    measured = f"{time:.2f}x the time, {memory:.2f}x the memory"
    yield Row(
        "The same over 100 namespaces", "itself in one", "at most 1.3x in both", measured, max(time, memory) <= 1.3
    )


def batch_rows() -> Iterator[Row]:
    with control_plane() as plane, Kubelet(plane.kube).running(0.5):
        plane.start_scheduler()
        plane.start_controllers()
        objects.create_pools(plane.kube)
        costs = []
        for name, tasks in (("ours", _Fleet.role_in_batches), ("theirs", _Fleet.ten_tasks)):
            fleet = _Fleet(plane, name, 100)
            eventually(fleet.is_running, "the first pods", 300)
            costs.append(fleet.changing(partial(tasks, fleet), 1))
    ratio = costs[0].wall / costs[1].wall
    work = "Role on 100 running Deployments, in batches of ten"
    yield Row(work, "ten `k8s` list tasks with `wait`", "at most 1.0x", f"{ratio:.2f}x", ratio <= 1)


def record_rows() -> Iterator[Row]:
    with control_plane() as plane:
        few, many = (_again_and_undone(plane, count) for count in (100, 1000))
    measured = f"{many / few:.1f}x"
    work = "A second run and an undo, on a container with 1,000 variables set"
    yield Row(work, "the same with 100", "at most 10x", measured, many / few <= 10)


def _again_and_undone(plane: ControlPlane, count: int) -> float:
    name = plane.kube.create(objects.workload("Deployment", f"env-{count}", "default"))["metadata"]["name"]
    settings = {"env": {f"NAME_{number}": str(number) for number in range(count)}}
    options = {"namespace": "default", "components": [{"name": name, "settings": settings}], "preflight": "skip"}
    costs = [
        measure_play([{"podspec.core.apply": {**options, "state": state}}], plane.directory, plane.kubeconfig)
        for state in ("present", "present", "absent")
    ]
    return sum(each.wall for each in costs[1:])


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
        return all(each["status"].get("availableReplicas") for each in self._stored())

    def changing(self, tasks: Callable[[], list[Task]], runs: int) -> Cost:
        costs = []
        for _ in range(runs):
            self._disk = "hdd" if self._disk == "ssd" else "ssd"
            costs.append(measure_play(tasks(), self._plane.directory, self._plane.kubeconfig))
            stored = self._stored()
            if any(each["spec"]["template"]["spec"].get("nodeSelector") != {"disktype": self._disk} for each in stored):
                raise RuntimeError("a run left Deployments unchanged")
        return min(costs)

    def role(self, **more: Any) -> list[Task]:
        variables = {
            **more,
            "namespace": self._scope,
            "defaults": self._settings(),
            "components": [{"label_selector": f"fleet={self._name}"}],
        }
        prefixed = {f"workloads_{name}": value for name, value in variables.items()}
        return [{"import_role": {"name": "podspec.core.workloads"}, "vars": prefixed}]

    def role_in_batches(self) -> list[Task]:
        return self.role(serial=10, soak=0)

    def one_task(self) -> list[Task]:
        return [{"kubernetes.core.k8s": {"definition": [self._patch(name) for name in self._names], **_PATCHING}}]

    def ten_tasks(self) -> list[Task]:
        """With the shortest pause between its looks that the module allows."""
        patches, options = list(map(self._patch, self._names)), {**_PATCHING, "wait": True, "wait_sleep": 1}
        return [{"kubernetes.core.k8s": {"definition": patches[start::10], **options}} for start in range(10)]

    def _stored(self) -> list[dict[str, Any]]:
        everything = self._plane.kube.items("apps/v1", "Deployment")
        return [each for each in everything if each["metadata"]["labels"].get("fleet") == self._name]

    def _settings(self) -> dict[str, Any]:
        return {"nodeSelector": {"disktype": self._disk}, "tolerations": [_TOLERATION]}

    def _patch(self, name: str) -> dict[str, Any]:
        names = {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": name, "namespace": self._names[name]},
        }
        return {**names, "spec": {"template": {"spec": self._settings()}}}
