import json
from contextlib import suppress

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._predict.pools.declared import read_node_pools
from tests.support.placement import (
    ARCH,
    GPU,
    HOST,
    ZONE,
    bound_claim,
    claiming,
    findings,
    having,
    near,
    node,
    node_terms,
    running,
    sized,
    spread,
    thing,
    workload,
)
from tools.kube import KubeError, eventually

NODES = [node("a", {"pool": "general", ZONE: "a"})]
TAINT = {"key": "batch", "value": "yes", "effect": "NoSchedule"}
BATCH = {"nodeSelector": {"pool": "batch"}, "tolerations": [TAINT]}
READY = {"conditions": [{"type": "Ready", "status": "True"}]}
CAPACITY = "capacity.cluster-autoscaler.kubernetes.io"


def custom(api_version, kind, name, annotations=None, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "annotations": annotations}, **fields}


def karpenter(*requirements, status=READY, **spec):
    rules = [{"key": key, "operator": operator, "values": values} for key, operator, *values in requirements]
    node_class = {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"}
    template = {"requirements": rules, "taints": [TAINT], "startupTaints": [{"key": "cni", "effect": "NoSchedule"}]}
    template = {"metadata": {"labels": {"pool": "batch"}}, "spec": {**template, "nodeClassRef": node_class}}
    spec = {"template": template, "limits": {"cpu": 8}, **spec}
    return custom("karpenter.sh/v1", "NodePool", "batch", spec=spec, status=status)


def cluster_api(replicas=0, **more):
    annotations = {
        "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size": "3",
        **{f"{CAPACITY}/{key}": value for key, value in {"cpu": "8", "memory": "16G"}.items()},
        f"{CAPACITY}/labels": "pool=batch",
        f"{CAPACITY}/taints": "batch=yes:NoSchedule",
        **more,
    }
    spec = {"clusterName": "prod", "replicas": replicas}
    return custom("cluster.x-k8s.io/v1beta1", "MachineDeployment", "batch", annotations, spec=spec)


def openshift():
    sizes = {"cluster-api-autoscaler-node-group-max-size": "3", "vCPU": "8", "memoryMb": "16384"}
    annotations = {f"machine.openshift.io/{key}": value for key, value in sizes.items()}
    template = {"spec": {"metadata": {"labels": {"pool": "batch"}}, "taints": [TAINT]}}
    spec = {"replicas": 0, "template": template}
    return custom("machine.openshift.io/v1beta1", "MachineSet", "batch", annotations, spec=spec)


def status(*groups, as_text=False):
    listed = [{"name": name, "health": {"cloudProviderTarget": size, "maxSize": most}} for name, size, most in groups]
    lines = (
        f"  Name: {n}\n  Health: Healthy (ready=0 cloudProviderTarget={s} (minSize=0, maxSize={m}))\n"
        for n, s, m in groups
    )
    text = "".join(lines) if as_text else json.dumps({"nodeGroups": listed})
    return thing("ConfigMap", "cluster-autoscaler-status", "kube-system", data={"status": text})


def declared(**more):
    pool = {"name": "batch", "labels": {"pool": "batch"}, "taints": ["batch=yes:NoSchedule"], "allocatable": {"cpu": 8}}
    return read_node_pools([{**pool, **more}], "node_pools", pytest.fail)


@pytest.mark.parametrize(
    "pool", [karpenter(), cluster_api(), openshift(), None], ids=["karpenter", "capi", "ocp", "own"]
)
@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({}, None),
        ({"nodeSelector": {"pool": "batch", "kubernetes.io/os": "linux"}}, None),
        (
            {"nodeSelector": {"pool": "bacth"}},
            "To fix: no node or pool has pool=bacth; did you mean batch (pool batch)?",
        ),
        ({"tolerations": []}, 'To fix: add the toleration "batch=yes:NoSchedule" (pool batch).'),
        ({"containers": sized("9")}, "has at most 8 of cpu, and the pod requests 9"),
        ({"nodeSelector": {"pool": "batch", ARCH: "amd46"}}, "0/1 nodes"),
        ({"nodeSelector": {"pool": "batch", "disk": "ssd"}}, "0/1 nodes"),
        ({"topologySpreadConstraints": spread("web", "zoen")}, "0/1 nodes"),
        ({"affinity": near("absent")}, "0/1 nodes"),
    ],
)
def test_a_move_to_an_empty_pool_passes_and_a_mistake_does_not(predict, pool, settings, fix):
    cluster = [*NODES, *running("web", "a"), *([pool] if pool else [])]
    result = predict(cluster, workload(**{**BATCH, **settings}), node_pools=[] if pool else declared())
    if fix:
        assert (result["verdict"], result["pools"]) == ("unschedulable", [])
        assert fix in result["message"]
    else:
        assert (result["verdict"], result["pools"], list(findings(result))) == ("unknown", ["batch"], ["unknown"])
        assert "whether a node is added by batch" in result["message"]


