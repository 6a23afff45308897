"""What the real API server makes of the pod that a controller would create."""

import pytest

from tests.support.placement import GPU, POOL_TAINT, sized, thing
from tests.support.shop import Shop
from tools import objects
from tools.control_plane import control_plane
from tools.kube import KubeError, eventually

HOST_PATH = [{"name": "logs", "hostPath": {"path": "/var/log"}}]
ENFORCE = "pod-security.kubernetes.io/enforce"
POLICIES = "admissionregistration.k8s.io"


def mark_namespace(shop, **metadata):
    shop.kube.patch(objects.namespace(shop.name), {"metadata": metadata})


def install_policy(shop, kind, version, binding, **spec):
    pods = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
    here = {"matchLabels": {"kubernetes.io/metadata.name": shop.name}}
    spec["matchConstraints"] = {"resourceRules": [pods], "namespaceSelector": here}
    for name, fields in ((kind, spec), (f"{kind}Binding", {"policyName": shop.name, **binding})):
        shop.create({**thing(name, shop.name, spec=fields), "apiVersion": f"{POLICIES}/{version}"})


def test_pod_security_refuses_in_the_servers_words(shop):
    manifest = shop.workload(spec={"strategy": {"type": "Recreate"}}, volumes=HOST_PATH)
    assert shop.findings(manifest) == {}
    tightened = objects.namespace(shop.name)
    tightened["metadata"]["labels"] = {ENFORCE: "baseline"}
    assert "Pod Security level baseline" in shop.findings(tightened, manifest)["unknown"]
    mark_namespace(shop, labels={ENFORCE: "baseline"})
    assert 'violates PodSecurity "baseline:latest": hostPath volumes' in eventually(
        lambda: shop.refusal(manifest), "it"
    )
    assert list(shop.findings(manifest)) == ["unschedulable"]

    relaxed = objects.namespace(shop.name)
    relaxed["metadata"]["labels"] = {ENFORCE: "privileged"}
    assert not shop.refusal(relaxed, manifest)
    assert "this run changes the rules of their namespace" in shop.findings(relaxed, manifest)["not_judged"]
    for labels in ({ENFORCE: "baseline", "team": "a"}, {ENFORCE: "restricted"}):
        relaxed["metadata"]["labels"] = labels
        assert list(shop.findings(relaxed, manifest)) == ["unschedulable"]


def test_a_new_namespace_that_enforces_a_level_leaves_its_pods_unjudged(shop):
    new, manifest = objects.namespace("not-there"), objects.workload("Deployment", "web", "not-there")
    assert shop.findings(new, manifest) == {}
    new["metadata"]["labels"] = {ENFORCE: "restricted"}
    assert list(shop.findings(new, manifest)) == ["not_judged"]


def test_only_a_limit_range_that_differs_sets_the_dry_run_aside(shop):
    def limit_range(cpu):
        return thing("LimitRange", "most", shop.name, spec={"limits": [{"type": "Container", "max": {"cpu": cpu}}]})

    manifest = shop.workload(containers=[{"name": "app", "image": "app:1", "resources": {"limits": {"cpu": "2"}}}])
    shop.create(limit_range("1"))
    in_servers_words = eventually(lambda: shop.refusal(manifest), "the LimitRange")
    assert shop.refusal(limit_range("1000m"), manifest) == in_servers_words
    assert list(shop.findings(limit_range("3"), manifest)) == ["not_judged"]


def test_a_namespaces_node_selector_counts(shop):
    mark_namespace(shop, annotations={"scheduler.alpha.kubernetes.io/node-selector": "kubernetes.io/hostname=b1"})
    eventually(lambda: shop.check(shop.workload())[0].nodes == ["b1"], "the selector")
    assert "conflicts" in shop.refusal(shop.workload(nodeSelector={"kubernetes.io/hostname": "a1"}))
    daemon = shop.predict(shop.workload("DaemonSet"))
    assert (daemon["replicas"], daemon["replicas_fit"]) == (5, 1)
    assert shop.run(shop.workload("DaemonSet"), 5) == ["b1"]


def test_a_gpu_workload_gets_its_toleration_from_the_server(shop):
    manifest = shop.workload(containers=[{"name": "app", "image": "app:1", "resources": {"limits": {GPU: 1}}}])
    assert shop.run(manifest, 1) == ["gpu"]
    (seen,) = shop.check(manifest, mode="strict")
    assert (seen.verdict, seen.nodes, seen.nodes_summary, seen.refusal) == ("fits", ["gpu"], "1 in gpu (gpu)", "")
    (unseen,) = shop.check(manifest, mode="fail", api=shop.account("nodes", "pods"))
    assert (unseen.verdict, unseen.refusal) == ("unknown", "")
    assert "ExtendedResourceToleration" in unseen.message


