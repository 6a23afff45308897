"""podspec.core.snapshot, against kubectl's full dump of the same cluster."""

import json
import re

import pytest

from ansible_collections.podspec.core.plugins.module_utils._commands.snapshot.command import take_snapshot
from ansible_collections.podspec.core.plugins.module_utils._commands.snapshot.safe_objects import safe_object
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.asking import asked, codes
from tests.support.crds import resource
from tests.support.host import Host
from tests.support.kubectl import kubectl
from tests.support.placement import apart, bound_claim, claiming, node, sized, thing, workload
from tests.support.relay import relay_to
from tools import objects
from tools.control_plane import control_plane
from tools.kube import eventually
from tools.kubelet import Kubelet

DUMPED = (
    "nodes,pods,ns,limits,quota,runtimeclasses,priorityclasses,pvc,pv,sc,csinodes,csidrivers,csistoragecapacities,"
    "deploy,rs,sts,ds,jobs,cj,rc,pdb,hpa,controllerrevisions"
)
LEAKY = {
    "env": [{"name": "PIN", "value": "canary-env"}],
    "command": ["run", "canary-command"],
    "args": ["--token=canary-args"],
    "livenessProbe": {"httpGet": {"port": 80, "httpHeaders": [{"name": "Key", "value": "canary-header"}]}},
    "lifecycle": {"preStop": {"exec": {"command": ["canary-hook"]}}},
}


def leaky(kind, name, cpu="1", **options):
    volumes = [
        *options.pop("volumes", ()),
        {"name": "share", "flexVolume": {"driver": "a/b", "options": {"key": "canary"}}},
    ]
    manifest = workload(kind, name=name, containers=sized(cpu, **LEAKY), volumes=volumes, **options)
    manifest["metadata"]["annotations"] = {"webhook": "https://canary.example.com"}
    return manifest


@pytest.fixture(scope="module")
def plane(programs):
    with control_plane() as plane:
        plane.start_scheduler()
        plane.start_controllers()
        zone = "topology.kubernetes.io/zone"
        nodes = [node(name, {"env": name[0], zone: name[0]}) for name in ("a1", "a2", "b1")]
        budget = {"selector": {"matchLabels": {"app": "web"}}, "maxUnavailable": 0}
        stays = leaky("Deployment", "stays", "100m", nodeSelector={"env": "b"})
        stays["spec"]["template"]["metadata"]["annotations"] = {"karpenter.sh/do-not-disrupt": "true", "a": "canary"}
        claim, volume = bound_claim("data", "a")
        room = {"storage": "1Gi"}
        claim["spec"]["resources"] = {"requests": room}
        volume["spec"].update(capacity=room, accessModes=["ReadWriteOnce"], csi={"driver": "disk", "volumeHandle": "1"})
        for manifest in [
            objects.namespace("shop"),
            *nodes,
            claim,
            volume,
            thing("Secret", "pin", "shop", stringData={"pin": "canary"}),
            {**thing("PodDisruptionBudget", "web", "shop", spec=budget), "apiVersion": "policy/v1"},
            leaky("Deployment", "web", replicas=2, affinity=apart("web"), nodeSelector={"env": "a"}),
            leaky("Deployment", "huge", "99"),
            leaky("StatefulSet", "db", "2", volumes=claiming("data")),
            leaky("DaemonSet", "agent", "100m"),
            leaky("CronJob", "nightly", nodeSelector={"env": "b"}),
            stays,
        ]:
            plane.kube.create(manifest)

        def is_settled():
            Kubelet(plane.kube, "shop").sync()
            pods = plane.kube.items("v1", "Pod", "shop")
            return len(pods) == 8 and all(pod["status"].get("conditions") for pod in pods)

        eventually(is_settled, "the pods")
        yield plane


def saved_by_us(kubeconfig, path, check_mode=False):
    return Host(kubeconfig, check_mode).run(take_snapshot, {"dest": str(path)}, "")


