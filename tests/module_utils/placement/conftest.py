import json

import pytest

from ansible_collections.podspec.core.plugins.module_utils._placement.predict import judge
from ansible_collections.podspec.core.plugins.module_utils._placement.sources import Snapshot


@pytest.fixture
def warned():
    return []


@pytest.fixture
def predict(tmp_path, warned):
    """The result for the last of some manifests, on a snapshot of the given objects."""

    def run(cluster, *manifests):
        path = tmp_path / "cluster.json"
        path.write_text(json.dumps({"kind": "List", "items": cluster}))
        judgements, _cluster = judge(list(manifests), Snapshot(str(path), warned.append), warned.append)
        return judgements[-1].result()

    return run
