import pytest

from ansible_collections.podspec.core.plugins.module_utils._predict.pool_labels import describe_by_pool

GKE, KARPENTER = "cloud.google.com/gke-nodepool", "karpenter.sh/nodepool"


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ([], ""),
        (2 * [{}], "n0, n1"),
        (4 * [{}], "4 nodes"),
        (2 * [{"pool": "dedicated"}], "2 in dedicated (n0, n1)"),
        ([{KARPENTER: "spot"}, *5 * [{GKE: "general"}], {}], "5 in general, 1 in spot, 1 in no pool"),
    ],
)
def test_nodes_are_counted_by_pool_and_a_few_are_named(labels, words):
    assert describe_by_pool({f"n{number}": node_labels for number, node_labels in enumerate(labels)}) == words
