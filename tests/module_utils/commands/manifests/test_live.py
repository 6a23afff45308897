"""podspec.core.manifests with a cluster. kubectl and Helm stand in for Argo CD and Flux."""

import subprocess

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.fixtures.workloads import serve_group
from tests.support.charts import helm_path, write_chart
from tests.support.checkouts import built, files_in, pod_of, write_files, written
from tests.support.kubectl import kubectl
from tools.binaries import program
from tools.objects import POOL_KEY, POOL_VALUE, workload

MOVE = {"node_selector": "pool=dedicated", "tolerations": f"{POOL_KEY}={POOL_VALUE}:NoSchedule"}
TOLERATION = {"key": POOL_KEY, "operator": "Equal", "value": POOL_VALUE, "effect": "NoSchedule"}
OWN = {"key": "own", "operator": "Exists"}
RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop  # the front end
spec:
  interval: 5m
"""


class Flux:
    """Deploys the HelmRelease in a folder: the chart, then one build for each post-renderer."""

    def __init__(self, cluster, kube, namespace, home):
        self.cluster, self.kube, self.namespace, self.home = cluster, kube, namespace, home
        self.folder, self.head = home / "repo", serve_group(kube, "HelmRelease", "helm.toolkit.fluxcd.io")
        container = {"name": "app", "image": "app:1", "env": [{"name": "TOKEN", "value": "chart-secret"}]}
        container["resources"] = {"requests": {"cpu": "200m"}}
        self.chart = [workload("Deployment", name, None, replicas=0) for name in ("api", "web")]
        pod_of(self.chart[1]).update(containers=[container], tolerations=[OWN])
        for manifest in self.chart:
            del manifest["metadata"]["namespace"]
            marks = {"helm.toolkit.fluxcd.io/name": "shop", "helm.toolkit.fluxcd.io/namespace": namespace}
            manifest["metadata"]["labels"].update(marks)
        write_files(self.folder, {"shop.yaml": RELEASE})

    def release(self):
        is_overlay = (self.folder / "kustomization.yaml").exists()
        return built(self.folder)["shop"] if is_overlay else yaml.safe_load((self.folder / "shop.yaml").read_text())

    def rendered(self):
        manifests = {manifest["metadata"]["name"]: manifest for manifest in self.chart}
        for entry in self.release()["spec"].get("postRenderers", ()):
            kustomization = {"resources": ["all.yaml"], **entry["kustomize"]}
            write_files(
                self.home / "build", {"all.yaml": list(manifests.values()), "kustomization.yaml": kustomization}
            )
            manifests = built(self.home / "build")
        return manifests

    def deploy(self, with_helm=True):
        resource = {**self.release(), **self.head}
        kubectl(self.cluster, "apply", "--server-side", "-n", self.namespace, "-f", "-", stdin=resource)
        manifests = list(self.rendered().values())
        if not with_helm:
            items = {"apiVersion": "v1", "kind": "List", "items": manifests}
            return kubectl(self.cluster, "apply", "--server-side", "-n", self.namespace, "-f", "-", stdin=items)
        chart = write_chart(self.home / "shop", {"templates/all.yaml": yaml.safe_dump_all(manifests)})
        command = [helm_path(3), "upgrade", "--install", "shop", chart, "-n", self.namespace]
        environment = {"HOME": str(self.home), "KUBECONFIG": str(self.cluster.kubeconfig)}
        return subprocess.run(command, env=environment, capture_output=True, check=True)

    def write(self, defaults=None, **options):
        return written(self.folder, self.cluster.kubeconfig, defaults=defaults, namespace=self.namespace, **options)


@pytest.fixture
def flux(cluster, kube, namespace, tmp_path, kustomize):
    return Flux(cluster, kube, namespace, tmp_path)


@pytest.mark.parametrize(("is_overlay", "with_helm"), [(False, True), (True, True), (False, False)])
def test_a_helm_release_gets_a_post_renderer_that_outlives_its_deploy(flux, is_overlay, with_helm):
    if is_overlay:
        write_files(flux.folder, {"kustomization.yaml": "resources: [shop.yaml]\n"})
    before = files_in(flux.folder)
    flux.deploy(with_helm)
    sizes = {"requests": {"cpu": {"default": "2m", "scale": 0.5}}}
    settings = {**MOVE, "env": {"TOKEN": "${mine}"}, "resources": sizes}
    assert flux.write(settings).actions == {"api": "changed", "web": "changed"}
    web = pod_of(flux.rendered()["web"])
    assert (web["nodeSelector"], web["tolerations"]) == ({"pool": "dedicated"}, [OWN, TOLERATION])
    assert web["containers"][0]["resources"] == {"requests": {"cpu": "100m"}}
    assert web["containers"][0]["env"] == [{"name": "TOKEN", "value": "${mine}"}]
    assert "chart-secret" not in str(files_in(flux.folder))
    assert "$" not in str(files_in(flux.folder))

    assert not flux.write(settings).result["changed"]
    flux.deploy(with_helm)
    assert not flux.write(settings).result["changed"]
    flux.write(MOVE)
    assert pod_of(flux.rendered()["web"])["containers"] == pod_of(flux.chart[1])["containers"]
    assert flux.write(state="absent").actions == {"api": "restored", "web": "restored"}
    assert files_in(flux.folder) == before


def test_a_release_with_two_owners_and_a_post_renderer_of_its_own(flux):
    own = "  postRenderers:\n    - kustomize: {images: [{name: app, newTag: '2'}]}  # ours\n"
    write_files(flux.folder, {"shop.yaml": RELEASE + own})
    flux.deploy()
    steps = [
        (MOVE, {"owner": "a", "components": [{"all": True, "exclude": {"name": "api"}}]}),
        ({"tolerations": "spot:NoSchedule"}, {"owner": "b", "components": [{"kind": "HelmRelease", "name": "shop"}]}),
    ]
    for settings, options in steps:
        flux.write(settings, **options)
    flux.deploy()
    assert [flux.write(settings, **options).result["changed"] for settings, options in steps] == [False, False]
    pods = {name: pod_of(manifest) for name, manifest in flux.rendered().items()}
    assert [entry["key"] for entry in pods["web"]["tolerations"]] == ["own", POOL_KEY, "spot"]
    assert (pods["api"]["containers"][0]["image"], "nodeSelector" in pods["api"]) == ("app:2", False)
    all_but_the_release = [{"all": True, "exclude": {"kind": "HelmRelease", "name": "shop"}}]
    assert flux.write(MOVE, owner="c", components=all_but_the_release).rows == []
    flux.chart[0]["metadata"]["name"] = "renamed"
    assert flux.rendered() is None
    written(flux.folder, state="absent", owner="*")
    assert (flux.folder / "shop.yaml").read_text() == RELEASE + own


def test_a_release_that_is_not_installed_or_would_not_schedule_is_refused(flux):
    with pytest.raises(PodspecError, match="HelmRelease shop: the cluster shows no such release"):
        flux.write(MOVE)
    flux.deploy()
    assert "[unschedulable]" in flux.write({"node_selector": "pool=dedicated"}, fails=True).result["msg"]
    assert (flux.folder / "shop.yaml").read_text() == RELEASE


def test_what_was_pinned_stays_selected_after_it_has_moved(cluster, namespace, tmp_path, kustomize):
    pinned = workload("Deployment", "web", namespace)
    write_files(tmp_path, {"web.yml": pinned, "kustomization.yaml": "resources: [web.yml]\n"})
    kubectl(cluster, "apply", "-k", str(tmp_path))
    kubectl(cluster, "wait", "-n", namespace, "--for=jsonpath={.status.replicas}=1", "deployment/web")
    kubectl(cluster, "wait", "-n", namespace, "--for=condition=PodScheduled", "pod", "--all")
    options = {"defaults": MOVE, "components": [{"all": True, "on_nodes": "pool=shared"}]}
    assert written(tmp_path, cluster.kubeconfig, **options).actions == {"web": "changed"}
    kubectl(cluster, "delete", "-n", namespace, "deployment/web", "--cascade=foreground")
    assert written(tmp_path, cluster.kubeconfig, **options).actions == {"web": "unchanged"}


def test_a_job_that_exists_would_break_the_deploy(cluster, kube, namespace, tmp_path):
    job = workload("Job", "migrate", namespace)
    kube.create(job)
    write_files(tmp_path, {"job.yml": job})
    done = written(tmp_path, cluster.kubeconfig, defaults=MOVE, components=[{"kind": "Job", "all": True}], fails=True)
    assert "[breaks_deploy] The Job exists" in done.result["msg"]


@pytest.mark.matrix
def test_the_playbook_writes_below_the_directory_where_it_was_started(ansible, namespace):
    files = {"app/web.yml": workload("Deployment", "web", namespace), "app/kustomization.yaml": "resources: [web.yml]"}
    write_files(ansible.home, {**files, "settings.yml": {"manifests_defaults": MOVE, "manifests_report": "plan.md"}})
    ansible.environment["PATH"] = f"{program('kubectl').parent}:{ansible.environment['PATH']}"
    arguments = ("podspec.core.manifests", "-e", "manifests_path=app", "-e", "@settings.yml", "--diff")
    run = ansible.command("ansible-playbook", *arguments)
    assert "Created app/podspec-default.yaml" in run.output
    assert "+spec.nodeSelector.pool: dedicated" in run.output
    assert "nodeSelector" in (ansible.home / "plan.md").read_text()
    assert pod_of(built(ansible.home / "app")["web"])["tolerations"] == [TOLERATION]
