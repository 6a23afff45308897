"""A namespace on otherwise empty nodes, under the real controllers, for tests of the preflight."""

import itertools

from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import connect
from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._plan.checks import read_check
from ansible_collections.podspec.core.plugins.module_utils._predict.candidate import Candidate
from ansible_collections.podspec.core.plugins.module_utils._predict.predict import judge
from ansible_collections.podspec.core.plugins.module_utils._predict.preflight import preflight
from ansible_collections.podspec.core.plugins.module_utils._report.results import prediction_result
from tests.support.placement import ARCH, GPU, POOL_TAINT, ZONE, node, thing, workload
from tools.kube import eventually
from tools.kubelet import Kubelet

PRESSURE = {"key": "node.kubernetes.io/disk-pressure", "effect": "NoSchedule"}
NODES = [
    node("a1", {ZONE: "a", "pool": "shared", ARCH: "amd64"}),
    node("a2", {ZONE: "a", "pool": "shared", ARCH: "amd64"}),
    node("b1", {ZONE: "b", "pool": "shared", ARCH: "amd64"}, cpu="2"),
    node("cordoned", {"pool": "shared"}, cordoned=True),
    node("dedicated", {"pool": "dedicated", ARCH: "arm64"}, [POOL_TAINT]),
    node("gpu", {"pool": "gpu"}, [{"key": GPU, "effect": "NoSchedule"}], **{GPU: "2"}),
    node("pressed", {"pool": "shared"}, [PRESSURE]),
]
DEDICATED = {"nodeSelector": {"pool": "dedicated"}, "tolerations": [POOL_TAINT]}
TYPO = {"nodeSelector": {"pool": "dedicatd"}}
_numbers = itertools.count()


class Shop:
    """A namespace of one test, with ways to fill it and to ask the preflight about it."""

    def __init__(self, plane):
        self.kube = plane.kube
        self.name = f"shop-{next(_numbers)}"
        self.kubeconfig = str(plane.kubeconfig)
        self.api = connect({"kubeconfig": self.kubeconfig})
        self.created = []
        self.warned = []

    def workload(self, *arguments, **options):
        """Return a workload in this namespace."""
        return workload(*arguments, namespace=self.name, **options)

    def check(self, *manifests, mode="warn", api=None, dry_runs=True, **options):
        """Return the preflight's placements."""
        check = read_check({"preflight": mode}, "workloads_", self.warned.append)._replace(**options)
        candidates = list(map(Candidate, manifests))
        return preflight(ClusterReader(api or self.api), candidates, check, self.warned.append, dry_runs)

    def predict(self, manifest):
        """Return the result for one workload, as placement_info gives it."""
        return prediction_result(judge([manifest], ClusterReader(self.api), self.warned.append)[0].placement())

    def refusal(self, *manifests, api=None, mode="fail"):
        """Return the preflight's refusals as one text, which is empty if the run may go on."""
        return " ".join(placement.refusal for placement in self.check(*manifests, mode=mode, api=api)).strip()

    def findings(self, *manifests, api=None):
        """Return the messages for the last workload, by code."""
        return {finding.code: finding.message for finding in self.check(*manifests, api=api)[-1].findings}

    def create(self, manifest):
        """Create an object, which is deleted after the test."""
        self.created.append(self.kube.create(manifest))

    def run(self, manifest, count):
        """Create a workload, and return the nodes of the namespace's pods once the scheduler has seen `count` pods."""
        self.create(manifest)
        eventually(lambda: self.hosts() is not None and len(self.decided()) == count, "the scheduler")
        return self.hosts()

    def limit(self, hard, **spec):
        """Create a quota, and return it once its controller has counted the use."""
        quota = thing("ResourceQuota", "team", self.name, spec={"hard": hard, **spec})
        self.create(quota)
        eventually(lambda: len(self.kube.get(quota)["status"].get("used", ())) == len(hard), "the quota controller")
        return quota

    def decided(self):
        """Return the pods that the scheduler has bound or refused."""
        return [pod for pod in self.kube.items("v1", "Pod", self.name) if pod["status"].get("conditions")]

    def hosts(self):
        """Start the pods that have a node, and return the names of those nodes."""
        Kubelet(self.kube, self.name).sync()
        return sorted(pod["spec"]["nodeName"] for pod in self.decided() if pod["spec"].get("nodeName"))

    def account(self, *resources):
        """Return a client that may list only these resources, and create nothing."""
        user = self.name
        rules = [{"apiGroups": ["*"], "resources": ["limitranges", "priorityclasses", *resources], "verbs": ["list"]}]
        binding = {"roleRef": {"kind": "ClusterRole", "name": user}, "subjects": [{"kind": "User", "name": user}]}
        for manifest in (thing("ClusterRole", user, rules=rules), thing("ClusterRoleBinding", user, **binding)):
            self.kube.create({**manifest, "apiVersion": "rbac.authorization.k8s.io/v1"})
        review = {"spec": {"user": user, "resourceAttributes": {"verb": "list", "resource": "limitranges"}}}
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        eventually(lambda: self.kube.request("POST", path, review)["status"]["allowed"], "the role to count")
        return connect({"kubeconfig": self.kubeconfig, "impersonate_user": user})
