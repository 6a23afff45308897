"""Targets, containers, `explain` and `combine`."""

import pytest
import yaml

from ansible_collections.podspec.core.plugins.filter.pod import combine, env, explain
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._objects.kinds import pod_template
from tests.support.layers import merge, pod
from tools.objects import workload

LIMIT = {"resources": {"limits": {"cpu": "1"}}}
SERVICE = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "s"}}


def limited(spec):
    return [
        each["name"] for key in ("initContainers", "containers") for each in spec.get(key, ()) if "resources" in each
    ]


@pytest.mark.parametrize(
    "target",
    [
        *(
            workload(kind, "w", "n")
            for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob")
        ),
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": pod()},
        {"apiVersion": "apps.openshift.io/v1", "kind": "DeploymentConfig", "spec": {"template": {"spec": pod()}}},
    ],
    ids=lambda target: target["kind"],
)
def test_every_kind(target):
    merged = merge(target, {"labels": {"new": 1}, "node_selector": "a=b"})
    assert (pod_template(merged)["metadata"]["labels"]["new"], pod_template(merged)["spec"]["nodeSelector"]) == (
        "1",
        {"a": "b"},
    )
    assert (
        merge(merged, {"labels": {"new": None}, "spec": {"node_selector": None}})["spec"].keys()
        == target["spec"].keys()
    )


def test_lists_and_texts_of_manifests():
    foreign = {"apiVersion": "batch.volcano.sh/v1alpha1", "kind": "Job", "spec": {"tasks": []}}
    manifests = [SERVICE, workload("Deployment", "w", "n"), foreign]
    wanted = [SERVICE, merge(manifests[1], LIMIT), foreign]
    assert merge(manifests, LIMIT) == merge(f"---\n{yaml.safe_dump_all(manifests)}---\n", LIMIT) == wanted
    assert merge({"kind": "List", "items": manifests}, LIMIT) == {"kind": "List", "items": wanted}
    assert merge(manifests[1:2], LIMIT) == [merge(yaml.safe_dump(manifests[1]), LIMIT)]


def test_a_kind_in_the_wrong_case_is_not_passed_over():
    with pytest.raises(PodspecError, match="write Deployment"):
        merge([{**workload("Deployment", "w", "n"), "kind": "deployment"}], LIMIT)


def test_a_pod_shaped_fragment():
    fragment = "{apiVersion: v1, kind: Pod, metadata: {namespace: jobs}, spec: {resources: {limits: {cpu: 1}}}}"
    assert merge({"spec": pod()}, fragment) == {"spec": pod(**LIMIT), "metadata": {"namespace": "jobs"}}


@pytest.mark.parametrize(
    ("layers", "names"),
    [
        ([{"container": "app", **LIMIT}], ["app"]),
        ([{"container": "app"}, LIMIT], ["app"]),
        ([LIMIT, {"container": "app"}], ["app"]),
        ([{"annotations": {"kubectl.kubernetes.io/default-container": "app"}}, LIMIT], ["app"]),
        ([{"containers": {"init": LIMIT}}], ["init"]),
        ([{"containers": {"*": LIMIT, "new": "image: new"}}], ["init", "proxy", "app", "new"]),
        ([{"containers": {"*": LIMIT, "proxy": {"resources": None}}}], ["init", "app"]),
        ([{"containers": {"proxy": None}, **LIMIT}], ["app"]),
    ],
)
def test_which_containers_a_setting_reaches(layers, names):
    target = {"spec": pod("proxy", "app", initContainers=pod("init")["containers"])}
    assert limited(merge(target, *layers)["spec"]) == names


def test_a_sidecar_that_the_layers_add_is_not_the_main_container():
    layers = [{"containers": {"sidecar": {"image": "s"}}}, LIMIT]
    once = merge(pod(), *layers)
    assert limited(once) == ["app"]
    assert merge(once, *layers) == once


def test_explain_names_the_last_layer_that_changed_each_field():
    target = workload("CronJob", "w", "n", nodeSelector={"a.io/b": "1"})
    rows = explain(target, [{"node_selector": {"a.io/b": None}}, {"env": {"A": 1}}], {"env": {"A": 1, "B": 2}})
    prefix = "spec.jobTemplate.spec.template.spec."
    assert [(row["path"].removeprefix(prefix), row["former"], row["value"], row["layer"]) for row in rows] == [
        ("containers[app].env[A]", None, {"name": "A", "value": "1"}, "layer 1[1]"),
        ("containers[app].env[B]", None, {"name": "B", "value": "2"}, "layer 2"),
        ('nodeSelector["a.io/b"]', "1", None, "layer 1[0]"),
    ]
    assert {row["workload"] for row in rows} == {"CronJob n/w"}


def test_combine_keeps_the_first_spelling_and_merges_other_keys_as_the_built_in_does():
    first = {"resource_requirements": {"requests": {"cpu": 1}}, "strategy": {"a": 1, "l": [1]}, "priority_class": ""}
    second = "resources: {limits: {cpu: 2}}\nstrategy: {b: yes, l: [2]}\nreplicas: 2"
    assert combine(first, second, recursive=True) == {
        "resource_requirements": {"requests": {"cpu": "1"}, "limits": {"cpu": "2"}},
        "strategy": {"a": 1, "l": [2], "b": True},
        "priority_class": "",
        "replicas": 2,
    }


@pytest.mark.parametrize("key", ["strategy", "update_strategy"])
def test_combine_spells_a_strategy_as_kubernetes_does(key):
    defaults = {key: {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}}}
    assert combine(defaults, {key: {"rolling_update": {"max_surge": 2}}}) == {
        key: {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 2, "maxUnavailable": "25%"}}
    }


def test_combine_replaces_other_keys_too():
    assert combine({"s": {"a": 1}, "t": {"a": 1}}, {"s": {"b": 2}, "t": ""}, replace=["s", "t"]) == {
        "s": {"b": 2},
        "t": {"a": 1},
    }


def test_combine_types_env_and_keeps_containers_by_name():
    block = {"env": {"A": 1, "all": {"secret": {"name": "s"}}}, "containers": {"app": {"args": ["x"]}}}
    assert combine({"env": ""}, block) == {
        "env": [{"name": "A", "value": "1"}],
        "containers": {"app": {"args": ["x"]}},
        "env_from": [{"secretRef": {"name": "s"}}],
    }


def test_the_env_filter_takes_its_own_result():
    once = env({"A": 1, "all": {"configMap": {"name": "c", "key": "", "optional": False}}})
    assert once["envFrom"] == [{"configMapRef": {"name": "c", "optional": False}}]
    assert env(once, "") == once
