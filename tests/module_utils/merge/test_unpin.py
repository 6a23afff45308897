"""`unpin` takes node label keys out of a pod."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.podspec.core.plugins.module_utils._admission_policy.placement import read_placement
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._merge.blocks import combine_blocks
from ansible_collections.podspec.core.plugins.module_utils._schema.selectors import term_matches
from ansible_collections.podspec.core.plugins.module_utils._schema.shapes import PREFERRED, REQUIRED
from tests.support import crds
from tests.support.layers import merge, pod, required_affinity

BY_NAME = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["a"]}]}
APART = {"podAntiAffinity": {REQUIRED: [{"topologyKey": "pool"}]}}


def terms_of(spec):
    return spec.get("affinity", {}).get("nodeAffinity", {}).get(REQUIRED, {}).get("nodeSelectorTerms")


def required(*terms):
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": list(terms)}}}


def term(**labels):
    return terms_of({"affinity": required_affinity(labels)})[0]


def preferred(*terms):
    return {"nodeAffinity": {PREFERRED: [{"weight": 5, "preference": preference} for preference in terms]}}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (required(term(pool="old", zone="a")), required(term(zone="a"))),
        (required(term(pool="old"), term(zone="a")), None),
        (required(term(pool="old", zone="a"), term(pool="older", zone="a")), required(term(zone="a"))),
        (required({}, term(pool="old", zone="a")), required({}, term(zone="a"))),
        (required({"matchExpressions": []}), required({"matchExpressions": []})),
        (required({**term(pool="old"), **BY_NAME}), required(BY_NAME)),
        (preferred(term(pool="old"), term(pool="old", zone="a")), preferred(term(zone="a"))),
        ({**preferred(term(pool="old")), **APART}, APART),
        ({"nodeAffinity": {}}, {"nodeAffinity": {}}),
    ],
)
def test_the_key_leaves_node_affinity(before, after):
    assert merge(pod(affinity=before), {"unpin": "pool"}) == (pod(affinity=after) if after else pod())


def test_it_comes_after_earlier_layers_and_before_the_layers_own_settings():
    layer = {"node_selector": "pool=new", "unpin": "pool, group", "affinity": required(term(group="new"))}
    moved = merge(pod(nodeSelector={"pool": "old"}), {"node_selector": "group=old"}, layer)
    assert moved == pod(nodeSelector={"pool": "new"}, affinity=required(term(group="new")))
    assert merge(moved, layer) == moved


LABELS = st.dictionaries(st.sampled_from("abc"), st.sampled_from("xy"), min_size=1)


@given(st.lists(LABELS, min_size=1, max_size=3))
def test_a_node_is_allowed_if_it_was_with_some_value_of_the_label(terms):
    before = pod(affinity=required_affinity(*terms))

    def allows(spec, labels):
        return terms_of(spec) is None or any(term_matches(term, labels, "node") for term in terms_of(spec))

    after = merge(before, {"unpin": ["a"]})
    for values in itertools.product("xyz", repeat=3):
        labels = dict(zip("abc", values))
        assert allows(after, labels) == any(allows(before, {**labels, "a": value}) for value in "xy")


def test_a_custom_resource_is_unpinned():
    resource = crds.resource("Prometheus", "lab")
    pinned = {**resource, "spec": {**resource["spec"], "nodeSelector": {"pool": "old", "disk": "ssd"}}}
    pinned["spec"]["affinity"] = required(term(pool="old"))
    schema = crds.with_fields(crds.KINDS["Prometheus"][1], affinity=crds.AFFINITY)
    spec = merge(pinned, {"unpin": ["pool"]}, crds=[crds.crd("Prometheus", schema)])["spec"]
    assert (spec["nodeSelector"], spec.get("affinity")) == ({"disk": "ssd"}, None)


def test_combined_blocks_do_what_the_blocks_do():
    blocks = [{"unpin": "group", "node_selector": "pool=a,disk=ssd"}, {"unpin": ["pool"]}]
    combined = combine_blocks(blocks, lambda earlier, later: {**earlier, **later}, pytest.fail)
    assert combined == {"unpin": ["group", "pool"], "node_selector": {"disk": "ssd"}}


@pytest.mark.parametrize(
    ("keys", "words"),
    [("pool=old", "without a value; write pool"), ([""], "it is empty"), ({"pool": "old"}, "expected a list")],
)
def test_a_mistake_is_named(keys, words):
    with pytest.raises(PodspecError, match=f"layer 1: unpin.*{words}"):
        merge(pod(), {"unpin": keys})


def test_the_admission_role_refuses_it():
    with pytest.raises(PodspecError, match="unpin: a policy only gives pods defaults"):
        read_placement({"namespaces": ["a"], "settings": {"unpin": ["pool"], "node_selector": "a=b"}}, pytest.fail)
