"""The manual's examples, as a playbook runs them."""

import pytest
import yaml

from tests.support.awx import effective
from tests.support.docs import code_blocks
from tools.objects import POOL_NODES, workload


@pytest.mark.matrix
def test_the_examples_run(ansible, create, namespace):
    kafka = create("Kafka", kafka={})
    [move], _selection, [merge] = map(yaml.safe_load, code_blocks("docs/reference/custom-resources.md"))
    move["podspec.core.apply"]["namespace"] = namespace
    run = ansible.play([{**move, "register": "moved"}, merge], keep="[moved.workloads[0], manifest.spec]")
    row, awx = run.kept
    assert (row["parts"], row["nodes"]) == (["kafka.template.pod"], POOL_NODES)
    assert kafka.spec["kafka"]["resources"] == {"limits": {"memory": "4Gi"}}
    assert effective(awx, "postgres", "selector") == {"pool": "awx", "disktype": "ssd"}


def test_the_selection_takes_a_resource_and_its_deployments(apply, create, namespace):
    made = workload("Deployment", "demo-api", namespace)
    made["metadata"]["labels"] = {"app.kubernetes.io/managed-by": "galaxy-operator"}
    create("Galaxy").own(made)
    selection = yaml.safe_load(code_blocks("docs/reference/custom-resources.md")[1])
    assert apply(defaults={"node_selector": "pool=shared"}, **selection).actions == dict.fromkeys(
        ["demo", "demo-api"], "changed"
    )
