"""Requests and limits that depend on the value beneath their layer."""

from fractions import Fraction

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError, no_warning
from ansible_collections.podspec.core.plugins.module_utils._layers.layers import read_numbered_layers
from ansible_collections.podspec.core.plugins.module_utils._layers.settings import Settings
from ansible_collections.podspec.core.plugins.module_utils._merge.blocks import combine_blocks, merge_field
from ansible_collections.podspec.core.plugins.module_utils._schema.quantity import parse_quantity
from ansible_collections.podspec.core.plugins.module_utils._sources.targets import explain_target
from tests.support.layers import merge, pod

HALF = {"scale": 0.5}
AWX = {"apiVersion": "awx.ansible.com/v1beta1", "kind": "AWX", "metadata": {"name": "awx"}, "spec": {}}


def sized(**resources):
    return {"containers": [{"name": "app", "image": "image", "resources": resources}]}


def requests(**amounts):
    return {"resources": {"requests": amounts}}


def limits(**amounts):
    return {"resources": {"limits": amounts}}


def resources_after(target, *layers):
    return merge(target, *layers)["containers"][0].get("resources")


def explain(target, *layers):
    return explain_target(target, Settings(read_numbered_layers(layers, no_warning)), no_warning)


@pytest.mark.parametrize(
    ("resource", "beneath", "rule", "result"),
    [
        ("cpu", "1", HALF, "500m"),
        ("cpu", 0.5, {"scale": "4"}, "2"),
        ("cpu", "101m", HALF, "51m"),
        ("cpu", "100m", {"scale": 1.1}, "110m"),
        ("cpu", "1m", {"scale": 1e-05}, "1m"),
        ("memory", "3Gi", HALF, "1536Mi"),
        ("memory", "1G", HALF, "477Mi"),
        ("memory", "0", HALF, "0"),
        ("nvidia.com/gpu", 3, HALF, "2"),
        ("hugepages-1Gi", "3Gi", HALF, "2Gi"),
        ("cpu", "100m", {"scale": 0.5, "atLeast": "80m"}, "80m"),
        ("cpu", "4", "{scale: 0.5, at_most: 1}", "1"),
        ("cpu", "0.50", {"at_least": "100m", "at_most": 1, "default": 2}, "0.50"),
        ("cpu", None, {"at_most": "300m", "scale": 2, "default": "200m"}, "300m"),
        ("cpu", None, {"default": 0.2, "scale": "", "at_most": None}, "200m"),
    ],
)
def test_the_keys_apply_in_their_order(resource, beneath, rule, result):
    before = {"limits": {resource: beneath}} if beneath is not None else {}
    layer = {"limits": {resource: rule}}
    assert resources_after(sized(**before), {"resources": layer}) == {"limits": {resource: result}}
    combined = merge_field("resources", [before, layer], no_warning)["resources"]["limits"][resource]
    assert parse_quantity(combined) == parse_quantity(result)


@pytest.mark.parametrize("target", [pod(), sized(), sized(requests={}), sized(limits={"memory": "1Gi"})])
def test_a_factor_and_bounds_leave_no_trace_where_there_is_no_value(target):
    rules = {"requests": {"cpu": {"scale": 2, "at_least": 1}}, "limits": {"cpu": {"at_most": 1}}}
    assert merge(target, {"resources": rules, "spec": {"resources": rules}}) == target


def test_no_container_is_left_without_a_limit_and_none_loses_its_own():
    target = pod("own", "none", "large", initContainers=[{"name": "init", "image": "image"}])
    target = merge(target, {"containers": {"own": limits(memory="64Mi"), "large": requests(memory="2Gi")}})
    merged = merge(target, {"containers": {"*": limits(memory={"default": "512Mi"})}})
    containers = [*merged["containers"], *merged["initContainers"]]
    assert [entry["resources"]["limits"]["memory"] for entry in containers] == ["64Mi", "512Mi", "2Gi", "512Mi"]
    assert yaml.safe_load(yaml.safe_dump(merged)) == merged


