"""Settings that admission replaces, and the fix that a skewed spread offers, as podspec.core.apply meets them."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._predict.admission.replaced import replaced_settings
from ansible_collections.podspec.core.plugins.module_utils._schema.changes import changes_between
from ansible_collections.podspec.core.plugins.module_utils._schema.shapes import TEMPLATE
from tests.support.host import Host
from tests.support.placement import POOL_TAINT, ZONE, apart, having, node_terms, sized, thing
from tools.kube import eventually

POLICIES = "admissionregistration.k8s.io/v1beta1"
OLD, NEW = having("pool", "In", "old"), having("pool", "In", "new")
BROAD = {"key": "pool", "operator": "Exists"}
TO_DEDICATED = {"node_selector": "pool=dedicated", "tolerations": "pool=dedicated:NoSchedule"}


def env(*values):
    return {"containers": sized("1", env=[{"name": "A", "value": value} for value in values])}


@pytest.mark.parametrize(
    ("before", "asked", "actual", "is_met"),
    [
        ({}, {"nodeSelector": {"pool": "a"}}, {"nodeSelector": {"pool": "a", "os": "linux"}}, True),
        ({}, {"nodeSelector": {"pool": "a"}}, {"nodeSelector": {"pool": "b"}}, False),
        ({}, {"nodeSelector": {"infra": ""}}, {}, False),
        ({}, {"hostNetwork": False}, {}, True),
        ({"containers": sized("1")}, {"containers": sized("0.5")}, {"containers": sized("500m")}, True),
        ({"containers": sized("1")}, {"containers": sized("0.5")}, {"containers": sized("1")}, False),
        ({}, {"tolerations": [POOL_TAINT]}, {"tolerations": [{**POOL_TAINT, "operator": "Equal"}]}, True),
        ({}, {"tolerations": [POOL_TAINT]}, {"tolerations": [BROAD]}, True),
        ({}, {"tolerations": [BROAD]}, {"tolerations": [POOL_TAINT]}, False),
        ({}, {"affinity": node_terms(NEW)}, {"affinity": node_terms({**NEW, "matchFields": [{}]})}, True),
        ({}, {"affinity": node_terms(NEW)}, {"affinity": node_terms(NEW, OLD)}, False),
        ({}, {"affinity": apart("web")}, {"affinity": apart("web", namespaces=["shop"])}, True),
        (env(), env("1"), env("1", "2"), False),
        ({"nodeSelector": {"pool": "a"}}, {}, {"nodeSelector": {"pool": "a"}}, False),
        ({"dnsPolicy": "ClusterFirst"}, {}, {"dnsPolicy": "ClusterFirst"}, True),
    ],
)
def test_a_setting_is_compared_by_what_it_means(before, asked, actual, is_met):
    changes = list(changes_between(TEMPLATE, {"spec": before}, {"spec": asked}))
    assert (not replaced_settings(TEMPLATE, changes, {"spec": actual})) is is_met


@pytest.fixture
def run(shop, apply):
    """A function that applies settings to the shop's workload named web, under `strict` unless it is told otherwise."""

    def run(settings, check_mode=False, **options):
        options = {"namespace": shop.name, "preflight": "strict", **options}
        return apply(settings, host=Host(shop.kubeconfig, check_mode), **options)

    return run


def mutate(shop, run, group, resource, pod_spec_path):
    """Install a policy that gives the shop's objects the selector pool=shared, and wait until it acts."""
    expression = f'[JSONPatch{{op: "add", path: "{pod_spec_path}/nodeSelector", value: {{"pool": "shared"}}}}]'
    rule = {"apiGroups": [group], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": [resource]}
    here = {"matchLabels": {"kubernetes.io/metadata.name": shop.name}}
    spec = {
        "matchConstraints": {"resourceRules": [rule], "namespaceSelector": here},
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": expression}}],
        "reinvocationPolicy": "Never",
    }
    for kind, fields in (
        ("MutatingAdmissionPolicy", spec),
        ("MutatingAdmissionPolicyBinding", {"policyName": shop.name}),
    ):
        shop.create({**thing(kind, shop.name, spec=fields), "apiVersion": POLICIES})
    eventually(lambda: "overridden" in str(run(TO_DEDICATED, check_mode=True, preflight="warn").warnings), "the policy")


def test_a_policy_that_replaces_a_setting_in_the_pods_stops_strict(shop, run):
    shop.create(shop.workload(replicas=0, nodeSelector={"pool": "gpu"}))
    mutate(shop, run, "", "pods", "/spec")
    message = run(TO_DEDICATED, fails=True).result["msg"]
    assert "[overridden] Admission would change its new pods" in message
    assert "nodeSelector.pool (shared, not dedicated)" in message
    # The policy also replaces the selector that the workload has today, but that is no setting of this run.
    assert run({"env": {"A": "b"}}).rows[0]["findings"] == []


def test_a_policy_that_replaces_a_setting_in_the_object_stops_a_second_run_too(shop, run):
    shop.create(shop.workload(replicas=0))
    mutate(shop, run, "apps", "deployments", "/spec/template/spec")
    done = run(TO_DEDICATED, preflight="fail")
    assert (done.actions, [finding["code"] for finding in done.rows[0]["findings"]]) == (
        {"web": "changed"},
        ["overridden"],
    )
    assert "nodeSelector.pool (shared, not dedicated)" in run(TO_DEDICATED, fails=True).result["msg"]
    assert run(TO_DEDICATED, accept="overridden").actions == {"web": "unchanged"}
    assert run({"env": {"A": "b"}}, owner="other").rows[0]["findings"] == []


def test_the_key_that_a_skewed_spread_offers_works_in_a_layer(shop, run):
    assert set(shop.run(shop.workload(replicas=2, nodeSelector={ZONE: "a"}), 2)) <= {"a1", "a2"}
    constraint = {"topology_key": ZONE, "max_skew": 1, "when_unsatisfiable": "DoNotSchedule", "label_selector": "$own"}
    settings = {"node_selector": {ZONE: None}, "topology_spread_constraints": [constraint]}
    assert [finding["code"] for finding in run(settings, check_mode=True).rows[0]["findings"]] == ["skewed_spread"]

    constraint["match_label_keys"] = ["pod-template-hash"]
    assert run(settings).rows[0]["findings"] == []
    eventually(lambda: [host[0] for host in shop.hosts()] == ["a", "b"] and len(shop.decided()) == 2, "an even spread")
