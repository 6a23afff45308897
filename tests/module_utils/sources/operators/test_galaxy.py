import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.layers import required_affinity

ZONE = required_affinity({"zone": "a"})
APART = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone"}]}}


def test_placement_is_text_that_keeps_its_keys(create):
    toleration = {"key": "a", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 5}
    galaxy = create("Galaxy", node_selector="own: 'yes'  # why\n")
    done, spec = galaxy.round_trip({"node_selector": "gke-nodepool=a", "tolerations": [toleration]})
    assert {name: yaml.safe_load(text) for name, text in spec.items()} == {
        "node_selector": {"own": "yes", "gke-nodepool": "a"},
        "postgres_selector": {"gke-nodepool": "a"},
        "tolerations": [toleration],
        "postgres_tolerations": [toleration],
    }
    assert (done.rows[0]["parts"], done.warnings) == (["api", "content", "worker", "web", "redis", "postgres"], [])


def test_node_affinity_goes_to_the_global_field_and_to_the_blocks_that_hide_it(create):
    _, spec = create("Galaxy", web={"affinity": APART}).round_trip({"affinity": ZONE})
    assert spec == {
        "affinity": {"node_affinity": ZONE["nodeAffinity"]},
        "web": {"affinity": {**APART, **ZONE}, "log_level": "INFO"},
    }


def test_a_blocks_new_affinity_takes_the_global_one_along(create):
    _, spec = create("Galaxy", affinity={"node_affinity": ZONE["nodeAffinity"]}).round_trip(
        None, {"api": {"affinity": APART}}
    )
    assert spec["api"]["affinity"] == {**ZONE, **APART}


def test_resources_lie_over_the_operators_requests(create):
    _, spec = create("Galaxy").round_trip({"resources": {"limits": {"memory": "1Gi"}}})
    limits = {"limits": {"memory": "1Gi"}}
    assert spec["postgres_resource_requirements"] == limits
    assert spec["api"]["resource_requirements"] == {"requests": {"cpu": "200m", "memory": "512Mi"}, **limits}


@pytest.mark.parametrize(
    ("named", "message"),
    [
        ({"api": {"node_selector": "a=b"}}, "one field, node_selector, for .* of api, .* of content"),
        (
            {"postgres": {"resources": {"requests": {"cpu": 1}, "limits": {"memory": "1Gi"}}}},
            "request 2Gi .*the CRD's default.* limit 1Gi",
        ),
        ({"redis": {"affinity": APART}}, "no field for affinity.podAntiAffinity"),
        ({"worker": {"resources": {"limits": {"nvidia.com/gpu": 1}}}}, "no place for .*nvidia.com/gpu"),
    ],
)
def test_what_a_part_cannot_have_is_refused(create, named, message):
    with pytest.raises(PodspecError, match=message):
        create("Galaxy").apply(None, named)
