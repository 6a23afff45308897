"""An operator's parts and fields follow the version that is installed."""

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.fixtures.custom import eda_operator
from tests.support.asking import asked
from tests.support.crds import (
    EDA_1_0_2,
    KINDS,
    LABELS,
    RESOURCES,
    TOLERATIONS,
    block,
    crd,
    resource,
    with_fields,
)
from tests.support.layers import merge, required_affinity
from tests.support.placement import findings
from tools import objects
from tools.objects import POOL_KEY, POOL_NODES, POOL_VALUE, workload

POOL = {POOL_KEY: POOL_VALUE}
ON_POOL = {"node_selector": POOL, "tolerations": f"{POOL_KEY}={POOL_VALUE}:NoSchedule"}
EDA_CRD, EDA_MAIN = "edas.eda.ansible.com", KINDS["EDA"][1]
UPSTREAM = "quay.io/ansible/eda-server-operator"


def operator_workload(name, namespace, labels, **pod_spec):
    """Return a Deployment without pods, whose labels lie under app.kubernetes.io/."""
    labels = {f"app.kubernetes.io/{key}": value for key, value in labels.items()}
    return workload("Deployment", name, namespace, labels, replicas=0, **pod_spec)


def eda_workload(component, namespace, version="", **pod_spec):
    labels = {"managed-by": "eda-operator", "part-of": "demo", "component": f"eda-{component}"}
    return operator_workload(f"demo-{component}", namespace, {**labels, "operator-version": version}, **pod_spec)


def crash_verdict(eda):
    """Move the resource and take the move back. Return how the run spoke of the operator's crash."""
    try:
        done = eda.apply(ON_POOL, preflight="fail")
    except PodspecError as error:
        message = str(error)
    else:
        eda.undo()
        return "warned" if any("its operator may crash" in warning for warning in done.warnings) else "silent"
    assert "[operator_crash]" in message
    return "stopped"


@pytest.mark.usefixtures("eda_1_0_2")
def test_the_operators_image_tells_whether_it_crashes(create, kube, namespace):
    eda, operator = create("EDA"), kube.create(eda_operator(namespace))
    expected = {
        f"{UPSTREAM}:1.0.2": "stopped",
        f"{UPSTREAM}:0.0.11@sha256:{'0' * 64}": "stopped",
        "mirror.example:5000/quay/ansible/eda-server-operator:1.0.0": "stopped",
        f"{UPSTREAM}:1.0.10": "silent",
        f"{UPSTREAM}:latest": "warned",
        f"{UPSTREAM}:1.0.2-fixed": "warned",
        "example.com/ours/eda-server-operator:1.0.2": "warned",
    }
    verdicts = {}
    for image in expected:
        kube.patch(operator, {"spec": eda_operator(namespace, image)["spec"]})
        verdicts[image] = crash_verdict(eda)
    assert verdicts == expected


@pytest.mark.usefixtures("eda_1_0_2")
def test_an_operator_elsewhere_counts_only_if_it_watches_the_namespace(create, kube, namespace):
    elsewhere = kube.create(objects.namespace(f"{namespace}-operator"))["metadata"]["name"]
    eda, operator = create("EDA"), kube.create(eda_operator(elsewhere))
    assert crash_verdict(eda) == "warned"
    kube.patch(operator, {"spec": eda_operator(elsewhere, watches=f"other,{namespace}")["spec"]})
    try:
        assert crash_verdict(eda) == "stopped"
    finally:
        kube.delete(operator)


@pytest.mark.usefixtures("eda_1_0_2")
def test_without_the_operator_in_sight_its_traces_tell(create, kube, namespace):
    eda = create("EDA")
    api = eda.own(eda_workload("api", namespace, version="1.0.2"))
    assert crash_verdict(eda) == "stopped"

    eda.edit(api={"node_selector": {"disktype": "ssd"}})
    assert crash_verdict(eda) == "stopped"
    kube.patch(api, {"spec": {"template": {"spec": {"nodeSelector": {"disktype": "ssd"}}}}})
    assert crash_verdict(eda) == "silent"

    failure = {"type": "Failure", "status": "True", "message": "unsupported operand type(s) for +=: 'dict' and 'str'"}
    kube.patch(eda.original, {"status": {"conditions": [failure]}})
    assert crash_verdict(eda) == "stopped"


@pytest.mark.usefixtures("eda_1_0_2")
def test_a_crash_stops_only_what_causes_it_and_obeys_the_preflights_mode(create, cluster, kube, namespace):
    kube.create(eda_operator(namespace))
    eda = create("EDA")
    assert eda.apply({"resources": {"limits": {"memory": "1Gi"}}}, preflight="strict").warnings == []
    components = [{"kind": "EDA", "name": "demo"}]
    answer = asked(cluster.kubeconfig, namespace=namespace, components=components, defaults=ON_POOL)
    assert [row["part"] for row in answer["workloads"] if "operator_crash" in findings(row)] == ["api"]
    for action in ("changed", "unchanged"):
        done = eda.apply(ON_POOL, owner="default", preflight="warn")
        assert done.actions == {"demo": action}
        assert ["up to 1.0.2 crashes" in warning for warning in done.warnings] == [True]
    assert eda.undo(preflight="fail").warnings == []


@pytest.mark.usefixtures("eda_1_0_2")
def test_the_old_worker_block_takes_the_settings_and_undo_outlasts_an_upgrade(create, install_schema):
    eda = create("EDA", worker={"replicas": 3}, default_worker={"replicas": 1}, idle_deployment=True)
    done = eda.apply(ON_POOL)
    assert not any("idle_deployment" in warning for warning in done.warnings)
    assert (eda.spec["worker"]["node_selector"], eda.spec["redis"]["node_selector"]) == (POOL, POOL)
    assert (eda.spec["default_worker"], eda.spec.get("activation_worker")) == ({"replicas": 1}, None)
    with pytest.raises(PodspecError, match=r"one field, worker\.node_selector"):
        eda.apply(None, {"default_worker": ON_POOL})

    install_schema(EDA_CRD, EDA_MAIN)
    eda.undo()
    assert eda.spec == eda.original["spec"]


