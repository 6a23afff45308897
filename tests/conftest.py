"""The fixtures that every test may use, and the isolation of the tests from the user's own cluster."""

import gc
import itertools
import os
import tempfile

import pytest
from ansible.plugins.loader import init_plugin_loader
from hypothesis import HealthCheck, settings

from tests.support.playbooks import Ansible
from tools import binaries, objects
from tools.control_plane import control_plane

os.environ["ANSIBLE_COLLECTIONS_PATH"] = str(binaries.BUILD)
init_plugin_loader([str(binaries.BUILD)])

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

# kubernetes.core reads these even when it is given a kubeconfig.
for name in [name for name in os.environ if name.startswith(("K8S_AUTH_", "KUBE"))]:
    del os.environ[name]

pytest_plugins = [f"tests.fixtures.{name}" for name in ("admission", "awx", "custom", "workloads")]

_namespace_numbers = itertools.count()
# Owners come before what they own, so that no controller creates again what has just been deleted.
_KINDS_WITH_PODS = (
    ("batch/v1", "CronJob"),
    ("batch/v1", "Job"),
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("apps/v1", "DaemonSet"),
    ("apps/v1", "ReplicaSet"),
    ("v1", "Pod"),
)


def pytest_collection_finish():
    """Spare the garbage collector from walking through everything that the tests have imported, again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def programs():
    """Skip the test on a platform for which conda-forge has no Kubernetes programs."""
    if not binaries.AVAILABLE:
        pytest.skip(binaries.UNAVAILABLE)


@pytest.fixture(scope="session")
def cluster(programs, tmp_path_factory):
    """A shared control plane with a scheduler, controllers and two pools. Leave its nodes as they are."""
    # pytest must choose its directory before the default moves. Below the new one, Ansible's socket path is too long.
    tmp_path_factory.getbasetemp()
    with control_plane() as plane, pytest.MonkeyPatch.context() as patch:
        # kubernetes.core caches its discovery in the temporary directory.
        patch.setattr(tempfile, "tempdir", str(plane.directory))
        plane.start_scheduler()
        plane.start_controllers()
        objects.create_pools(plane.kube)
        yield plane


@pytest.fixture(scope="session")
def kube(cluster):
    """A client for the shared control plane that shares no code with the collection's."""
    return cluster.kube


@pytest.fixture(scope="session")
def api(cluster):
    """The collection's own client."""
    from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import connect

    return connect({"kubeconfig": str(cluster.kubeconfig)})


@pytest.fixture
def host(cluster):
    """A stand-in for the task's host, which runs a command in this process."""
    from tests.support.host import Host

    return Host(cluster.kubeconfig)


@pytest.fixture
def namespace(kube):
    """The name of a new namespace, whose workloads and pods are deleted after the test.

    The namespace itself stays. Deleting one takes the control plane more time than most tests do.
    """
    name = f"test-{next(_namespace_numbers)}"
    kube.create(objects.namespace(name))
    yield name
    for api_version, kind in _KINDS_WITH_PODS:
        options = "gracePeriodSeconds=0&propagationPolicy=Background"
        kube.request("DELETE", f"{kube.path(api_version, kind, name)}?{options}")


@pytest.fixture
def offline_ansible(tmp_path):
    """Ansible's programs, with no cluster to reach."""
    return Ansible(tmp_path)


@pytest.fixture
def ansible(tmp_path, cluster):
    """Ansible's programs, with the shared control plane as their cluster."""
    return Ansible(tmp_path, cluster.kubeconfig)


@pytest.fixture
def kustomize(programs, monkeypatch, tmp_path_factory):
    """Make the pinned kubectl the only program that can render a kustomization."""
    folder = tmp_path_factory.mktemp("path")
    (folder / "kubectl").symlink_to(binaries.program("kubectl"))
    monkeypatch.setenv("PATH", str(folder))
    return folder