@pytest.mark.parametrize(
    "pool",
    [
        karpenter(status={}),
        karpenter(replicas=0),
        karpenter(status={**READY, "resources": {"cpu": "8"}}),
        karpenter(limits={"nodes": "1"}, status={**READY, "resources": {"nodes": "1"}}),
        cluster_api(replicas=3),
        cluster_api(**{"cluster.x-k8s.io/paused": ""}),
        cluster_api(**{f"{CAPACITY}/memory": "lots"}),
    ],
)
def test_a_pool_that_cannot_grow_does_not_count(predict, pool):
    assert predict([*NODES, pool], workload(**BATCH))["verdict"] == "unschedulable"


@pytest.mark.parametrize(
    ("requirement", "wish", "matches"),
    [
        (("team", "In", "a", "b"), ("team", "In", "b", "c"), True),
        (("team", "In", "a"), ("team", "NotIn", "a"), False),
        (("team", "Exists"), ("team", "In", "anything"), True),
        (("team", "NotIn", "a"), ("team", "DoesNotExist"), True),
        (("team", "DoesNotExist"), ("team", "Exists"), False),
        (("team", "Exists"), ("other", "NotIn", "a"), True),
        (("size", "Gte", "4"), ("size", "In", "4"), True),
        (("size", "Gt", "4"), ("size", "Lt", "5"), False),
        (("size", "Gt", "4"), ("size", "Lt", "6"), True),
        ((ARCH, "In", "arm64"), ("beta.kubernetes.io/arch", "In", "amd64"), False),
        (("team", "Exists"), ("karpenter.k8s.aws/instance-family", "In", "m5"), True),
        (("team", "Exists"), ("karpenter.sh/nodepool", "In", "other"), False),
        (("team", "Exists"), (HOST, "NotIn", "a"), False),
    ],
)
def test_karpenter_needs_a_value_that_both_sides_allow(predict, requirement, wish, matches):
    result = predict([*NODES, karpenter(requirement)], workload(affinity=node_terms(having(*wish)), **BATCH))
    assert result["pools"] == (["batch"] if matches else [])


@pytest.mark.parametrize(("zone", "code"), [("a", "downtime"), ("b", "unschedulable")])
def test_a_pool_must_reach_the_pods_volume(predict, zone, code):
    cluster = [
        *NODES,
        *bound_claim("data", "a"),
        *running("web", "a", kind="StatefulSet"),
        karpenter((ZONE, "In", zone)),
    ]
    assert next(iter(findings(predict(cluster, workload("StatefulSet", volumes=claiming("data"), **BATCH))))) == code


def test_replicas_and_surges_that_need_a_new_node_are_no_fault(predict):
    cluster = [*NODES, *running("web", "a", containers=sized("3")), status(("eks-general-1a", 1, 5))]
    for replicas in (1, 3):
        result = predict(cluster, workload(replicas=replicas, containers=sized("3")))
        assert (result["verdict"], result["pools"], list(findings(result))) == ("fits", ["eks-general-1a"], ["unknown"])


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize(
    ("groups", "pools"),
    [
        ([("eks-general-1a", 1, 5), ("eks-batch-2b", 0, 5)], ["eks-batch-2b"]),
        ([("eks-general-1a", 1, 5), ("eks-batch-2b", 0, 0)], []),
    ],
)
def test_an_empty_group_of_the_autoscaler_may_have_any_label(predict, as_text, groups, pools):
    assert predict([*NODES, status(*groups, as_text=as_text)], workload(**BATCH))["pools"] == pools


def test_a_declared_pool_describes_the_autoscalers_group(predict):
    cluster, typo = [*NODES, status(("eks-batch-2b", 0, 5))], workload(nodeSelector={"pool": "bacth"})
    assert predict(cluster, typo)["verdict"] == "unknown"
    assert predict(cluster, typo, node_pools=declared())["verdict"] == "unschedulable"


def test_a_pool_with_a_size_has_only_the_devices_that_it_lists(predict):
    manifest = workload(containers=[{"name": "app", "resources": {"limits": {GPU: 1}}}], **BATCH)
    assert [
        predict(NODES, manifest, node_pools=declared(allocatable=size))["pools"]
        for size in ({"cpu": 1}, {GPU: 1}, None)
    ] == [[], ["batch"], ["batch"]]


def on_gke(name):
    manifest = node(name)
    manifest["status"]["nodeInfo"] = {"kubeletVersion": "v1.33.5-gke.100"}
    return manifest


