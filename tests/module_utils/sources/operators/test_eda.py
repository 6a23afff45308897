import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._sources.operators.operator_sdk import renamed
from tests.support.crds import resource
from tests.support.layers import required_affinity
from tools.objects import POOL_KEY, POOL_NODES, POOL_VALUE, workload

POOL = {POOL_KEY: POOL_VALUE}
ON_POOL = {"node_selector": POOL, "tolerations": f"{POOL_KEY}={POOL_VALUE}:NoSchedule"}
TOLERATION = {"key": POOL_KEY, "operator": "Equal", "value": POOL_VALUE, "effect": "NoSchedule"}
THEIRS = {"key": "theirs", "operator": "Exists"}
BLOCKS = ["api", "event_stream", "ui", "default_worker", "activation_worker", "database"]
WORKER = {
    "replicas": 5,
    "strategy": {"type": "Recreate"},
    "tolerations": [THEIRS],
    "resource_requirements": {"requests": {"cpu": "1", "memory": "1Gi"}},
}


def database_secret(namespace, kind):
    metadata = {"name": "demo-postgres-configuration", "namespace": namespace}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"type": kind}}


def test_one_declaration_fills_the_six_blocks(create, kube, namespace):
    kube.create(database_secret(namespace, "managed"))
    done, spec = create("EDA", redis={}).round_trip(ON_POOL, preflight="fail")
    assert spec.pop("redis") == {"replicas": 1}
    placed = {name: (block["node_selector"], block["tolerations"]) for name, block in spec.items()}
    assert placed == dict.fromkeys(BLOCKS, (POOL, [TOLERATION]))
    [row] = done.rows
    assert (row["parts"], row["parts_left"], row["nodes"], done.warnings) == (BLOCKS, [], POOL_NODES, [])
    assert row["fields"] == ["node_selector", "tolerations"]
    assert row["unreached"][0] == {
        "pods": "rulebook activations",
        "admission_namespaces": [namespace],
        "admission_label_selector": "app=eda,job-name",
    }


def test_the_shared_worker_block_is_carried_over_and_taken_out_again(create):
    _, spec = create("EDA", worker=WORKER, activation_worker={"replicas": 3}).round_trip(ON_POOL)
    assert spec["worker"] == WORKER
    assert spec["default_worker"] == {**WORKER, "node_selector": POOL, "tolerations": [THEIRS, TOLERATION]}
    assert spec["activation_worker"] == {"replicas": 3, "node_selector": POOL, "tolerations": [TOLERATION]}


def test_a_changed_worker_block_is_followed(create):
    eda = create("EDA", worker=WORKER)
    eda.apply(ON_POOL)
    eda.edit(worker={"replicas": 7, "tolerations": None})
    eda.apply(ON_POOL)
    assert (eda.spec["default_worker"]["replicas"], eda.spec["default_worker"]["tolerations"]) == (7, [TOLERATION])
    eda.edit(worker={"replicas": 8, "node_selector": {"a": "b"}})
    eda.undo()
    assert list(eda.spec) == ["worker"]


def test_a_worker_block_that_someone_has_edited_keeps_what_was_carried(create):
    eda = create("EDA", worker=WORKER)
    eda.apply(ON_POOL)
    eda.edit(default_worker={"replicas": 9})
    eda.undo()
    assert eda.spec == {"worker": WORKER, "default_worker": {**WORKER, "replicas": 9}}


def test_the_operators_requests_do_not_come_to_exceed_the_workers_limit(create):
    done, spec = create("EDA", worker={"resource_requirements": {"limits": {"memory": "64Mi"}}}).round_trip(ON_POOL)
    assert spec["default_worker"]["resource_requirements"]["requests"] == {"cpu": "25m", "memory": "64Mi"}
    assert "default requests, which `worker` did not get" in done.warnings[0]


@pytest.mark.parametrize("is_named", [True, False])
def test_an_external_database_gets_no_event_stream_block_and_no_verdict(create, kube, namespace, is_named):
    if not is_named:
        kube.create(database_secret(namespace, "unmanaged"))
    eda = create("EDA", **({"database": {"database_secret": "elsewhere"}} if is_named else {}))
    done, spec = eda.round_trip(ON_POOL, {"database": {"node_selector": "no=node"}}, preflight="fail")
    assert ("event_stream" in spec, done.rows[0]["parts_left"]) == (False, ["event_stream"])
    assert "event_stream pod goes without" in done.warnings[0]
    with pytest.raises(PodspecError, match="stops the reconcile"):
        eda.apply(None, {"event_stream": ON_POOL})
    eda.edit(event_stream={"database_secret": "streams"})
    assert eda.apply(ON_POOL).rows[0]["parts"] == BLOCKS


@pytest.mark.parametrize("is_labelled", [True, False])
def test_the_database_is_judged_as_it_runs(create, kube, namespace, is_labelled):
    eda = create("EDA")
    labels = {"managed-by": "eda-operator", "part-of": "demo", "component": "database"} if is_labelled else {}
    labels = {f"app.kubernetes.io/{key}": value for key, value in labels.items()}
    database = workload("StatefulSet", "demo-postgres-15", namespace, labels, 0, nodeSelector={"disktype": "ssd"})
    (kube.create if is_labelled else eda.own)(database)
    assert eda.apply(None, {"database": ON_POOL}, preflight="fail").rows[0]["nodes"] == ["dedicated-1"]


def test_a_secret_in_the_same_definition_counts(operator_kinds, apply, namespace):
    bundle = [database_secret(namespace, "unmanaged"), resource("EDA", namespace)]
    assert apply(defaults=ON_POOL, components=[{"definition": bundle}]).rows[1]["parts_left"] == ["event_stream"]


SPREAD = [{"max_skew": 1, "topology_key": "zone", "when_unsatisfiable": "DoNotSchedule"}]


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        ({"node_selector": "cloud.google.com/gke-nodepool=a"}, "as cloud.google.com/gke_nodepool; .* admission role"),
        ({"affinity": required_affinity({"a": "b"})}, "empty affinity; use node_selector"),
        ({"topology_spread_constraints": SPREAD}, "the reconcile would fail"),
        ({"tolerations": [{**THEIRS, "effect": "NoExecute", "toleration_seconds": 5}]}, "the seconds would be lost"),
        ({"resources": {"limits": {"ephemeral-storage": "1Gi"}}}, "as ephemeral_storage"),
        ({"resources": {"limits": {"memory": "100Mi"}}}, "api pod: .*request 350Mi .* limit 100Mi"),
        ({"resources": {"requests": {"cpu": None}}}, "own request would take the place of"),
        ({"env": {"A": "1"}}, "no field for"),
    ],
)
def test_what_the_operator_would_mangle_is_refused(create, layer, message):
    eda = create("EDA")
    with pytest.raises(PodspecError, match=message):
        eda.apply([ON_POOL, layer])
    assert eda.stored == eda.original


@pytest.mark.parametrize(
    ("key", "result"),
    [
        ("node-role.kubernetes.io/infra", "node_role.kubernetes.io/infra"),
        ("eks.amazonaws.com/capacityType", "eks.amazonaws.com/capacity_type"),
        ("example.com/Team", "example.com/_team"),
        ("GPU", "_gpu"),
        ("ec2m5", "ec_2_m5"),
        *((key, None) for key in ("s3_bucket", "k8s.io/role", "nvidia.com/gpu", "topology.kubernetes.io/zone")),
    ],
)
def test_keys_as_operator_sdk_renames_them(key, result):
    assert renamed(key) == result