def test_every_verdict_equals_that_of_the_full_dump_and_nothing_leaks(plane, tmp_path):
    ours, full = tmp_path / "ours.json", tmp_path / "full.json"
    assert saved_by_us(plane.kubeconfig, ours).warnings == []
    full.write_text(kubectl(plane, "get", DUMPED, "-A", "-o", "json"))
    assert ("canary" in full.read_text(), "canary" in ours.read_text()) == (True, False)
    assert not any(uid in ours.read_text() for uid in re.findall(r'"uid": "(.+?)"', full.read_text()))

    definition = [
        leaky("Deployment", "web", "3", replicas=2, affinity=apart("web"), nodeSelector={"env": "a"}),
        leaky("StatefulSet", "db", volumes=claiming("data"), nodeSelector={"env": "b"}),
        leaky("DaemonSet", "agent", nodeSelector={"env": "a"}),
        leaky("Deployment", "many", replicas=30),
    ]
    found = set()
    for question in (
        {"definition": definition},
        {"definition": definition, "together": True},
        {"without_nodes": "env=a"},
        {"without_nodes": "b1"},
        {"pending": True},
    ):
        result = asked(snapshot=str(ours), **question)
        assert result["workloads"] == asked(snapshot=str(full), **question)["workloads"]
        assert result["table"][0] == f"Snapshot {ours}, taken {result['snapshot_taken']} (0 minutes ago)"
        found.update(*codes(result).values())
    assert {"unschedulable", "too_few", "loses_nodes"} <= found


@pytest.mark.usefixtures("operator_kinds")
def test_a_custom_resource_is_judged_by_the_saved_schema(cluster, tmp_path):
    saved_by_us(cluster.kubeconfig, tmp_path / "ours.json")
    options = {"definition": resource("EDA"), "defaults": {"node_selector": "pool=nowhere"}}
    assert codes(asked(snapshot=str(tmp_path / "ours.json"), **options)) == {"demo": ["unschedulable"]}


def test_a_kind_that_may_not_be_listed_is_not_taken_to_be_empty(plane, tmp_path):
    path, definition = tmp_path / "ours.json", workload(containers=sized("1"))
    with relay_to(plane) as relay:
        relay.before = lambda request: 403 if request.name == "pods" else None
        assert "may not list Pod" in saved_by_us(relay.kubeconfig, path).warnings[0]
        assert "not_judged" in codes(asked(snapshot=str(path), definition=definition))["web"]

        earlier = path.read_bytes()
        relay.before = lambda request: 403 if request.name == "nodes" else None
        with pytest.raises(PodspecError, match="may not list nodes"):
            saved_by_us(relay.kubeconfig, path)
    assert saved_by_us(plane.kubeconfig, path, check_mode=True).result["changed"]
    assert path.read_bytes() == earlier

    path.write_text(json.dumps({**json.loads(earlier), "podspec.core/snapshot": {"taken": "yesterday"}}))
    with pytest.raises(PodspecError, match="is damaged"):
        asked(snapshot=str(path), definition=definition)


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("ScaledObject", {"spec": {"triggers": [{"type": "redis", "metadata": {"password": "canary"}}]}}),
        ("MachineSet", {"spec": {"template": {"spec": {"providerSpec": {"value": {"userData": "canary"}}}}}}),
        ("StorageClass", {"parameters": {"restuserkey": "canary"}, "mountOptions": ["password=canary"]}),
        ("PersistentVolume", {"spec": {"csi": {"volumeAttributes": {"key": "canary"}}}}),
        ("Pod", {"status": {"containerStatuses": [{"state": {"terminated": {"message": "canary"}}}]}}),
        ("Pod", {"spec": {"ephemeralContainers": [{"name": "debug", **LEAKY}], "initContainers": [LEAKY]}}),
        ("ControllerRevision", {"data": {"spec": {"template": {"spec": {"containers": [LEAKY]}}}}}),
    ],
)
def test_no_kind_brings_a_secret_along(kind, fields):
    assert "canary" not in str(safe_object(thing(kind, "any", **fields)))


def test_a_drain_whose_budgets_cannot_be_read_does_not_pass(plane, tmp_path):
    path = tmp_path / "ours.json"
    with relay_to(plane) as relay:
        relay.before = lambda request: 403 if request.name == "poddisruptionbudgets" else None
        saved_by_us(relay.kubeconfig, path)
        live = asked(relay.kubeconfig, without_nodes="env=a")
    for result in (live, asked(snapshot=str(path), without_nodes="env=a")):
        assert "not_judged" in codes(result)["web"]
        assert not [warning for warning in result["warnings"] if "holds no disruption budget" in warning]
