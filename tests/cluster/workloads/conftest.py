import pytest

from ansible_collections.podspec.core.plugins.module_utils._workloads.plan import plan_workloads
from tests.support.planning import converge
from tests.support.relay import relay_to


@pytest.fixture
def apply(api, kube, namespace):
    """Applies settings to the workload named web, or takes any of the role's variables without their prefix."""

    def run(settings=None, **variables):
        request = {"namespace": namespace, "state": "present", "owner": "default", "preflight": "skip"}
        components = [{"name": "web", "settings": settings}]
        return converge(plan_workloads, api, kube, {**request, "components": components, **variables})

    return run


@pytest.fixture
def relay(cluster, ansible):
    with relay_to(cluster) as relay:
        ansible.environment["KUBECONFIG"] = str(relay.kubeconfig)
        yield relay
