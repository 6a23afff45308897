"""The compiled policy inside the real API server."""

import json
import random

import pytest

from ansible_collections.podspec.core.plugins.module_utils._admission_policy.conformance import nonconforming_pods
from ansible_collections.podspec.core.plugins.module_utils._admission_policy.placement import PolicyPlacement
from ansible_collections.podspec.core.plugins.module_utils._admission_policy.policy import compile_policy
from ansible_collections.podspec.core.plugins.module_utils._admission_policy.probe import wait_for_policy
from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.fixtures.admission import Policy
from tests.support.host import Host
from tests.support.layers import merge, pod
from tools.control_plane import control_plane
from tools.kube import eventually
from tools.objects import POOL_KEY, POOL_NODES, POOL_VALUE, SHARED_NODES, workload

POOL = {POOL_KEY: POOL_VALUE}
TOLERATION = {"key": POOL_KEY, "operator": "Equal", "value": POOL_VALUE, "effect": "NoSchedule"}
ON_POOL = {"node_selector": POOL, "tolerations": [TOLERATION]}

KEYS = ["a", "in", "example.com/a", "a.b-c_d", "0"]
VALUES = ["", "x", "true", "null", "010", "1.10"]


def random_values(rng):
    tolerations = {}
    for _ in range(rng.randrange(6)):
        key = rng.choice([*KEYS[1:3], "node.kubernetes.io/not-ready"])
        match = rng.choice([{"operator": "Exists"}, {}, {"operator": "Equal"}, {"value": "010"}, {"value": ""}])
        effect = rng.choice([{}, {"effect": "NoSchedule"}, {"effect": "NoExecute"}, {"effect": "NoExecute"}])
        seconds = {"tolerationSeconds": rng.choice([0, 60])} if "NoExecute" in effect.values() else {}
        toleration = {"key": key, **match, **effect, **rng.choice([{}, seconds])}
        tolerations[key, match.get("operator") == "Exists", match.get("value", ""), str(effect)] = toleration
    selector = {key: rng.choice(VALUES) for key in rng.sample(KEYS, rng.randrange(4))}
    return {"nodeSelector": selector, "tolerations": list(tolerations.values())}


def placement_of(admitted):
    spec = admitted["spec"]
    return spec.get("nodeSelector"), sorted(
        json.dumps(toleration, sort_keys=True) for toleration in spec["tolerations"]
    )


def test_the_result_is_that_of_the_merge(api, kube, policy):
    """Each policy takes only the pods with its label, so that all can load at once."""
    rng = random.Random(6)
    cases = [values for _ in range(16) if any((values := random_values(rng)).values())]
    cases.append({"nodeSelector": {}, "tolerations": [{"operator": "Exists"}]})
    placements = [
        PolicyPlacement([policy.name], {"matchLabels": {"case": str(number)}}, *case.values())
        for number, case in enumerate(cases)
    ]
    created = [
        kube.create(manifest)
        for number, placement in enumerate(placements)
        for manifest in compile_policy(f"{policy.name}-{number}", placement, "admissionregistration.k8s.io/v1beta1")
    ]
    try:
        for number, case in enumerate(cases):
            assert wait_for_policy(api, f"{policy.name}-{number}", placements[number], True, 60, pytest.fail)
            for own in [{}, case, {"tolerations": [{"operator": "Exists"}]}, *(random_values(rng) for _ in range(9))]:
                admitted = policy.pod({"labels": {"case": str(number)}}, **own)
                assert placement_of(admitted) == placement_of(policy.pod(**merge(pod(), case, own))), (case, own)
    finally:
        for manifest in created:
            kube.delete(manifest)


