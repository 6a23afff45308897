import pytest

from ansible_collections.podspec.core.plugins.module_utils._admission.placement import Placement
from ansible_collections.podspec.core.plugins.module_utils._admission.plan import plan_admission
from ansible_collections.podspec.core.plugins.module_utils._admission.probe import wait_for_policy
from tests.support.planning import converge


class Policy:
    """A policy that is named after the test's namespace, and acts only there."""

    def __init__(self, api, kube, namespace):
        self._api, self._kube, self.name = api, kube, namespace

    @property
    def stored(self):
        kinds = ("MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding")
        found = [each for kind in kinds for each in self._kube.items("admissionregistration.k8s.io/v1beta1", kind)]
        return [each for each in found if each["metadata"]["name"] == self.name]

    def apply(self, settings, **variables):
        request = {"name": self.name, "namespaces": [self.name], "state": "present", "preflight": "skip"}
        planned = converge(plan_admission, self._api, self._kube, {**request, "settings": settings, **variables})
        self.placement = Placement(**planned.plan["expected"]["placement"])
        self.is_shown = wait_for_policy(self._api, self.name, self.placement, True, 60, planned.warnings.append)
        return planned

    def pod(self, metadata=None, dry_run=True, **spec):
        """A pod as the API server admits it."""
        metadata = {"generateName": "pod-", "namespace": self.name, **(metadata or {})}
        spec = {"containers": [{"name": "app", "image": "app:1"}], **spec}
        return self._kube.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}, dry_run)


@pytest.fixture
def policy(api, kube, namespace):
    policy = Policy(api, kube, namespace)
    yield policy
    for each in policy.stored:
        kube.delete(each)
