"""Where real schedulers put pods. Loading alone misses faults, such as a score plugin without its preScore."""

import itertools
import json
import shlex
from collections import Counter
from contextlib import contextmanager

import pytest

from ansible_collections.podspec.core.plugins.module_utils._scheduler.catalog import PREDICATES, PRIORITIES
from ansible_collections.podspec.core.plugins.module_utils._scheduler.render import as_json, render
from tests.support.docs import code_blocks, named_block
from tests.support.playbooks import Ansible
from tools import objects
from tools.binaries import program
from tools.control_plane import control_plane, running
from tools.kube import eventually

NODES = {
    "east-1": {"region": "east", "zone": "a"},
    "east-2": {"region": "east", "zone": "a", "retiring": ""},
    "east-3": {"region": "east", "zone": "a", "ssd": ""},
    "west-1": {"region": "west", "zone": "b", "ssd": "", "retiring": ""},
}
_numbers = itertools.count()


@pytest.fixture(scope="module")
def plane(programs):
    with control_plane() as plane:
        for name, labels in NODES.items():
            plane.kube.create(objects.node(name, labels))
        plane.kube.create(
            {
                "apiVersion": "v1",
                "kind": "Service",
                "metadata": {"name": "web", "namespace": "default"},
                "spec": {"selector": {"app": "web"}, "ports": [{"port": 80}]},
            }
        )
        yield plane


@pytest.fixture(autouse=True)
def empty_nodes(plane):
    yield
    plane.kube.request("DELETE", "/api/v1/namespaces/default/pods?gracePeriodSeconds=0")


@contextmanager
def scheduler(plane, toolset="kubernetes", src=None, **options):
    """Run a scheduler with the configuration that these options give, and yield its name."""
    name = f"scheduler-{next(_numbers)}"
    defaults = {"kubernetes_version": "1.34", "scheduler_name": name, "kubeconfig": str(plane.kubeconfig)}
    path = plane.directory / f"{name}.json"
    path.write_text(as_json(render({**defaults, **options}, src).config))
    command = [program("kube-scheduler", toolset), f"--config={path}", "--secure-port=0"]
    if toolset == "kubernetes-1.23":  # It would wait for a beta API that the newer server has dropped.
        command.append("--feature-gates=CSIStorageCapacity=false")
    with running(command, path.with_suffix(".log")):
        yield name


def place(plane, scheduler_name, count, ports=(), **fields):
    """Create `count` pods, and return how many each node gets. Those that get no node are counted under None."""

    def outcome(pod):
        stored = plane.kube.get(pod)
        return stored["status"].get("conditions") and stored

    placed = Counter()
    for _ in range(count):
        container = {"name": "app", "image": "app:1", "resources": {"requests": {"cpu": "4"}}, "ports": ports}
        pod = {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": f"pod-{next(_numbers)}", "namespace": "default", "labels": {"app": "web"}},
            "spec": {"schedulerName": scheduler_name, "containers": [container], **fields},
        }
        plane.kube.create(pod)
        stored = eventually(lambda pod=pod: outcome(pod), "a verdict on the pod")
        assert stored["status"]["conditions"][0].get("reason") != "SchedulerError", stored["status"]
        placed[stored["spec"].get("nodeName")] += 1
    return placed


@pytest.mark.parametrize(("toolset", "version"), [("kubernetes", "1.34"), ("kubernetes-1.23", "1.23")])
def test_most_requested_packs(plane, toolset, version):
    with scheduler(plane, toolset, kubernetes_version=version, priorities=["MostRequestedPriority"]) as name:
        assert list(place(plane, name, 8).values()) == [8]


def test_least_requested_spreads(plane):
    with scheduler(plane, priorities=["LeastRequestedPriority"]) as name:
        assert place(plane, name, 8) == dict.fromkeys(NODES, 2)


def test_a_policy_file_with_only_extenders_keeps_the_default_scoring(plane):
    src = json.dumps({"kind": "Policy", "extenders": [{"urlPrefix": "https://127.0.0.1/never-called"}]})
    term = {"weight": 100, "preference": {"matchExpressions": [{"key": "zone", "operator": "In", "values": ["b"]}]}}
    affinity = {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [term]}}
    with scheduler(plane, src=src) as name:
        assert place(plane, name, 6, affinity=affinity) == {"west-1": 6}


def test_labels_presence_excludes_nodes_and_unlisted_filters_stay_on(plane):
    predicates = [
        {"argument": {"labelsPresence": {"labels": [label], "presence": presence}}}
        for label, presence in (("ssd", True), ("retiring", False))
    ]
    with scheduler(plane, predicates=predicates, priorities=["LeastRequestedPriority"]) as name:
        assert place(plane, name, 4) == {"east-3": 4}
        assert place(plane, name, 2, ports=[{"containerPort": 80, "hostPort": 80}]) == {"east-3": 1, None: 1}


