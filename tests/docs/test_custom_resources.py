"""The manual's examples, as a playbook runs them."""

import pytest
import yaml

from tests.support.awx import effective
from tests.support.docs import code_blocks
from tools.objects import POOL_NODES


@pytest.mark.matrix
def test_the_examples_run(ansible, create, namespace):
    kafka = create("Kafka", kafka={})
    [move], [merge] = map(yaml.safe_load, code_blocks("docs/custom-resources.md"))
    move["podspec.core.apply"]["namespace"] = namespace
    run = ansible.play([{**move, "register": "moved"}, merge], keep="[moved.workloads[0], manifest.spec]")
    row, awx = run.kept
    assert (row["parts"], row["nodes"]) == (["kafka.template.pod"], POOL_NODES)
    assert kafka.spec["kafka"]["resources"] == {"limits": {"memory": "4Gi"}}
    assert effective(awx, "postgres", "selector") == {"pool": "awx", "disktype": "ssd"}