@pytest.mark.parametrize(
    ("cluster", "settings", "pools"),
    [
        ([node("gk3-prod-1")], {"containers": sized("50")}, ["GKE Autopilot"]),
        ([node("gk3-prod-1")], {"nodeSelector": {"batch": "yes"}, "tolerations": [TAINT]}, ["GKE Autopilot"]),
        ([node("gk3-prod-1")], {"nodeSelector": {"batch": "yes"}}, []),
        ([on_gke("a")], {"nodeSelector": {"cloud.google.com/gke-spot": "true"}}, ["GKE node auto-provisioning"]),
        ([on_gke("a")], {"nodeSelector": {"cloud.google.com/gke-nodepool": "typo"}}, []),
        (
            [*NODES, custom("cloud.google.com/v1", "ComputeClass", "fast")],
            {"nodeSelector": {"cloud.google.com/compute-class": "fast"}},
            ["fast"],
        ),
        (NODES, {"schedulerName": "fargate-scheduler", "containers": sized("50")}, ["Fargate"]),
    ],
)
def test_platforms_that_make_nodes_to_order_are_recognised(predict, cluster, settings, pools):
    result = predict(cluster, workload(**settings))
    assert (result["verdict"], result["pools"]) == ("unknown" if pools else "unschedulable", pools)


@pytest.mark.parametrize(
    ("value", "fault"),
    [
        (["batch"], r"node_pools\[0\]: expected a mapping"),
        ([{"name": "a"}], "labels is missing"),
        ([{"name": "a", "lables": {}}], "did you mean labels"),
        ([{"name": "a", "labels": {"a": None}}], "give it a value"),
        ([{"name": "a", "labels": "a=b", "taints": [{"key": "a"}]}], "a taint needs a key and an effect"),
        ([{"name": "a", "labels": "a=b", "allocatable": {"cpu": "lots"}}], "allocatable.cpu.*not a quantity"),
    ],
)
def test_a_bad_declared_pool_names_the_field(value, fault):
    with pytest.raises(PodspecError, match=fault):
        read_node_pools(value, "node_pools", print)


def test_pools_are_read_from_a_live_cluster(shop):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
    spec = {"group": "karpenter.sh", "scope": "Cluster", "names": {"plural": "nodepools", "kind": "NodePool"}}
    crd = custom(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "nodepools.karpenter.sh",
        spec={**spec, "versions": versions},
    )
    assert "fit no node" in shop.refusal(shop.workload(**BATCH))
    shop.create(crd)

    def is_served():
        with suppress(KubeError, KeyError):
            return shop.kube.items("karpenter.sh/v1", "NodePool") == []

    eventually(lambda: is_served() and "karpenter" in str(shop.kube.request("GET", "/apis")), "discovery")
    shop.kube.create(karpenter())
    shop.create(status(("spare", 0, 1)))
    (placement,) = shop.check(shop.workload(**BATCH), mode="strict")
    assert (placement.nodes_summary, placement.refusal) == ("unknown: batch, spare may grow", "")


@pytest.mark.parametrize(
    ("daemon_spec", "verdict"),
    [
        ({"tolerations": [{"operator": "Exists"}]}, "unschedulable"),
        ({"tolerations": [TAINT], "nodeSelector": {"kubernetes.io/os": "linux"}}, "unschedulable"),
        ({"tolerations": [TAINT], "nodeSelector": {"pool": "general"}}, "unknown"),
        ({}, "unknown"),
    ],
)
@pytest.mark.parametrize("source", ["stored", "given", "pods"])
def test_daemon_sets_take_their_share_of_a_new_node(predict, daemon_spec, verdict, source):
    spec = {"containers": sized("1500m"), **daemon_spec}
    daemon = workload("DaemonSet", name="agent", **spec)
    stored = {"stored": [daemon], "given": [], "pods": running("agent", "a", kind="DaemonSet", **spec)}[source]
    manifests = [*([daemon] if source == "given" else []), workload(containers=sized("15"), **BATCH)]
    result = predict([*NODES, *stored], *manifests, node_pools=declared(allocatable={"cpu": 16}))
    assert result["verdict"] == verdict
    assert ("DaemonSets take 1500m, and the pod requests 15" in result["message"]) == (verdict == "unschedulable")


FAMILY = "karpenter.k8s.aws/instance-family"


@pytest.mark.parametrize(
    ("term", "fix"),
    [
        (having(FAMILY, "In", "m5", "c5"), None),
        (having(FAMILY, "NotIn", "m5"), None),
        (having("karpenter.k8s.aws/instance-novelty", "In", "x"), None),
        (
            having(FAMILY, "In", "m5", "t3"),
            f"needs a choice of 2 values of {FAMILY} (minValues), and the pod leaves it 1",
        ),
        (having("node.kubernetes.io/instance-type", "In", "m5.large"), "minValues"),
        (
            having("karpenter.k8s.aws/instance-famly", "In", "m5", "c5"),
            f"did you mean the label {FAMILY} (pool batch)?",
        ),
        (
            having("karpenter.k8s.aws/instance-sise", "In", "large"),
            "did you mean the label karpenter.k8s.aws/instance-size",
        ),
    ],
)
def test_karpenter_needs_its_choice_and_knows_its_labels(predict, term, fix):
    pool = karpenter((FAMILY, "In", "m5", "c5", "r5"))
    pool["spec"]["template"]["spec"]["requirements"][0]["minValues"] = 2
    result = predict([*NODES, pool], workload(affinity=node_terms(term), **BATCH))
    assert result["verdict"] == ("unschedulable" if fix else "unknown")
    assert (fix or "whether a node is added") in result["message"]