def test_which_pods_it_touches(api, kube, policy, namespace):
    old = policy.pod({"labels": {"tier": "a"}}, dry_run=False)
    tied = policy.pod({"labels": {"tier": "a"}}, dry_run=False, nodeName="shared-1")
    policy.pod({"labels": {"tier": "a"}}, dry_run=False, nodeSelector=POOL, tolerations=[{"operator": "Exists"}])
    finished = policy.pod({"labels": {"tier": "a"}}, dry_run=False, nodeName="shared-1")
    kube.patch(finished, {"status": {"phase": "Succeeded"}}, "status")
    policy.pod(dry_run=False)
    eventually(lambda: kube.get(old)["spec"].get("nodeName"), "the scheduler")
    planned = policy.apply(ON_POOL, label_selector="tier in (a,b),tier!=b,!canary", preflight="fail")
    assert (policy.is_shown, planned.warnings, planned.rows[0]["nodes"]) == (True, [], POOL_NODES)

    def gets(labels, metadata=None, **spec):
        admitted = policy.pod({"labels": labels, **(metadata or {})}, **spec)["spec"]
        return admitted.get("nodeSelector"), TOLERATION in admitted["tolerations"]

    assert gets({"tier": "a"}) == (POOL, True)
    assert gets({"tier": "a"}, nodeName="shared-1") == (None, True)
    assert gets({"tier": "b"}) == gets({}) == gets({"tier": "a"}, {"namespace": "default"}) == (None, False)
    assert TOLERATION not in kube.patch(old, {"metadata": {"labels": {"an": "update"}}})["spec"]["tolerations"]

    kube.create(workload("DaemonSet", "agent", namespace, {"tier": "a"}))

    def daemons():
        pods = [daemon for daemon in kube.items("v1", "Pod", namespace) if "ownerReferences" in daemon["metadata"]]
        return pods if sorted(daemon["spec"].get("nodeName", "") for daemon in pods) == SHARED_NODES else None

    assert all(TOLERATION in daemon["spec"]["tolerations"] for daemon in eventually(daemons, "the DaemonSet's pods"))
    own = policy.pod({"labels": {"tier": "a"}}, dry_run=False, nodeSelector={POOL_KEY: "its-own"})
    rows = {row["name"]: row for row in nonconforming_pods(ClusterReader(api), policy.placement, pytest.fail)}
    overrider = rows.pop(own["metadata"]["name"])
    assert (overrider["lacks"], overrider["overrides"]) == ([], [POOL_KEY])
    assert overrider["reason"] == f"its own node selector overrides {POOL_KEY}={POOL[POOL_KEY]} with its-own"
    assert {name: row["lacks"] for name, row in rows.items()} == {
        old["metadata"]["name"]: ["node_selector", "tolerations"],
        tied["metadata"]["name"]: ["tolerations"],
    }


def test_changes_and_drift(kube, policy):
    policy.apply([ON_POOL, "node_selector: disktype=ssd"], label_selector={"tier": "a"})
    narrowed = policy.apply("spec: {nodeSelector: {disktype: hdd}}")
    assert [row["action"] for row in narrowed.rows] == ["changed", "unchanged"]
    assert narrowed.diffs[0]["after"] == "node_selector.disktype: hdd\n"
    assert placement_of(policy.pod()) == placement_of(
        policy.pod({"namespace": "default"}, nodeSelector={"disktype": "hdd"})
    )

    for manifest, drift in zip(
        policy.stored, ({"failurePolicy": "Ignore"}, {"matchResources": {"matchPolicy": "Exact"}})
    ):
        kube.patch(manifest, {"metadata": {"labels": {"theirs": "kept"}}, "spec": drift})
    for action in ("changed", "unchanged"):
        assert [row["action"] for row in policy.apply("node_selector: disktype=hdd").rows] == [action] * 2
    stored, binding = policy.stored
    assert (stored["spec"]["failurePolicy"], binding["spec"]) == ("Fail", {"policyName": policy.name})
    assert stored["metadata"]["labels"]["theirs"] == "kept"


def test_a_retry_writes_only_the_object_that_failed(relay, relayed, kube, namespace):
    policy = Policy(relayed, kube, namespace)
    relay.before = lambda request: 503 if request.is_write and len(relay.writes) == 2 else None
    done = policy.apply(ON_POOL)
    assert len(relay.writes) == 3
    assert [write["kind"].removeprefix("MutatingAdmission") for write in done.writes] == [
        "Policy",
        "PolicyBinding",
    ]
    assert done.result["table"][1].split()[2:7] == ["created", "namespaces,", "node_selector,", "tolerations"]
    assert [row["action"] for row in policy.apply(None, state="absent").rows] == ["deleted"] * 2