def test_label_preference_outweighs_a_lighter_priority(plane):
    preference = {"weight": 5, "argument": {"labelPreference": {"label": "ssd", "presence": True}}}
    with scheduler(plane, priorities=[preference, "LeastRequestedPriority"]) as name:
        assert place(plane, name, 6) == {"east-3": 3, "west-1": 3}


def test_zone_spreads_a_service_over_zones_rather_than_nodes(plane):
    with scheduler(
        plane, priorities=[{"name": "Zone", "argument": {"serviceAntiAffinity": {"label": "zone"}}}]
    ) as name:
        assert place(plane, name, 8)["west-1"] == 4


def test_the_layer_offered_for_region_keeps_pods_in_one(plane):
    (warning,) = render({"kubernetes_version": "1.34"}).warnings
    layer = json.loads(warning[warning.index("{") :].replace("NAME", "web"))
    with scheduler(plane) as name:
        assert len({NODES[node]["region"] for node in place(plane, name, 6, **layer)}) == 1


@pytest.mark.parametrize("priorities", [[], list(PRIORITIES)], ids=["no priority", "every priority"])
def test_any_set_of_scores_binds_pods(plane, priorities):
    with scheduler(plane, predicates=list(PREDICATES), priorities=priorities) as name:
        assert None not in place(plane, name, 2)


@pytest.mark.matrix
def test_a_second_scheduler_runs_on_its_own_rights_then_rolls_and_is_removed(plane, tmp_path):
    kube, ansible = plane.kube, Ansible(tmp_path, plane.kubeconfig)
    [command] = [block for block in code_blocks("docs/reference/scheduler.md", "console") if "@settings.yml" in block]
    (tmp_path / "settings.yml").write_text(named_block("docs/reference/scheduler.md", "settings.yml"))

    def stored(api_version, kind):
        metadata = {"name": "bin-packer", "namespace": "kube-system"}
        return kube.get({"apiVersion": api_version, "kind": kind, "metadata": metadata})

    assert ansible.command(*shlex.split(command)).changed

    pod = stored("apps/v1", "Deployment")["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert container["image"].endswith(f":{kube.request('GET', '/version')['gitVersion']}")
    account = f"/api/v1/namespaces/kube-system/serviceaccounts/{pod['serviceAccountName']}"
    kubeconfig = plane.write_kubeconfig("second", kube.request("POST", f"{account}/token", {})["status"]["token"])
    # Outside a pod, the token comes from a kubeconfig and the volume is a directory.
    for file, content in stored("v1", "ConfigMap")["data"].items():
        config = {**json.loads(content), "clientConnection": {"kubeconfig": str(kubeconfig)}}
        (tmp_path / file).write_text(json.dumps(config))
    binary, *flags = (
        word.replace(container["volumeMounts"][0]["mountPath"], str(tmp_path)) for word in container["command"]
    )
    with running([program(binary), *flags, "--secure-port=0"], tmp_path / "second.log"):
        assert list(place(plane, "bin-packer", 4).values()) == [4]
        assert place(plane, "bin-packer", 1, nodeSelector={"no": "node"}) == {None: 1}
        assert stored("coordination.k8s.io/v1", "Lease")["spec"]["holderIdentity"]
    assert "forbidden" not in (tmp_path / "second.log").read_text()

    def step(name, **variables):
        deployment = {"kind": "Deployment", "name": "bin-packer", "namespace": "kube-system"}
        return [
            {"include_role": {"name": "podspec.core.scheduler"}, "vars": variables},
            {"kubernetes.core.k8s_info": deployment, "register": name},
        ]

    tasks = [
        *step("same"),
        *step("other", scheduler_hard_pod_affinity_symmetric_weight=7),
        step("gone", scheduler_state="absent")[0],
    ]
    keep = "[same, other] | map(attribute='resources.0.metadata.generation') | list"
    # Every task must take the cluster from module_defaults, since the environment's token is now refused.
    ansible.environment["KUBECONFIG"] = str(plane.write_kubeconfig("refused", "wrong-token"))
    defaults = {"group/kubernetes.core.k8s": {"kubeconfig": str(plane.kubeconfig)}}
    run = ansible.play(tasks, "-e", "@settings.yml", keep=keep, module_defaults=defaults)
    assert run.kept == [1, 2]
    assert " changed=2 " in run.output
    for api_version, kind in (("apps/v1", "Deployment"), ("rbac.authorization.k8s.io/v1", "ClusterRoleBinding")):
        assert [listed for listed in kube.items(api_version, kind) if "bin-packer" in listed["metadata"]["name"]] == []
