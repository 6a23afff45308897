import os

import pytest

from tests.support.charts import Shop
from tests.support.playbooks import quick_start_environment
from tools.environment import isolated_environment


@pytest.fixture(params=[3, 4], ids="helm-{}".format)
def shop(request, tmp_path, cluster, namespace, monkeypatch):
    environment = {
        **isolated_environment(tmp_path, cluster.kubeconfig),
        **quick_start_environment(),
        "HELM_NAMESPACE": namespace,
    }
    for name in os.environ.keys() - environment.keys():
        monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return Shop(request.param, tmp_path, namespace)