def test_redis_is_a_part_only_while_the_resource_has_one(create, namespace):
    eda = create("EDA")
    with pytest.raises(PodspecError, match="no part 'redis': the installed operator runs no Redis"):
        eda.apply(ON_POOL, {"redis": {}})
    labels = {"managed-by": "eda-operator", "part-of": "eda", "instance": "redis-demo", "component": "cache"}
    eda.own(operator_workload("demo-redis", namespace, labels))
    _, spec = eda.round_trip(ON_POOL)
    assert spec["redis"]["node_selector"] == POOL


def test_a_block_that_no_table_knows_is_set_and_a_workload_without_one_is_named(create, install_schema, namespace):
    placed = block(node_selector=LABELS, tolerations=TOLERATIONS, resource_requirements=RESOURCES)
    install_schema(EDA_CRD, with_fields(EDA_MAIN, webhook=placed, optional=placed, ui=None))
    eda = create("EDA")
    for component in ("api", "webhook", "scheduler"):
        eda.own(eda_workload(component, namespace))
    done, spec = eda.round_trip(ON_POOL, preflight="fail")
    [row] = done.rows
    assert row["parts"] == ["api", "event_stream", "default_worker", "activation_worker", "database", "webhook"]
    assert (set(spec), row["parts_left"], done.warnings) == (set(row["parts"]), ["optional"], [])
    assert row["unreached"][0]["pods"] == f"Deployment {namespace}/demo-scheduler"
    assert row["unreached"][0]["admission_label_selector"] == "app=demo-scheduler"
    with pytest.raises(PodspecError, match="as gke_nodepool"):
        eda.apply(None, {"webhook": {"node_selector": "gke-nodepool=a"}})


def test_resources_are_judged_on_the_containers_that_the_workload_has(create, namespace):
    """A node has room for two containers of this size, and not for the three that the newest operator makes."""
    eda = create("EDA")
    containers = [{"name": name, "image": "eda"} for name in ("eda-api", "daphne")]
    api = eda_workload("api", namespace, containers=containers)
    eda.own({**api, "spec": {**api["spec"], "replicas": 1}})
    done = eda.apply(None, {"api": {**ON_POOL, "resources": {"requests": {"cpu": 30}}}}, preflight="fail")
    assert done.rows[0]["nodes"] == POOL_NODES


@pytest.mark.parametrize("kind", ["EDA", "Galaxy"])
def test_an_idle_resource_says_that_nothing_will_happen(create, kind):
    idle = create(kind, idle_deployment=True)
    for done in (idle.apply(ON_POOL), idle.undo()):
        assert ["idle_deployment is true" in warning for warning in done.warnings] == [True]


def test_an_older_galaxy_takes_node_affinity_in_its_global_field(create, install_schema):
    blocks = dict.fromkeys(("api", "content", "worker", "web"), block(resource_requirements=RESOURCES))
    install_schema("galaxys.galaxy.ansible.com", with_fields(KINDS["Galaxy"][1], **blocks, redis=None))
    affinity = required_affinity({"zone": "a"})
    done, spec = create("Galaxy").round_trip({"affinity": affinity})
    assert (spec, done.warnings) == ({"affinity": {"node_affinity": affinity["nodeAffinity"]}}, [])
    assert done.rows[0]["parts"] == ["api", "content", "worker", "web", "postgres"]


def test_an_awx_with_one_deployment_takes_the_global_fields(create_awx, install_schema, kube, namespace):
    own_fields = dict.fromkeys(f"{pod}_{name}" for pod in ("web", "task") for name in ("node_selector", "tolerations"))
    install_schema("awxs.awx.ansible.com", lambda spec: with_fields(spec, **own_fields))
    labels = {"managed-by": "awx-operator", "part-of": "demo", "name": "demo", "component": "awx"}
    containers = [{"name": name, "image": "awx"} for name in ("redis", "demo-web", "demo-task")]
    kube.create(operator_workload("demo", namespace, labels, containers=containers, nodeSelector={"disktype": "ssd"}))
    awx = create_awx(node_selector="disktype: ssd")
    sized = {"containers": {"redis": {"resources": {"limits": {"memory": "1Gi"}}}}}
    done = awx.apply(None, {"preflight": "fail"}, web=[ON_POOL, sized], task=[ON_POOL, sized])
    assert yaml.safe_load(awx.spec["node_selector"]) == {"disktype": "ssd", **POOL}
    assert (done.result["placement"], done.warnings) == ({"web": {"verdict": "fits", "nodes": ["dedicated-1"]}}, [])
    awx.undo()
    assert awx.spec == awx.original["spec"]


@pytest.mark.parametrize(
    ("spec", "crds", "blocks"),
    [
        ({}, None, {"event_stream"}),
        ({"scheduler": {}}, None, {"event_stream", "scheduler", "redis"}),
        ({}, [crd("EDA", EDA_1_0_2)], {"scheduler", "redis"}),
    ],
)
def test_the_filter_goes_by_the_crd_or_else_by_the_resource(spec, crds, blocks):
    warnings = []
    merged = merge(resource("EDA", **spec), ON_POOL, crds=crds, warnings=warnings)
    assert set(merged["spec"]) == {"api", "ui", "default_worker", "activation_worker", "database", *blocks}
    assert any("may crash" in warning for warning in warnings) == bool(crds)
