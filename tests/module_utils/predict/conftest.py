import json

import pytest

from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._cluster.snapshot import Snapshot
from ansible_collections.podspec.core.plugins.module_utils._predict.predict import judge
from ansible_collections.podspec.core.plugins.module_utils._report.results import prediction_result
from tests.support.shop import NODES, Shop
from tools import objects
from tools.control_plane import ADMISSION_POLICY_FLAGS, control_plane
from tools.kube import eventually


@pytest.fixture
def warned():
    return []


@pytest.fixture
def predict(tmp_path, warned):
    """Return a function that gives the result for the last of some manifests, on a snapshot of the given objects."""

    def run(cluster, *manifests, **options):
        path = tmp_path / "cluster.json"
        path.write_text(json.dumps({"kind": "List", "items": cluster}))
        judged = judge(list(manifests), ClusterReader(Snapshot(str(path), warned.append)), warned.append, **options)
        return prediction_result(judged[-1].placement())

    return run


@pytest.fixture(scope="package")
def plane(programs):
    plugins = "--enable-admission-plugins=ExtendedResourceToleration,PodNodeSelector"
    with control_plane((*ADMISSION_POLICY_FLAGS, plugins)) as plane:
        for manifest in NODES:
            plane.kube.create(manifest)
        plane.start_scheduler()
        plane.start_controllers("resourcequota")
        yield plane


@pytest.fixture
def shop(plane):
    shop = Shop(plane)
    plane.kube.create(objects.namespace(shop.name))
    yield shop
    for manifest in shop.created:
        plane.kube.delete(manifest)
    eventually(lambda: not plane.kube.items("v1", "Pod"), "the pods to go")
