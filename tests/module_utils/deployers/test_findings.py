"""Who deploys an object, and what its next write does to a patch. kubectl writes as Argo CD and Flux would."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.fixtures.workloads import serve_group
from tests.support.asking import asked
from tests.support.kubectl import kubectl
from tools.objects import POOL_KEY, POOL_VALUE, workload

FORCED = ("--server-side", "--force-conflicts")
REPOSITORY = "https://git.example.com/shop.git"
DEDICATED = {"node_selector": "pool=dedicated", "tolerations": f"{POOL_KEY}={POOL_VALUE}:NoSchedule"}
OWN_TOLERATION = {"tolerations": [{"key": "own", "operator": "Exists"}]}
OLD_POOL = {"nodeSelector": {"pool": "shared"}}


def app(**fields):
    return {"containers": [{"name": "app", "image": "app:1", **fields}]}


@pytest.fixture
def deploy(cluster, namespace):
    def run(manager, pod, *flags, **metadata):
        manifest = workload("Deployment", "web", namespace, **pod)
        for key, entries in metadata.items():
            manifest["metadata"].setdefault(key, {}).update(entries)
        kubectl(cluster, "apply", f"--field-manager={manager}", *flags, "-f", "-", stdin=manifest)

    return run


@pytest.fixture
def argo_cd(kube, namespace, deploy):
    def run(pod, *flags, self_heal=False, source=None, **spec):
        source = source or {"repoURL": REPOSITORY.replace("//", "//user:token@"), "path": "apps/web"}
        spec = {"source": source, "syncPolicy": {"automated": {"selfHeal": self_heal}}, **spec}
        head = serve_group(kube, "Application", "argoproj.io")
        kube.create({**head, "metadata": {"name": "shop", "namespace": namespace}, "spec": spec})
        tracking_id = f"{namespace}_shop:apps/Deployment:{namespace}/web"
        deploy("argocd-controller", pod, *flags, annotations={"argocd.argoproj.io/tracking-id": tracking_id})

    return run


@pytest.fixture
def flux(kube, namespace, deploy):
    def run(pod, spec=None):
        group, names = "kustomize.toolkit.fluxcd.io", {"name": "shop", "namespace": namespace}
        if spec:
            source = serve_group(kube, "GitRepository", "source.toolkit.fluxcd.io")
            kube.create({**source, "metadata": names, "spec": {"url": REPOSITORY}})
            spec = {"sourceRef": {"kind": "GitRepository", "name": "shop"}, "interval": "5m", **spec}
            kube.create({**serve_group(kube, "Kustomization", group), "metadata": names, "spec": spec})
        deploy("kustomize-controller", pod, *FORCED, labels={f"{group}/{key}": name for key, name in names.items()})

    return run


@pytest.fixture
def judge(apply):
    def run(settings):
        [row] = apply(settings, preflight="warn").rows
        return {finding["code"]: finding["message"] for finding in row["findings"]}, row["deployer"]

    return run


@pytest.mark.parametrize("flags", [(), FORCED])
def test_self_heal_would_revert(argo_cd, apply, namespace, flags):
    argo_cd(OLD_POOL, *flags, self_heal=True)
    with pytest.raises(PodspecError, match="will_revert") as error:
        apply(DEDICATED, preflight="fail")
    assert f"Application {namespace}/shop ({REPOSITORY}, path apps/web)" in str(error.value)
    assert "podspec.core.manifests" in str(error.value)
    assert apply(DEDICATED, preflight="fail", accept=["will_revert"]).actions == {"web": "changed"}


def test_a_change_that_lasts_until_the_next_sync_stops_only_a_strict_run(argo_cd, apply):
    argo_cd(OLD_POOL)
    with pytest.raises(PodspecError, match="lasts_until_deploy"):
        apply(DEDICATED, preflight="strict")
    assert apply(DEDICATED, preflight="fail").actions == {"web": "changed"}


@pytest.mark.parametrize("flags", [(), FORCED])
def test_a_field_that_the_deployer_does_not_mention_draws_nothing(argo_cd, judge, flags):
    argo_cd({}, *flags, self_heal=True)
    findings, deployer = judge({**DEDICATED, "env": {"A": "1"}, "resources": {"limits": {"memory": "1Gi"}}})
    assert (findings, deployer.startswith("Argo CD Application")) == ({}, True)


@pytest.mark.parametrize("flags", [(), FORCED])
@pytest.mark.parametrize(
    ("pod", "settings", "words"),
    [
        (OWN_TOLERATION, DEDICATED, "would then fit no node"),
        (
            app(resources={"limits": {"memory": "1Gi"}}),
            {"resources": {"limits": {"memory": "4Gi"}, "requests": {"memory": "2Gi"}}},
            "would be refused",
        ),
        (
            app(env=[{"name": "A", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}}]),
            {"env": {"A": "hunter2"}},
            "would be refused",
        ),
    ],
)
def test_a_patch_that_breaks_the_next_sync(argo_cd, judge, flags, pod, settings, words):
    argo_cd(pod, *flags)
    findings, _deployer = judge(settings)
    assert findings.keys() - {"no_effect"} == {"breaks_deploy"}
    assert words in findings["breaks_deploy"]
    assert "hunter2" not in str(findings)


@pytest.mark.parametrize(("options", "codes"), [([], ["lasts_until_deploy"]), (["RespectIgnoreDifferences=true"], [])])
def test_an_ignored_difference_does_not_wake_self_heal(argo_cd, judge, options, codes):
    ignored = [{"group": "apps", "kind": "Deployment", "jsonPointers": ["/spec/template/spec/nodeSelector"]}]
    policy = {"automated": {"selfHeal": True}, "syncOptions": options}
    argo_cd(OLD_POOL, ignoreDifferences=ignored, syncPolicy=policy)
    assert list(judge(DEDICATED)[0]) == codes


def test_a_chart_under_argo_cd_points_to_its_values(argo_cd, judge):
    argo_cd(OLD_POOL, self_heal=True, source={"repoURL": REPOSITORY, "chart": "web"})
    assert "chart's values" in judge(DEDICATED)[0]["will_revert"]


@pytest.mark.parametrize(
    ("spec", "code", "source"),
    [
        ({"path": "./apps"}, "will_revert", f" ({REPOSITORY}, path ./apps)"),
        ({"path": "./apps", "suspend": True}, "lasts_until_deploy", f" ({REPOSITORY}, path ./apps)"),
        (None, "will_revert", ""),
    ],
)
def test_flux_reverts_unless_it_is_seen_to_be_suspended(flux, judge, namespace, spec, code, source):
    flux(OLD_POOL, spec)
    findings, deployer = judge(DEDICATED)
    assert (list(findings), deployer) == ([code], f"Flux Kustomization {namespace}/shop{source}")


def test_an_apply_that_does_not_force_would_be_refused(deploy, judge):
    deploy("pipeline", OLD_POOL, "--server-side")
    assert "a conflict over" in judge(DEDICATED)[0]["breaks_deploy"]


def test_a_second_run_still_says_that_the_change_will_not_last(argo_cd, apply):
    argo_cd(OLD_POOL)
    apply(DEDICATED, preflight="fail")
    with pytest.raises(PodspecError, match="lasts_until_deploy"):
        apply(DEDICATED, preflight="strict")


@pytest.mark.parametrize("flags", [(), FORCED])
def test_a_setting_that_git_has_adopted_draws_nothing(deploy, judge, flags):
    deploy("kubectl-client-side-apply", {**OLD_POOL, **app(env=[{"name": "A", "value": "old"}])}, *flags)
    settings = {
        "node_selector": "pool=dedicated",
        "env": {"A": "new", "B": "new"},
        "tolerations": DEDICATED["tolerations"],
    }
    assert judge(settings)[0]
    env = [{"name": name, "value": "new"} for name in "AB"]
    deploy("kubectl-client-side-apply", {"nodeSelector": {"pool": "dedicated"}, **app(env=env)}, *flags)
    assert judge(settings)[0] == {}


def test_an_undo_is_not_judged_against_the_deployer(argo_cd, apply):
    argo_cd(OLD_POOL, self_heal=True)
    apply(DEDICATED)
    assert apply(state="absent", preflight="strict").actions == {"web": "restored"}


@pytest.mark.parametrize("flags", [(), FORCED])
def test_nodes_cannot_go_while_the_deployer_would_pin_a_workload_to_them_again(
    cluster, deploy, apply, namespace, flags
):
    def codes_without_the_old_pool():
        rows = asked(cluster.kubeconfig, without_nodes="pool=shared")["workloads"]
        return [finding["code"] for row in rows if row["namespace"] == namespace for finding in row["findings"]]

    deploy("kubectl-client-side-apply" if not flags else "kubectl", OLD_POOL, *flags)
    apply(DEDICATED, preflight="warn")
    assert "breaks_deploy" in codes_without_the_old_pool()
    deploy("kubectl-client-side-apply" if not flags else "kubectl", {"nodeSelector": {"pool": "dedicated"}}, *flags)
    assert "breaks_deploy" not in codes_without_the_old_pool()
