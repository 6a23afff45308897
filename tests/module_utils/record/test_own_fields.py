"""A run changes only its own owner's fields, says what it takes back, and does no harm by default."""

import json

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.kubectl import kubectl
from tests.support.live import Live
from tools.kube import eventually
from tools.objects import workload

DEBUG = {"env": {"DEBUG": "1"}}
LIMIT = {"resources": {"limits": {"memory": "1Gi"}}}
SHARED = {"node_selector": "pool=shared"}


@pytest.fixture
def web(kube, namespace):
    return Live(kube, workload("Deployment", "web", namespace, replicas=0))


def managers_of(kube, manifest, field):
    entries = kube.get(manifest)["metadata"]["managedFields"]
    return {entry["manager"] for entry in entries if f'"f:{field}"' in json.dumps(entry["fieldsV1"])}


@pytest.mark.parametrize("run", [{"state": "absent"}, {"settings": {"env": {"DEBUG": "2"}}}, {"settings": DEBUG}])
@pytest.mark.parametrize(
    ("edit", "selector"),
    [(("replace", "nodeSelector/pool", "new"), {"pool": "new"}), (("remove", "nodeSelector"), None)],
)
def test_a_hand_edit_to_another_owners_field_stays(web, apply, run, edit, selector):
    apply({"node_selector": "pool=old"}, owner="platform")
    apply(DEBUG, owner="debug")
    web.edit(*edit)
    apply(owner="debug", **run)
    assert web.spec.get("nodeSelector") == selector
    assert ("env" in web.spec["containers"][0]) == ("settings" in run)
    apply({"node_selector": "pool=old"}, owner="platform")
    assert web.spec["nodeSelector"] == {"pool": "old"}


def test_the_row_and_the_table_say_what_is_taken_back(web, apply):
    assert apply({**SHARED, **DEBUG, **LIMIT}, owner="team").rows[0]["taken_back"] == []
    done = apply({"node_selector": "pool=other", **LIMIT}, owner="team")
    assert done.rows[0]["taken_back"] == ["env"]
    assert "takes back env" in "\n".join(done.result["table"]).replace("took", "takes")
    assert sorted(apply(state="absent", owner="team").rows[0]["taken_back"]) == ["nodeSelector", "resources"]


def test_an_unrelated_task_with_no_owner_stops(web, apply):
    apply(SHARED)
    with pytest.raises(PodspecError, match=r"nodeSelector.*name of its own in `workloads_owner`"):
        apply(LIMIT)
    assert web.spec["nodeSelector"] == {"pool": "shared"}
    assert apply({"node_selector": "pool=other", **DEBUG}).actions == {"web": "changed"}
    apply(LIMIT, owner="default")
    assert "nodeSelector" not in web.spec


@pytest.mark.parametrize(
    ("first", "second", "stops"),
    [
        ({**SHARED, "env": {"A": "1"}}, DEBUG, True),
        ({**SHARED, "tolerations": "a=b:NoSchedule"}, {"tolerations": "spot:NoSchedule"}, True),
        (LIMIT, {"resources": {"requests": {"cpu": "1"}}}, True),
        ({**SHARED, **DEBUG}, {"env": {"DEBUG": "2"}}, False),
        ({"env": {"A": "1"}}, DEBUG, False),
    ],
)
def test_a_task_is_unrelated_if_it_drops_a_field_and_shares_no_entry(web, apply, first, second, stops):
    apply(first)
    assert apply(second, fails=stops).actions == {"web": "failed" if stops else "changed"}


def test_kept_with_prune_gives_up_nothing_that_was_not_named(web, apply):
    with pytest.raises(PodspecError, match="would also give up the undo"):
        apply(state="kept", prune=True)


def test_a_toleration_in_its_other_spelling_restarts_no_pod(cluster, kube, namespace, apply):
    def deploy(**pod):
        kubectl(cluster, "apply", "-f", "-", stdin=workload("Deployment", "web", namespace, replicas=0, **pod))

    setting = {"tolerations": "a=b:NoSchedule"}
    deploy()
    apply(setting)
    deploy(tolerations=[{"key": "a", "value": "b", "effect": "NoSchedule"}])
    [before] = kube.items("apps/v1", "Deployment", namespace)
    apply(setting)
    apply(setting, owner="second")
    apply(state="absent", owner="*")
    assert kube.get(before)["spec"] == before["spec"]


def test_undo_does_not_bring_back_a_pin_that_has_left_git(cluster, kube, namespace, apply):
    def deploy(**selector):
        manifest = workload("Deployment", "web", namespace, replicas=0, nodeSelector=selector)
        kubectl(cluster, "apply", "-f", "-", stdin=manifest)
        return manifest

    deploy(nodegroup="a", pool="old")
    apply({"unpin": ["pool", "nodegroup"], **SHARED})
    manifest = deploy(pool="shared")
    apply(state="absent")
    assert kube.get(manifest)["spec"]["template"]["spec"]["nodeSelector"] == {"pool": "shared"}


def ready_pods(kube, namespace):
    pods = [pod for pod in kube.items("v1", "Pod", namespace) if "deletionTimestamp" not in pod["metadata"]]
    return [pod for pod in pods if {"type": "Ready", "status": "True"}.items() <= _ready_condition(pod).items()]


