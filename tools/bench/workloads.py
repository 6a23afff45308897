"""The workloads role beside plain kubernetes.core.k8s."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from tools import objects
from tools.bench.measure import Cost, Row, measure_play
from tools.control_plane import ControlPlane, control_plane

_RUNS = 3
_TOLERATION = {"key": objects.POOL_KEY, "operator": "Equal", "value": objects.POOL_VALUE, "effect": "NoSchedule"}
_PATCHING = {"state": "patched", "merge_type": ["merge"]}

Task = dict[str, Any]


def rows() -> Iterator[Row]:
    with control_plane() as plane:
        objects.create_pools(plane.kube)
        ours, theirs, many = _Fleet(plane, "ours", 100), _Fleet(plane, "theirs", 100), _Fleet(plane, "many", 1000)
        role = ours.changing(ours.role, _RUNS)
        unchanged = measure_play([ours.role()], plane.directory, plane.kubeconfig, _RUNS)
        one_task = theirs.changing(theirs.one_task, _RUNS)
        large = many.changing(many.role, 2)

    work, peer = "Role on 100 Deployments, all changing, every check on", "one `k8s` task with a ready-made list"
    ratio = role.wall / one_task.wall
    yield Row(work, peer, "at most 1.5x", f"{ratio:.2f}x", ratio <= 1.5)
    ratio = unchanged.wall / one_task.wall
    yield Row("The same, nothing to change", "that one task", "at most 0.7x", f"{ratio:.2f}x", ratio <= 0.7)
    time, memory = large.wall / role.wall, large.memory / role.memory
    measured = f"{time:.1f}x the time, {memory:.1f}x the memory"
    yield Row("Role on 1,000 Deployments", "itself on 100", "at most 10x in both", measured, max(time, memory) <= 10)


class _Fleet:
    """Deployments in a namespace of their own, which each run moves to the other kind of disk."""

    def __init__(self, plane: ControlPlane, namespace: str, count: int) -> None:
        self._plane, self._namespace = plane, namespace
        self._names = [f"app-{number}" for number in range(count)]
        self._disk = ""
        plane.kube.create(objects.namespace(namespace))
        for name in self._names:
            plane.kube.create(objects.workload("Deployment", name, namespace))

    def changing(self, task: Callable[[], Task], runs: int) -> Cost:
        costs = []
        for _ in range(runs):
            self._disk = "hdd" if self._disk == "ssd" else "ssd"
            costs.append(measure_play([task()], self._plane.directory, self._plane.kubeconfig))
            stored = self._plane.kube.items("apps/v1", "Deployment", self._namespace)
            if any(each["spec"]["template"]["spec"].get("nodeSelector") != {"disktype": self._disk} for each in stored):
                raise RuntimeError("a run left Deployments unchanged")
        return min(costs)

    def role(self) -> Task:
        variables = {
            "namespace": self._namespace,
            "defaults": self._settings(),
            "components": [{"label_selector": "app"}],
        }
        prefixed = {f"workloads_{name}": value for name, value in variables.items()}
        return {"import_role": {"name": "podspec.core.workloads"}, "vars": prefixed}

    def one_task(self) -> Task:
        return {"kubernetes.core.k8s": {"definition": [self._patch(name) for name in self._names], **_PATCHING}}

    def _settings(self) -> dict[str, Any]:
        return {"nodeSelector": {"disktype": self._disk}, "tolerations": [_TOLERATION]}

    def _patch(self, name: str) -> dict[str, Any]:
        names = {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": name, "namespace": self._namespace},
        }
        return {**names, "spec": {"template": {"spec": self._settings()}}}