def test_the_probe_in_a_strict_namespace(api, kube, policy, namespace):
    restricted = {"metadata": {"name": namespace, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}}
    kube.patch({"apiVersion": "v1", "kind": "Namespace", **restricted}, restricted)
    hard = {"limits.cpu": "1", "requests.memory": "1Gi"}
    metadata = {"name": "quota", "namespace": namespace}
    quota = kube.create({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": hard}})
    kube.patch(quota, {"status": {"hard": hard, "used": dict.fromkeys(hard, "0")}}, "status")
    planned = policy.apply(ON_POOL, namespaces=f"a-missing-one, {namespace}")
    assert policy.is_shown
    assert planned.warnings == ["admission_namespaces: there is no namespace a-missing-one yet; check its spelling"]

    with pytest.raises(PodspecError, match="is stored, but not in force after 0 s"):
        wait_for_policy(api, policy.name, policy.placement._replace(tolerations=[]), True, 0, pytest.fail)

    kube.patch(quota, {"status": {"used": hard}}, "status")
    warnings = eventually(lambda: policy.apply(ON_POOL).warnings, "the full quota")
    assert not policy.is_shown
    assert "Could not confirm" in warnings[0]
    assert "exceeded quota" in warnings[0]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"namespaces": []}, "admission_namespaces: expected the names"),
        ({"namespaces": "eda, kube-system"}, "kube-system holds the cluster's own pods"),
        ({"namespaces": "- kube-public"}, "kube-public holds the cluster's own pods"),
        ({"namespaces": ["*"]}, "with no patterns"),
        ({"name": 'a" || true'}, "cannot name a policy"),
        ({"label_selector": "a=b,a=c"}, "contradict"),
        ({"settings": {"node_selector": {}}}, "give a node_selector or tolerations"),
        ({"settings": {"node_selector": {"a": '" + object.kind + "'}}}, "not a valid label value"),
        ({"settings": {"tolerations": [{"key": "a~1b", "operator": "Exists"}]}}, "not a valid key"),
        ({"settings": [ON_POOL, "env: {A: b}"]}, r"admission_settings\[1\]: env: .* workloads role"),
        ({"settings": {**ON_POOL, "autopilot": True}}, "autopilot: .* workloads role"),
        ({"settings": {"spec": {"hostNetwork": True}}}, "spec.hostNetwork: .* workloads role"),
        ({"settings": {"node_selectr": "a=b"}}, "did you mean node_selector"),
        ({"settings": {"spec": {"tolerations": [{"key": "a", "note": "b"}]}}}, "unknown key 'note'"),
        ({"settings": "node_selector: pool=dedicatd", "preflight": "fail"}, "fit no node.*admission_preflight"),
        ({"settings": {"node_selector": POOL}, "preflight": "fail"}, "untolerated taint"),
    ],
)
def test_mistakes_are_refused_before_a_write(policy, variables, message):
    with pytest.raises(PodspecError, match=message):
        policy.apply(**{"settings": ON_POOL, **variables})
    assert policy.stored == []


@pytest.mark.parametrize("state", ["present", "absent"])
def test_someone_elses_policy_is_left_alone(kube, policy, state):
    theirs = {"metadata": {"name": policy.name}, "spec": {"policyName": "theirs"}}
    kube.create(
        {"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", **theirs}
    )
    with pytest.raises(PodspecError, match="this role did not make it"):
        policy.apply(ON_POOL, state=state)


@pytest.mark.usefixtures("programs")
def test_a_cluster_that_serves_no_policies():
    with control_plane(api_flags=()) as plane:
        policy = Policy(Host(plane.kubeconfig), plane.kube, "default")
        with pytest.raises(
            PodspecError, match=r"--feature-gates=MutatingAdmissionPolicy=true.* workloads, helm or awx"
        ):
            policy.apply(ON_POOL)
        assert policy.apply(ON_POOL, state="absent").writes == []
