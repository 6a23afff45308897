"""An object is its original, plus outside edits, plus the settings of the owners that are still there."""

import json

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.charts import run_helm, write_chart
from tests.support.histories import run_histories
from tests.support.kubectl import kubectl
from tests.support.live import Live, noise
from tools.environment import isolated_environment
from tools.kube import eventually
from tools.objects import workload

APP = {"name": "app", "image": "app:1", "env": [{"name": "DEBUG", "value": "1"}]}
SIDECAR = {"containers": {"side": {"image": "side:1"}}}


def pools(*values):
    terms = [{"matchExpressions": [{"key": "pool", "operator": "In", "values": list(values)}]}]
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


def memory(amount):
    return {"resources": {"limits": {"memory": amount}}}


@pytest.fixture
def create(kube, namespace):
    return lambda kind="Deployment", app=APP, **pod: Live(
        kube, workload(kind, "web", namespace, replicas=0, containers=[app], **pod)
    )


def test_random_histories(cluster, namespace):
    assert run_histories(cluster, namespace, [*range(40), 1553, 4288]) > 150


@pytest.mark.parametrize(
    "layer", [{"affinity": pools("a")}, SIDECAR, {"env": {"DEBUG": None}}, {"service_account_name": "x"}]
)
@pytest.mark.parametrize("order", ["ab", "ba"])
def test_what_two_owners_set_stays_until_both_leave(create, apply, layer, order):
    web = create()
    apply(layer, owner="a")
    both = web.template
    apply(layer, owner="b")
    apply(state="absent", owner=order[0])
    assert web.template == both != web.original
    apply(state="absent", owner=order[1])
    assert (web.template, web.record) == (web.original, None)


def test_the_later_owners_affinity_outlasts_the_earlier_ones(create, apply):
    web = create(affinity=pools("old"))
    apply({"affinity": pools("general")}, owner="a")
    apply({"affinity": pools("general", "spot")}, owner="b")
    apply(state="absent", owner="a")
    assert web.spec["affinity"] == pools("general", "spot")


@pytest.mark.parametrize("kind", ["StatefulSet", "DaemonSet", "Deployment"])
def test_a_value_that_only_we_set_is_never_the_original(cluster, kube, namespace, create, apply, kind):
    web = create(kind, {**APP, **memory("512Mi")}, nodeSelector={"pool": "none"})
    for settings in ({**memory("1Gi"), **SIDECAR, "env": {"DEBUG": None}}, memory("2Gi"), None):
        eventually(web.is_observed, "its controller")
        if settings:
            apply(settings)
    kubectl(cluster, "rollout", "undo", f"{kind}/web", "-n", namespace)
    assert len(web.spec["containers"]) == 2
    apply(memory("2Gi"))
    assert web.spec["containers"] == [{**web.original["spec"]["containers"][0], **memory("2Gi")}]
    apply(state="absent")
    assert web.template == web.original


def test_a_rollback_is_known_after_an_edit_too(kube, create, apply):
    web = create("StatefulSet")
    apply(SIDECAR)
    earlier = web.template
    apply(memory("1Gi"), owner="default")
    kube.patch(web.manifest, [{"op": "replace", "path": "/spec/template", "value": earlier}])
    web.edit("replace", "containers/0/image", "app:2")
    assert "a rollback brought it back" in apply(state="absent").warnings[0]
    assert [each["image"] for each in web.spec["containers"]] == ["app:2"]


def test_a_setting_that_we_dropped_may_be_someone_elses_wish(create, apply):
    web = create()
    apply({"node_selector": "a=1"})
    apply({"node_selector": "b=1"})
    web.edit("add", "nodeSelector/a", "1")
    apply(state="absent")
    assert web.spec["nodeSelector"] == {"a": "1"}


def test_our_sidecar_stays_ours_while_we_set_it(cluster, namespace, create, apply):
    web = create()
    apply(SIDECAR)
    kubectl(cluster, "set", "image", "deployment/web", "side=side:2", "-n", namespace)
    kubectl(cluster, "set", "env", "deployment/web", "-c", "side", "THEIRS=1", "-n", namespace)
    for action in ("changed", "unchanged"):
        assert apply(SIDECAR).actions == {"web": action}
        assert [web.spec["containers"][1][key] for key in ("image", "env")] == [
            "side:1",
            [{"name": "THEIRS", "value": "1"}],
        ]
    [warning] = apply(state="absent").warnings
    assert "no owner adds spec.containers[side] any more, so it is removed" in warning
    assert web.template == web.original


def test_undo_leaves_a_sidecar_whose_image_is_someone_elses(create, apply):
    web = create()
    apply(SIDECAR)
    web.edit("replace", "containers/1/image", "side:2")
    assert "someone has edited spec.containers[side]" in apply(state="absent").warnings[0]
    assert web.spec["containers"][1]["image"] == "side:2"


