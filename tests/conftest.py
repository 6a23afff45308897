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


@pytest.fixture(scope="session")
def programs():
    """For any test that runs a conda-forge program."""
    if not binaries.AVAILABLE:
        pytest.skip(binaries.UNAVAILABLE)


@pytest.fixture(scope="session")
def cluster(programs, tmp_path_factory):
    """A shared control plane with a scheduler, controllers and two pools. Leave its nodes as they are."""
    tmp_path_factory.getbasetemp()  # Before the temporary directory moves: below it, Ansible's socket path is too long.
    with control_plane() as plane, pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(plane.directory))  # Where kubernetes.core caches its discovery.
        plane.start_scheduler()
        plane.start_controllers()
        objects.create_pools(plane.kube)
        yield plane


@pytest.fixture(scope="session")
def kube(cluster):
    return cluster.kube


@pytest.fixture(scope="session")
def api(cluster):
    """The collection's own client."""
    from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import connect

    return connect({"kubeconfig": str(cluster.kubeconfig)})


@pytest.fixture
def host(cluster):
    from tests.support.host import Host

    return Host(cluster.kubeconfig)


@pytest.fixture
def namespace(kube):
    manifest = objects.namespace(f"test-{next(_namespace_numbers)}")
    kube.create(manifest)
    yield manifest["metadata"]["name"]
    kube.delete(manifest)


@pytest.fixture
def offline_ansible(tmp_path):
    return Ansible(tmp_path)


@pytest.fixture
def ansible(tmp_path, cluster):
    return Ansible(tmp_path, cluster.kubeconfig)
