from contextlib import suppress

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._awx.plan import plan_awx
from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import connect
from tests.support.planning import converge
from tools.binaries import ROOT
from tools.kube import KubeError, eventually


@pytest.fixture(scope="session")
def awx_api(cluster, kube):
    """A client that has not yet learnt that the kind is missing."""
    with suppress(KubeError):  # The molecule scenario may have been first.
        kube.create(yaml.safe_load((ROOT / "extensions/molecule/awx/files/crd.yml").read_text()))

    def is_served():
        with suppress(KubeError, KeyError):
            return kube.items("awx.ansible.com/v1beta1", "AWX") is not None

    eventually(is_served, "the AWX kind")
    return connect({"kubeconfig": str(cluster.kubeconfig)})


class Awx:
    def __init__(self, api, kube, namespace, spec):
        self._api, self._kube = api, kube
        metadata = {"name": "demo", "namespace": namespace}
        self.original = kube.create(
            {"apiVersion": "awx.ansible.com/v1beta1", "kind": "AWX", "metadata": metadata, "spec": spec}
        )
        self._request = {**metadata, "state": "present", "preflight": "skip"}

    stored = property(lambda self: self._kube.get(self.original))
    spec = property(lambda self: self.stored["spec"])

    def edit(self, **fields):
        self._kube.patch(self.original, {"spec": fields})

    def apply(self, defaults=None, variables=None, **components):
        request = {**self._request, "defaults": defaults, "components": components, **(variables or {})}
        return converge(plan_awx, self._api, self._kube, request)

    def undo(self):
        return self.apply("a mistake: [", {"state": "absent"})


@pytest.fixture
def create_awx(awx_api, kube, namespace):
    return lambda **spec: Awx(awx_api, kube, namespace, spec)