def _ready_condition(pod):
    return next((each for each in pod["status"].get("conditions", ()) if each["type"] == "Ready"), {})


UNDOS = [{"state": "absent"}, {"settings": ""}, {"components": "", "prune": True}]


@pytest.mark.parametrize("undo", UNDOS)
def test_an_undo_that_would_take_a_ready_pod_down_stops(kube, namespace, apply, undo):
    manifest = workload("StatefulSet", "web", namespace, replicas=0, nodeSelector={"pool": "gone"})
    web = Live(kube, manifest)
    apply(SHARED)
    kube.patch(manifest, {"spec": {"replicas": 1}})
    eventually(lambda: kube.items("v1", "Pod", namespace), "the pod")
    [pod] = eventually(
        lambda: [pod for pod in kube.items("v1", "Pod", namespace) if pod["spec"].get("nodeName")], "a node"
    )
    if not ready_pods(kube, namespace):
        kube.patch(pod, {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}, "status")
    with pytest.raises(PodspecError, match=r"outage|unschedulable"):
        apply(preflight="fail", **undo)
    assert web.spec["nodeSelector"] == {"pool": "shared"}
    apply(preflight="warn", **undo)
    assert web.spec["nodeSelector"] == {"pool": "gone"}


@pytest.mark.parametrize("preflight", ["fail", "strict"])
def test_an_undo_that_harms_no_ready_pod_goes_ahead(kube, namespace, apply, preflight):
    web = Live(kube, workload("StatefulSet", "web", namespace, nodeSelector={"pool": "gone"}))
    apply({"node_selector": "pool=typo"})
    assert apply(state="absent", preflight=preflight).actions == {"web": "restored"}
    assert web.spec["nodeSelector"] == {"pool": "gone"}


APPLY_FLAGS = {"client": (), "server": ("--server-side", "--force-conflicts")}


@pytest.mark.parametrize("side", APPLY_FLAGS)
def test_undo_leaves_what_the_deployer_now_declares(cluster, kube, namespace, apply, side):
    manifest = workload("Deployment", "web", namespace, replicas=0)
    kubectl(cluster, "apply", *APPLY_FLAGS[side], "-f", "-", stdin=manifest)
    apply({**SHARED, **DEBUG})
    adopted = workload("Deployment", "web", namespace, replicas=0, nodeSelector={"pool": "shared"})
    kubectl(cluster, "apply", *APPLY_FLAGS[side], "-f", "-", stdin=adopted)
    done = apply(state="absent")
    spec = kube.get(manifest)["spec"]["template"]["spec"]
    assert (spec["nodeSelector"], "env" in spec["containers"][0]) == ({"pool": "shared"}, False)
    assert done.rows[0]["taken_back"] == ["env"]
    assert "now declares spec.nodeSelector.pool, so that stays" in "\n".join(done.result["table"] + done.warnings)
    kubectl(cluster, "apply", *APPLY_FLAGS[side], "-f", "-", stdin=manifest)
    assert "nodeSelector" not in kube.get(manifest)["spec"]["template"]["spec"]


def test_kept_lets_go_with_no_rollout(cluster, kube, namespace, apply):
    manifest = workload("Deployment", "web", namespace, replicas=0)
    deploy = ("apply", *APPLY_FLAGS["server"], "--field-manager=git", "-f", "-")
    kubectl(cluster, *deploy, stdin=manifest)
    apply(SHARED, owner="move")
    apply(DEBUG, owner="debug")
    kubectl(
        cluster, *deploy, stdin=workload("Deployment", "web", namespace, replicas=0, nodeSelector={"pool": "shared"})
    )
    template = kube.get(manifest)["spec"]["template"]
    assert apply(state="kept", owner="move").actions == {"web": "kept"}
    assert kube.get(manifest)["spec"]["template"] == template
    assert managers_of(kube, manifest, "nodeSelector") == {"git"}
    assert apply(state="kept", owner="move").writes == []

    apply(state="absent", owner="*")
    spec = kube.get(manifest)["spec"]["template"]["spec"]
    assert (spec["nodeSelector"], "env" in spec["containers"][0]) == ({"pool": "shared"}, False)
    kubectl(cluster, *deploy, stdin=manifest)
    assert "nodeSelector" not in kube.get(manifest)["spec"]["template"]["spec"]


def test_kept_values_outlast_the_undo_of_an_owner_that_set_the_same_field(web, apply):
    apply({"node_selector": "pool=first"}, owner="first")
    apply({"node_selector": "pool=second,disk=ssd"}, owner="second")
    apply(state="kept", owner="second")
    apply(state="absent", owner="first")
    assert (web.spec["nodeSelector"], web.record) == ({"pool": "second", "disk": "ssd"}, None)


def test_settings_in_a_renamed_container_are_named(web, apply):
    apply({**DEBUG, **LIMIT})
    web.edit("replace", "containers/0/name", "renamed")
    [row] = apply(state="absent").rows
    assert "the container renamed holds what was set in env[DEBUG], resources.limits.memory" in row["msg"]


def test_an_undo_under_the_wrong_owner_names_the_right_one(web, apply):
    apply(SHARED, owner="platform")
    done = apply(state="absent")
    assert (done.actions, done.writes) == ({"web": "unchanged"}, [])
    assert "belongs to 'platform'" in done.warnings[0]
