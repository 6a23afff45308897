"""Running workloads for the tests of the wait."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._cluster import retries
from ansible_collections.podspec.core.plugins.module_utils._rollouts import troubles, workloads
from ansible_collections.podspec.core.plugins.module_utils._run import await_rollouts
from tests.support.live import RECORD
from tools.kube import eventually
from tools.kubelet import Kubelet
from tools.objects import workload


@pytest.fixture
def little_patience(monkeypatch):
    monkeypatch.setattr(retries, "_FIRST_PAUSE", 0.001)
    monkeypatch.setattr(await_rollouts, "_LONGEST_PAUSE", 0.2)
    monkeypatch.setattr(troubles, "PATIENCE", 0.7)
    monkeypatch.setattr(workloads, "PATIENCE", 0.7)
    monkeypatch.setattr(workloads, "SETTLING", 0.7)
    monkeypatch.setattr(workloads, "STUCK_PATIENCE", 0.7)


class Shop:
    """Running workloads. The moved pods of those in `broken` wait with this reason, or with None stay unready."""

    def __init__(self, kube, namespace):
        self.kube, self.namespace, self.broken, self.created = kube, namespace, {}, {}
        self.kubelet = Kubelet(kube, namespace, self._is_held)

    def _is_held(self, pod):
        name = pod["metadata"]["labels"]["app"]
        if name not in self.broken or pod["spec"].get("nodeSelector") != {"pool": "dedicated"}:
            return False
        if self.broken[name] and not pod["status"].get("containerStatuses"):
            state = {"waiting": {"reason": self.broken[name], "message": "hunter2"}}
            status = {"name": "app", "image": "app:1", "imageID": "", "ready": False, "restartCount": 3, "state": state}
            self.kube.patch(pod, {"status": {"containerStatuses": [status]}}, "status")
        return True

    def add(self, *names, kind="Deployment", spec=None, **options):
        for name in names:
            manifest = workload(kind, name, self.namespace, **options)
            self.created[name] = self.kube.create({**manifest, "spec": {**manifest["spec"], **(spec or {})}})
        ready = ("readyReplicas", "numberReady")
        wanted = 2 if kind == "DaemonSet" else options.get("replicas", 1)
        eventually(lambda: all(wanted in map(self.get(name)["status"].get, ready) for name in names), "the first pods")

    def get(self, name):
        return self.kube.get(self.created[name])

    def pods(self, name):
        return [pod for pod in self.kube.items("v1", "Pod", self.namespace) if pod["metadata"]["labels"]["app"] == name]

    def enforce(self, level):
        self.kube.patch(
            {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}},
            {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": level}}},
        )

    def is_as_created(self, name):
        stored = self.get(name)
        return stored["spec"] == self.created[name]["spec"] and RECORD not in str(stored["metadata"])


@pytest.fixture
def shop(kube, namespace, little_patience):
    shop = Shop(kube, namespace)
    with shop.kubelet.running():
        yield shop