def test_a_default_yields_to_its_counterpart_in_any_layer():
    default_limit, default_request = limits(memory={"default": "512Mi"}), requests(memory={"default": "1Gi"})
    both = {"requests": {"memory": "1Gi"}, "limits": {"memory": "1Gi"}}
    assert resources_after(pod(), default_limit, requests(memory="1Gi")) == both
    assert resources_after(pod(), default_limit, default_request) == both
    assert resources_after(sized(requests={"memory": "4Gi"}), default_limit, requests(memory={"scale": 0.25})) == both
    assert resources_after(sized(limits={"memory": "256Mi"}), default_request)["requests"] == {"memory": "256Mi"}
    with pytest.raises(PodspecError, match="above its limit"):
        merge(pod(), default_limit, limits(memory="512Mi"), requests(memory="1Gi"))


def test_layers_multiply_and_the_entries_of_one_layer_do_not():
    target = sized(requests={"cpu": "800m"})
    assert resources_after(target, requests(cpu=HALF), requests(cpu=HALF)) == {"requests": {"cpu": "200m"}}
    for own_rule, result in (({"scale": 1}, "800m"), ({"at_most": "300m"}, "300m"), ({"at_least": 2}, "2")):
        layer = {"containers": {"*": requests(cpu={**HALF, "at_most": 1}), "app": requests(cpu=own_rule)}}
        assert resources_after(target, layer) == {"requests": {"cpu": result}}


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"scale": 0}, "cpu.scale: the factor is 0; give one above zero"),
        ({"scale": -1}, "the factor is -1"),
        ({"scale": "50%"}, "write 0.5"),
        ({"scale": "0,5"}, "with a point"),
        ({"scale": True}, "got a boolean"),
        ({"scale": float("nan")}, "expected a factor"),
        ({"scale": 1e30}, "out of range"),
        ({"at_least": 2, "at_most": "1500m"}, "at_least 2 is above at_most 1500m"),
        ({"defualt": 1}, "did you mean default"),
        ({"default": {"scale": 2}}, "cpu.default: expected a quantity"),
        ({}, "the mapping is empty"),
        ({"scale": 4}, r"request 4 \(from layer 1\) is above its limit 2"),
    ],
)
def test_a_bad_rule_is_refused(rule, message):
    with pytest.raises(PodspecError, match=message):
        merge(sized(requests={"cpu": 1}, limits={"cpu": 2}), requests(cpu=rule))


def test_only_requests_and_limits_take_a_rule():
    with pytest.raises(PodspecError, match="expected a quantity"):
        merge(pod(), {"overhead": {"cpu": HALF}})


def test_an_unlikely_quantity_in_a_rule_draws_a_warning():
    merge(pod(), limits(memory={"default": "512m"}), warnings=(warnings := []))
    assert "did you mean 512Mi" in warnings[0]


def test_combine_keeps_a_rule_for_a_container_that_it_does_not_know():
    every = {"containers": {"*": limits(memory={"default": "512Mi"})}}
    block = combine_blocks([requests(cpu=1), requests(cpu=HALF), every], lambda a, b: {**a, **b}, no_warning)
    assert block == {**requests(cpu="500m"), **every}


def test_explain_shows_the_arithmetic():
    layers = requests(memory=HALF), requests(memory={"at_least": "100Mi"}), limits(memory={"default": "64Mi"})
    assert {row["layer"]: row["arithmetic"] for row in explain(sized(requests={"memory": "129Mi"}), *layers)} == {
        "layer 2": "129Mi * 0.5 = 65Mi (rounded up), then 65Mi raised to at_least 100Mi",
        "layer 3": "default 64Mi, then raised to the request 100Mi",
    }


def test_a_custom_resource_scales_what_its_operator_would_give():
    spec = merge(AWX, parts={"web": requests(cpu=HALF)})["spec"]
    assert spec == {"web_resource_requirements": {"requests": {"cpu": "50m", "memory": "128Mi"}}}
    rows = {row["path"]: row for row in explain(AWX, requests(cpu=HALF))}
    assert rows["spec.web_resource_requirements.requests.cpu"]["arithmetic"] == "100m * 0.5 = 50m"


@given(st.integers(1, 10**12), st.decimals("0.001", "100", places=3))
def test_a_scaled_amount_is_the_least_whole_one_that_is_enough(size, factor):
    result = resources_after(sized(limits={"memory": str(size)}), limits(memory={"scale": str(factor)}))
    amount = parse_quantity(result["limits"]["memory"])
    assert amount % 2**20 == 0
    assert 0 <= amount - size * Fraction(factor) < 2**20
