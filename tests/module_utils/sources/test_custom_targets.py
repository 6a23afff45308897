"""`merge` and `explain` on custom resources, with no cluster."""

import copy

import pytest
import yaml

from ansible_collections.podspec.core.plugins.filter.pod import explain
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.awx import effective, stored_override
from tests.support.crds import crd, resource
from tests.support.docs import code_blocks
from tests.support.layers import merge, pod, required_affinity
from tools.objects import workload

POOL = {"pool": "a"}
MOVE = {"node_selector": POOL}


def test_a_pod_template_needs_no_schema():
    rollout, warnings = resource("Rollout", template={"spec": pod()}), []
    assert merge(rollout, MOVE, warnings=warnings) == resource("Rollout", template={"spec": pod(nodeSelector=POOL)})
    assert warnings == []


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("Cluster", {}, {"affinity": {"nodeSelector": POOL}}),
        (
            "Elasticsearch",
            {"nodeSets": [{"name": "a"}]},
            {"nodeSets": [{"name": "a", "podTemplate": {"spec": {"nodeSelector": POOL}}}]},
        ),
        ("Galaxy", {}, {"node_selector": "pool: a\n", "postgres_selector": "pool: a\n"}),
    ],
)
def test_nor_do_the_kinds_in_the_tables(kind, before, after):
    target = resource(kind, **copy.deepcopy(before))
    once = merge(target, MOVE)
    assert (once["spec"], merge(once, MOVE), target["spec"]) == (after, once, before)


def test_a_crd_is_taken_from_the_manifests_or_from_crds():
    kafka, warnings = resource("Kafka", kafka={}), []
    wanted = resource("Kafka", kafka={"template": {"pod": {"affinity": required_affinity(POOL)}}})
    assert merge([crd("Kafka"), kafka], MOVE, warnings=warnings) == [crd("Kafka"), wanted]
    assert merge(kafka, MOVE, crds=yaml.safe_dump_all([crd("Shop"), crd("Kafka")])) == wanted
    [warning] = warnings
    assert warning.startswith("Kafka shop/demo: not set")
    assert "kafkaExporter.template.pod" in warning


@pytest.mark.parametrize("others", [None, [workload("Deployment", "w", "n")]])
def test_a_resource_that_is_passed_over_is_named(others):
    kafka, warnings = resource("Kafka", kafka={}), []
    merge([kafka, *others] if others else kafka, MOVE, warnings=warnings)
    assert [("Kafka shop/demo" in each, "crds=" in each) for each in warnings] == [(True, True)]


def test_the_pods_that_no_field_reaches_are_named():
    warnings = []
    merge(resource("EDA"), MOVE, warnings=warnings)
    assert "no field reaches rulebook activations; use admission_label_selector: app=eda,job-name" in warnings[0]


def test_the_manuals_example_gives_awx_its_settings():
    [task] = yaml.safe_load(code_blocks("docs/reference/custom-resources.md")[2])
    spec = merge(task["vars"]["awx"], task["vars"]["pool"], parts={"postgres": {"node_selector": "disktype=ssd"}})[
        "spec"
    ]
    assert effective(spec, "web", "node_selector") == stored_override(spec)["spec"]["nodeSelector"] == {"pool": "awx"}
    assert effective(spec, "postgres", "selector") == {"pool": "awx", "disktype": "ssd"}


def test_explain_gives_the_resources_own_paths():
    layers = [{"priority_class": "low"}, {"priority_class": "high"}]
    rows = explain(resource("Kafka", kafka={}), *layers, parts={"kafka": MOVE}, crds=crd("Kafka"))
    assert [(row["path"].removeprefix("spec.kafka.template.pod.")[:21], row["layer"]) for row in rows] == [
        ("affinity.nodeAffinity", "parts.kafka"),
        ("priorityClassName", "layer 2"),
    ]


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (resource("EDA"), {"parts": {"wroker": MOVE}}, "no part 'wroker'"),
        (resource("EDA"), {"parts": ["api"]}, "parts: expected a mapping"),
        (resource("EDA", api="on"), {}, "has text where a mapping must hold node_selector"),
        (resource("Galaxy", node_selector=POOL), {}, "spec.node_selector cannot be read: it holds a mapping"),
        ({**resource("EDA"), "spec": "a"}, {}, "spec is text"),
        (resource("Kafka"), {"crds": resource("Shop")}, "crds: expected CustomResourceDefinitions, got Shop"),
        (pod(), {"parts": {"a": MOVE}}, "parts: the target holds no custom resource"),
    ],
)
def test_mistakes_are_named(target, options, message):
    with pytest.raises(PodspecError, match=message):
        merge(target, MOVE, **options)


def test_a_group_under_k8s_io_may_be_an_operators():
    spark = {**resource("Rollout", template={"spec": pod()}), "apiVersion": "sparkoperator.k8s.io/v1", "kind": "App"}
    route = {"apiVersion": "gateway.networking.k8s.io/v1", "kind": "HTTPRoute", "metadata": {"name": "a"}, "spec": {}}
    warnings = []
    moved, same = merge([spark, route], MOVE, warnings=warnings)
    assert (moved["spec"]["template"]["spec"]["nodeSelector"], same, warnings) == (POOL, route, [])
