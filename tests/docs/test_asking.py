"""The commands of the how-tos, on two control planes behind one kubeconfig."""

import json
import re
import shlex

import pytest
import yaml

from tests.support.docs import code_blocks, named_block
from tests.support.placement import sized
from tests.support.playbooks import Ansible
from tools import objects
from tools.binaries import program
from tools.control_plane import control_plane
from tools.kube import eventually

pytestmark = pytest.mark.matrix


@pytest.fixture(scope="module")
def planes(programs):
    with control_plane() as eu, control_plane() as us:
        eu.start_controllers()
        for plane in (eu, us):
            plane.kube.create(objects.namespace("shop"))
            plane.kube.create(objects.node("one", {"pool": "general"}))
            plane.kube.create(objects.workload("Deployment", "web", "shop", nodeSelector={"pool": "genral"}))
        eventually(lambda: eu.kube.items("v1", "Pod", "shop"), "the pod")
        yield {"staging-eu": eu, "prod-eu": us}


@pytest.fixture
def fleet(planes, tmp_path):
    """Its current context is staging-eu."""
    config = {"apiVersion": "v1", "kind": "Config", "current-context": "staging-eu"}
    for name, plane in planes.items():
        own = json.loads(plane.kubeconfig.read_text())
        for key in ("clusters", "users"):
            config.setdefault(key, []).append({**own[key][0], "name": name})
        config.setdefault("contexts", []).append({"name": name, "context": {"cluster": name, "user": name}})
    (tmp_path / "kubeconfig").write_text(json.dumps(config))
    (tmp_path / "fleet.yml").write_text(named_block("docs/how-to/many-clusters.md", "fleet.yml"))
    return Ansible(tmp_path, tmp_path / "kubeconfig")


def commands(page):
    return [shlex.split(line) for block in code_blocks(page, "sh") for line in block.splitlines()]


def test_why(fleet):
    shown = " ".join(code_blocks("docs/how-to/pending.md", "text")[0].split())
    for command in commands("docs/how-to/pending.md"):
        assert shown in fleet.command(*command).text


def test_the_gate(fleet):
    (fleet.home / "manifests").mkdir()
    path = fleet.home / "manifests/api.yml"
    live, save, offline = commands("docs/how-to/gate.md")
    path.write_text(yaml.safe_dump(objects.workload("Deployment", "api", "shop", containers=sized("40"))))
    assert "Deployment shop/api fits 1/1" in fleet.command(*live).text

    fleet.command(*save)
    (fleet.home / "kubeconfig").unlink()
    path.write_text(path.read_text().replace("replicas: 1", "replicas: 2"))
    assert "manifests/api.yml: Deployment shop/api: [too_few]" in fleet.command(*offline, fails=True).text
    assert re.search(
        r"Snapshot cluster.json, taken 2\S+ \(\d minutes? ago", (fleet.home / "placement.html").read_text()
    )

    (fleet.home / "gate.yml").write_text(named_block("docs/how-to/gate.md", "gate.yml"))
    path.write_text(yaml.safe_dump(objects.workload("Deployment", "legacy", "shop", nodeSelector={"pool": "gone"})))
    passed = fleet.command(*offline, "-e@gate.yml").text
    assert ("[unschedulable] (accepted)" in passed, "check_accept[1] accepts nothing" in passed) == (True, True)


def test_what_depends_on_a_pool(ansible):
    [command] = commands("docs/how-to/retire-a-pool.md")
    command = [word.replace("pool=old", "pool=shared") for word in command]
    run = ansible.command(*command, "-e", "check_fail_on=outage")  # Other tests' pods may run there.
    assert "Without 2 nodes: shared-1, shared-2" in run.text


def test_each_host_gets_its_own_layer_of_the_reviewed_change(fleet, planes):
    (fleet.home / "settings.yml").write_text(named_block("docs/how-to/many-clusters.md", "settings.yml"))
    move, audit = commands("docs/how-to/many-clusters.md")
    plan, apply = ([*command, "-ifleet.yml", "--limit=clusters"] for command in commands("docs/how-to/review.md"))
    ids = re.findall(r"plan_id: (\w+)", fleet.command(*plan).output)
    for file, plan_id in zip(("plan.md", "plan-production.md"), ids):
        assert plan_id in (fleet.home / file).read_text().splitlines()[0]

    only_staging = fleet.command(*(word.replace("PLAN_ID", ids[0]) for word in apply), fails=True)
    assert f"the plan_id is now {ids[1]}" in only_staging.text
    shown = fleet.command(*audit, *commands("docs/reference/asking.md")[0][2:]).text
    assert "Cluster production (context prod-eu) No settings were found." in shown

    fleet.command(*move, f"-eworkloads_approved={','.join(ids)}")
    stored = [plane.kube.get(objects.workload("Deployment", "web", "shop")) for plane in planes.values()]
    assert [web["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"] for web in stored] == [
        {"cpu": "100m", "memory": memory} for memory in ("512Mi", "2Gi")
    ]


def test_helm_follows_the_context(fleet, planes):
    chart = fleet.home / "chart"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("{apiVersion: v2, name: chart, version: 1.0.0}")
    (chart / "templates/job.yml").write_text(yaml.safe_dump(objects.workload("CronJob", "nightly", "shop")))
    release = {
        "name": "one",
        "namespace": "shop",
        "chart_ref": str(chart),
        "binary_path": str(program("helm", "helm-3")),
    }
    defaults = {"group/kubernetes.core.k8s": {"context": "prod-eu"}}
    fleet.role("helm", {"helm_release": release, "helm_preflight": "skip"}, module_defaults=defaults)
    assert [len(plane.kube.items("batch/v1", "CronJob", "shop")) for plane in planes.values()] == [0, 1]
