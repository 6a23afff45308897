import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._plan.revert_goal import RevertGoal
from ansible_collections.podspec.core.plugins.module_utils._run.roll_back import plan_rollback
from tests.support.asking import asked
from tests.support.host import Host
from tests.support.layers import required_affinity
from tests.support.placement import findings
from tools.kubelet import Kubelet
from tools.objects import POOL_KEY, POOL_NODES, POOL_VALUE, workload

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


MOVE = {"node_selector": {"pool": None, POOL_KEY: POOL_VALUE}, "tolerations": f"{POOL_KEY}={POOL_VALUE}:NoSchedule"}


@pytest.fixture
def running(create, namespace):
    """A resource with the Deployment and the StatefulSet that its operator has made of it."""
    toleration = {"key": "own", "operator": "Equal", "value": "1", "effect": "NoSchedule"}
    text = {"selector": "pool: shared\n", "tolerations": yaml.safe_dump([toleration])}
    fields = {"node_selector": text["selector"], "tolerations": text["tolerations"]}
    galaxy = create("Galaxy", **fields, **{f"postgres_{key}": value for key, value in text.items()})
    for kind, instance in (("Deployment", "redis-demo"), ("StatefulSet", "postgres-demo")):
        made = workload(kind, instance, namespace, nodeSelector={"pool": "shared"}, tolerations=[toleration])
        labels = {"app.kubernetes.io/managed-by": "galaxy-operator", "app.kubernetes.io/instance": instance}
        made["spec"]["template"]["metadata"]["labels"] = {**made["spec"]["template"]["metadata"]["labels"], **labels}
        galaxy.own(made)
    return galaxy


def test_a_selector_that_the_operator_will_not_remove_counts(running, cluster, namespace):
    with pytest.raises(PodspecError, match=r"redis-demo.*fit no node.*keeps nodeSelector.pool.*select this") as refusal:
        running.apply(MOVE, preflight="fail")
    assert "postgres-demo" not in str(refusal.value)
    components = [{"kind": "Galaxy", "name": "demo"}]
    rows = asked(cluster.kubeconfig, namespace=namespace, components=components, defaults=MOVE)["workloads"]
    assert [row["part"] for row in rows if "pods_stay" in findings(row)] == ["redis"]


@pytest.mark.parametrize(
    ("layer", "kept"),
    [
        ({"node_selector": {"pool": None}}, ["nodeSelector.pool"]),
        ({"tolerations": [{"key": "own", "$patch": "delete"}]}, ["tolerations[own=1:NoSchedule]"]),
        ({"tolerations": [{"$patch": "replace"}, MOVE["tolerations"]]}, []),
        ({"node_selector": {"pool": "dedicated"}, "tolerations": MOVE["tolerations"]}, []),
    ],
)
def test_only_what_a_patch_cannot_remove_stays(running, layer, kept):
    [row] = running.apply(layer, preflight="warn").rows
    said = [each["message"] for each in row["findings"] if each["code"] == "pods_stay"]
    assert all(each.startswith("redis: ") for each in said)
    assert [each.partition("keeps ")[2].partition(", which")[0] for each in said] == kept


def test_a_workload_that_is_selected_beside_its_resource_is_judged_once(running, apply, cluster, namespace):
    options = {"defaults": MOVE, "components": [{"kind": "Galaxy", "name": "demo"}, {"name": "redis-demo"}]}
    rows = asked(cluster.kubeconfig, namespace=namespace, together=True, **options)["workloads"]
    assert {(row["kind"], row["verdict"]) for row in rows} == {("Galaxy", "fits")}
    assert [row["nodes"] for row in apply(**options, preflight="strict").rows] == [POOL_NODES, POOL_NODES]


def test_the_resource_does_not_hide_a_bad_write_to_its_workload(running, apply, cluster, namespace):
    own = {"name": "redis-demo", "settings": {"node_selector": "pool=nowhere"}}
    options = {"defaults": {"tolerations": "b:NoSchedule"}, "components": [{"kind": "Galaxy", "name": "demo"}, own]}
    assert asked(cluster.kubeconfig, namespace=namespace, together=True, fail_on="strict", **options)["failed"]
    with pytest.raises(PodspecError, match=r"redis-demo.*pool=nowhere"):
        apply(**options, preflight="fail")


def test_nor_does_its_undo(running, apply):
    running.apply({"tolerations": "b:NoSchedule"})
    own = {"name": "redis-demo", "owned": "patch", "settings": {"node_selector": "disk=nowhere"}}
    with pytest.raises(PodspecError, match=r"redis-demo.*disk=nowhere"):
        apply(components=[{"kind": "Galaxy", "name": "demo"}, own], preflight="fail")


def test_a_resource_and_its_workload_share_a_batch(running, apply, cluster, kube, namespace):
    kube.create(workload("Deployment", "other", namespace))
    components = [{"kind": "Galaxy", "name": "demo"}, {"name": "other"}, {"name": "redis-demo"}]
    done = apply(defaults=MOVE, components=components, serial=1, host=Host(cluster.kubeconfig, check_mode=True))
    assert {row["name"]: row["batch"] for row in done.rows} == {"demo": 1, "redis-demo": 1, "other": 2}
    assert done.warnings == []


def test_and_they_go_back_together(running, apply, kube, namespace):
    """No operator runs, so the database is never updated."""
    components = [{"kind": "Galaxy", "name": "demo"}, {"name": "redis-demo"}]
    with Kubelet(kube, namespace).running():
        done = apply(defaults=MOVE, components=components, rollback="failed", wait_timeout=4, fails=True)
    assert done.actions == {"demo": "rolled_back", "redis-demo": "rolled_back"}
    assert not any("only patches" in each for each in done.warnings)


def test_a_rollback_names_what_the_operator_will_leave(running, host, kube, namespace):
    before = running.stored
    running.apply({"node_selector": "disktype=ssd"})
    patch = {"spec": {"template": {"spec": {"nodeSelector": {"disktype": "ssd"}}}}}
    kube.patch(workload("Deployment", "redis-demo", namespace), patch)
    host.query(plan_rollback, [RevertGoal(before, running.stored)])
    assert ["redis-demo" in each and "keeps nodeSelector.disktype" in each for each in host.warnings] == [True]
