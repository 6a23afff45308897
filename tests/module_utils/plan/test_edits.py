"""Every write has its dry run."""

from tools.kube import KubeError, eventually
from tools.objects import workload


def test_an_admission_rewrite_is_not_a_change_on_every_run(kube, namespace, apply):
    container = "object.spec.template.spec.containers[0]"
    rewrite = "JSONPatch{op: 'replace', path: '/spec/template/spec/containers/0/resources/requests/cpu', value: '250m'}"
    head = {"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": namespace}}
    rule = {"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["*"], "resources": ["deployments"]}
    policy = {
        "matchConstraints": {
            "resourceRules": [rule],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
        },
        "matchConditions": [
            {"name": "low", "expression": f"{container}.resources.?requests.?cpu.orValue('') == '10m'"}
        ],
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": f"[{rewrite}]"}}],
        "reinvocationPolicy": "Never",
    }
    created = [
        kube.create({**head, "kind": "MutatingAdmissionPolicy", "spec": policy}),
        kube.create({**head, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": namespace}}),
    ]
    low = {"resources": {"requests": {"cpu": "10m"}}}
    probe = workload("Deployment", "probe", namespace, containers=[{"name": "app", "image": "app", **low}])

    def in_force():
        try:
            return "250m" in str(kube.create(probe, dry_run=True))
        except KubeError:  # A new policy refuses requests until it has the kind's schema.
            return False

    try:
        eventually(in_force, "the policy", 30)
        web = kube.create(workload("Deployment", "web", namespace, replicas=0))
        assert apply(low).diffs[0]["after"] == "spec.containers[app].resources.requests.cpu: 250m\n"
        assert apply(low).writes == []
        apply(state="absent")
        assert kube.get(web)["spec"] == web["spec"]
    finally:
        for each in created:
            kube.delete(each)


def test_a_refusal_of_the_23rd_of_24_stops_them_all(kube, namespace, apply):
    stored = [kube.create(workload("CronJob", f"app-{number:02}", namespace)) for number in range(1, 25)]
    head = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": namespace}}
    rule = {"apiGroups": ["batch"], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["cronjobs"]}
    frozen = f"object.metadata.name != 'app-23' || object.metadata.namespace != '{namespace}'"
    policy = {
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": frozen, "message": "frozen"}],
    }
    binding = {"policyName": namespace, "validationActions": ["Deny"]}
    created = [
        kube.create({**head, "kind": "ValidatingAdmissionPolicy", "spec": policy}),
        kube.create({**head, "kind": "ValidatingAdmissionPolicyBinding", "spec": binding}),
    ]

    def in_force():
        try:
            kube.patch(stored[22], {})
        except KubeError:
            return True

    eventually(in_force, "the policy", 30)
    done = apply(components=[{"label_selector": "app", "settings": {"node_selector": "a=b"}}], fails=True)
    for each in created:
        kube.delete(each)
    assert done.writes == []
    assert [row["action"] for row in done.rows] == [*["not_started"] * 22, "failed", "not_started"]
    refusal, outcome = done.result["msg"].splitlines()
    assert refusal.startswith(f"CronJob {namespace}/app-23: the cluster would refuse the change")
    assert (refusal.endswith("frozen"), outcome, done.result["changed"]) == (True, "Nothing was written.", False)