def test_duplicates_come_back_in_their_places(create, apply):
    env = [{"name": name, "value": value} for name, value in ("A1", "B1", "A2")]
    web = create(app={**APP, "env": env})
    apply({"env": {"A": 3}})
    web.edit("add", "containers/0/env/-", {"name": "Z", "value": "1"})
    assert apply({"env": {"A": 3}}).writes == []
    apply(state="absent")
    assert web.spec["containers"][0]["env"] == [*env, {"name": "Z", "value": "1"}]


def test_an_undo_under_the_wrong_name_names_the_owners_and_a_star_means_all(create, apply):
    web = create()
    apply({"node_selector": "a=1"}, owner="a")
    apply(SIDECAR, owner="b")
    [warning] = apply(state="absent").warnings
    assert "Owner 'default' has nothing to undo on Deployment" in warning
    assert "belongs to 'a', 'b'" in warning
    with pytest.raises(PodspecError, match="goes only with state absent"):
        apply(owner="*")
    assert apply(components=[], prune=True, state="absent", owner="*").actions == {"web": "restored"}
    assert (web.template, web.record) == (web.original, None)


def test_another_owners_settings_follow_the_containers_that_there_are(create, apply):
    web = create()
    apply(SIDECAR, owner="a")
    apply({"env": {"MAIN": 1}, "containers": {"side": {"env": {"SIDE": 1}}}}, owner="b")
    web.edit("add", "containers/0", {"name": "proxy", "image": "p"})
    apply(state="absent", owner="a")
    found = {each["name"]: [one["name"] for one in each.get("env", ())] for each in web.spec["containers"]}
    assert found == {"proxy": [], "app": ["DEBUG", "MAIN"]}


def test_an_owner_cannot_break_a_later_ones_settings(create, apply):
    create()
    apply(memory("2Gi"), owner="a")
    apply({"resources": {"requests": {"memory": "1Gi"}}}, owner="b")
    with pytest.raises(PodspecError, match=r"settings of owner 'b' would no longer apply .* above its limit"):
        apply(memory("512Mi"), owner="a")


def test_each_owner_has_the_time_of_its_own_last_change(create, apply):
    web = create()
    apply({"node_selector": "a=1"}, owner="a")
    record = json.loads(web.record)
    record["owners"][0]["time"] = "2020-01-01T00:00:00Z"
    web.set_record(json.dumps(record))
    assert apply({"node_selector": "a=1"}, owner="a").writes == []
    apply({"node_selector": "b=1"}, owner="b")
    first, second = (owner["time"] for owner in json.loads(web.record)["owners"])
    assert first == "2020-01-01T00:00:00Z" < second


def test_a_record_that_version_1_could_store_still_fits(create, apply):
    web = create()
    for settings in ({"env": {f"VARIABLE_{number}": "x" for number in range(2000)}}, {"env": {"BIG": noise(200_000)}}):
        apply(settings)
        assert apply(settings).writes == []
    apply(state="absent")
    assert web.template == web.original


def test_undo_gives_up_the_fields_that_helm_4_will_apply(cluster, kube, namespace, apply, tmp_path):
    manifest = workload(
        "Deployment", "web", namespace, replicas=0, containers=[{**APP, **memory("{{ .Values.memory }}")}]
    )
    manifest["spec"]["template"]["spec"]["nodeSelector"] = {"pool": "{{ .Values.pool }}"}
    chart = write_chart(tmp_path / "shop", {"templates/web.yaml": json.dumps(manifest)})

    def upgrade(values):
        run_helm(
            4,
            isolated_environment(tmp_path, cluster.kubeconfig),
            "upgrade",
            "-i",
            "shop",
            chart,
            "-n",
            namespace,
            "--set",
            values,
        )

    upgrade("memory=256Mi,pool=a")
    apply({**memory("1Gi"), "node_selector": "disk=ssd"})
    assert apply({"node_selector": "disk=ssd"}).actions == {"web": "changed"}
    with pytest.raises(AssertionError, match=r"conflict.*nodeSelector"):
        upgrade("memory=300Mi,pool=a")
    assert apply(state="absent").actions == {"web": "restored"}
    upgrade("memory=512Mi,pool=b")
    stored = kube.get(manifest)
    assert stored["spec"]["template"]["spec"]["containers"][0]["resources"] == memory("512Mi")["resources"]
    assert "podspec.core/undo" not in str(stored)


def test_an_undo_that_could_not_give_up_its_fields_says_so_and_the_next_does(kube, create, relay, relayed, apply):
    web = create("CronJob", {**APP, **memory("256Mi")})
    apply(memory("1Gi"))
    relay.before = lambda request: 403 if request.is_write and len(relay.writes) > 1 else None
    done = apply(host=relayed, state="absent", fails=True)
    assert (done.actions, web.template) == ({"web": "restored"}, web.original)
    assert "the task still owns the restored fields" in done.result["msg"]
    apply(state="absent")
    assert web.record is None
    assert "f:memory" not in str(kube.get(web.manifest)["metadata"]["managedFields"])