def test_a_policy_that_adds_the_toleration_lets_a_move_pass_even_under_a_full_quota(shop):
    manifest = shop.workload("StatefulSet", containers=sized("1"), nodeSelector={"pool": "dedicated"})
    assert "add the toleration" in shop.refusal(manifest)
    toleration = ", ".join(f'{key}: "{value}"' for key, value in POOL_TAINT.items())
    patch = f'[JSONPatch{{op: "add", path: "/spec/tolerations/-", value: Object.spec.tolerations{{{toleration}}}}}]'
    mutations = [{"patchType": "JSONPatch", "jsonPatch": {"expression": patch}}]
    install_policy(shop, "MutatingAdmissionPolicy", "v1beta1", {}, mutations=mutations, reinvocationPolicy="Never")
    eventually(lambda: not shop.refusal(manifest), "the policy")
    assert shop.run(manifest, 1) == ["dedicated"]
    shop.limit({"requests.cpu": "1"})
    assert not shop.refusal(manifest, mode="strict")


def test_a_refusal_quotes_no_env_value(shop):
    rule = {"expression": "false", "messageExpression": "'bad: ' + object.spec.containers[0].env[0].value"}
    install_policy(shop, "ValidatingAdmissionPolicy", "v1", {"validationActions": ["Deny"]}, validations=[rule])
    manifest = shop.workload(containers=sized("0", env=[{"name": "PASSWORD", "value": "hunter22"}]))
    assert "denied request: bad: (hidden)" in eventually(lambda: shop.refusal(manifest), "the policy")


def test_an_outline_of_an_operators_pod_is_not_refused_for_what_it_lacks(shop):
    mark_namespace(shop, labels={ENFORCE: "restricted"})
    eventually(lambda: shop.refusal(shop.workload()), "Pod Security")
    assert not shop.refusal(shop.workload(containers=[{"name": "app"}]))
    assert "fit no node" in shop.refusal(shop.workload(containers=[{"name": "app"}], nodeSelector={"a": "b"}))


@pytest.mark.parametrize(
    ("field", "planned", "nodes"),
    [
        ("priorityClassName", thing("PriorityClass", "new", value=5), ["a1", "a2", "b1"]),
        ("runtimeClassName", thing("RuntimeClass", "new", scheduling={"nodeSelector": {"pool": "no"}}), []),
    ],
)
def test_what_the_same_run_creates_is_not_missing(shop, field, planned, nodes):
    manifest = shop.workload(**{field: "new"})
    assert "create it first" in shop.refusal(manifest)
    (placement,) = shop.check(planned, manifest)
    assert placement.nodes == nodes
    assert "No pod can start" not in placement.message


def test_a_namespace_that_does_not_exist_yet_is_judged_by_the_model(shop):
    manifest = objects.workload("Deployment", "web", "not-yet")
    with pytest.raises(KubeError):
        shop.kube.get(objects.namespace("not-yet"))
    assert shop.check(objects.namespace("not-yet"), manifest, mode="strict")[0].verdict == "fits"
    assert ["their namespace does not exist yet" in warning for warning in shop.warned] == [True]


def test_the_servers_warnings_about_a_pod_are_shown_once(shop):
    rule = {"expression": "false", "message": "mind the gap"}
    install_policy(shop, "ValidatingAdmissionPolicy", "v1", {"validationActions": ["Warn"]}, validations=[rule])
    eventually(lambda: not shop.refusal(shop.workload(name="web"), shop.workload(name="api")) and shop.warned, "it")
    assert "mind the gap" in shop.warned[0]
    shop.warned.clear()
    shop.check(shop.workload(name="web"), shop.workload(name="api"))
    assert [warning.count("Deployment") for warning in shop.warned] == [2]


def test_a_service_account_must_exist_or_be_planned(programs):
    with control_plane(["--disable-admission-plugins=TaintNodesByCondition"]) as plane:
        shop = Shop(plane)
        plane.kube.create(objects.namespace(shop.name))
        plane.kube.create(thing("ServiceAccount", "default", shop.name))
        manifest = shop.workload(
            serviceAccountName="robot", containers=sized("0", env=[{"name": "A", "value": "robot"}])
        )
        assert "error looking up service account" in shop.refusal(manifest)
        assert "No pod can start" not in shop.refusal(thing("ServiceAccount", "robot", shop.name), manifest)
