import json

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tools.objects import workload

RECORD = "podspec.core/undo"


def spec_of(stored):
    return stored["spec"]["template"]["spec"]


@pytest.fixture
def define(apply):
    return lambda definition, settings=None, **more: apply(
        components=[{"definition": definition, "settings": settings}], **more
    )


@pytest.fixture
def web(namespace):
    app = {"name": "app", "image": "app:1", "resources": {"requests": {"cpu": 0.5}}, "ports": [{"containerPort": 80}]}
    return workload("Deployment", "web", namespace, replicas=0, containers=[app], nodeSelector={"own": "x"})


def test_one_write_creates_it_and_a_second_run_writes_nothing(kube, web, define):
    settings = {"node_selector": "pool=a", "resources": {"limits": {"cpu": 1}}}
    assert define(web, settings).actions == {"web": "created"}
    assert (kube.get(web)["metadata"]["generation"], spec_of(kube.get(web))["nodeSelector"]["pool"]) == (1, "a")
    assert define(web, settings).writes == []


def test_dropped_settings_and_dropped_manifest_fields_go_and_others_entries_stay(kube, web, define):
    spec_of(web)["containers"][0]["env"] = [{"name": "GOES", "value": "1"}]
    web["metadata"]["labels"]["goes"] = "1"
    define(web, {"tolerations": "ours:NoSchedule", "node_selector": "own=ours"})
    kube.patch(web, [{"op": "add", "path": "/spec/template/spec/containers/0/env/-", "value": {"name": "THEIRS"}}])
    del spec_of(web)["containers"][0]["env"], web["metadata"]["labels"]["goes"]
    spec_of(web)["containers"][0]["image"] = "app:2"
    assert len(define(web).writes) == 1
    stored = kube.get(web)
    assert (stored["metadata"]["labels"], spec_of(stored)["nodeSelector"]) == ({"app": "web"}, {"own": "x"})
    assert "tolerations" not in spec_of(stored)
    assert [spec_of(stored)["containers"][0][key] for key in ("image", "env")] == ["app:2", [{"name": "THEIRS"}]]
    assert define(web).writes == []


def test_it_owns_what_its_settings_name_though_that_was_there_first(kube, web, define):
    older = json.loads(json.dumps(web))
    tolerations = [{"key": key, "operator": "Exists", "effect": "NoSchedule"} for key in ("ours", "theirs")]
    spec_of(older).update(tolerations=tolerations, serviceAccountName="old")
    spec_of(older)["nodeSelector"].update(disk="ssd", theirs="y")
    spec_of(older)["containers"][0]["env"] = [{"name": "OURS", "value": "1"}, {"name": "THEIRS", "value": "2"}]
    spec_of(older)["containers"] += [{"name": "log", "image": "log"}, {"name": "mesh", "image": "mesh", "args": ["a"]}]
    before = spec_of(kube.create(older))
    settings = {
        "node_selector": "disk=ssd",
        "tolerations": "ours:NoSchedule",
        "service_account_name": "old",
        "containers": {"app": {"env": {"OURS": 1}}, "log": {"image": "log"}, "mesh": {"image": "mesh"}},
    }
    define(web, settings)
    assert spec_of(kube.get(web)) == before
    assert define(web, settings).writes == []

    define(web)
    spec = spec_of(kube.get(web))
    assert (spec["nodeSelector"], spec["tolerations"]) == ({"own": "x", "theirs": "y"}, tolerations[1:])
    assert [each["name"] for each in (*spec["containers"], *spec["containers"][0]["env"])] == ["app", "mesh", "THEIRS"]
    assert "serviceAccountName" not in spec


def test_text_is_read_as_kubectl_reads_it(kube, web, define):
    text = yaml.safe_dump(web).replace("image: app:1", "image: app:0\n        image: app:1\n        stdin: y")
    assert ["'image' is given twice" in each for each in define(text).warnings] == [True]
    assert [spec_of(kube.get(web))["containers"][0][key] for key in ("image", "stdin")] == ["app:1", True]


def test_one_of_fields_and_the_strategy_can_change(kube, web, define):
    spec_of(web)["volumes"] = [{"name": "conf", "configMap": {"name": "c"}}]
    kube.create(web)
    spec_of(web)["volumes"] = [{"name": "conf", "emptyDir": {}}]
    web["spec"]["strategy"] = {"type": "Recreate"}
    define(web)
    assert spec_of(kube.get(web))["volumes"] == [{"name": "conf", "emptyDir": {}}]
    assert kube.get(web)["spec"]["strategy"] == {"type": "Recreate"}


def test_it_takes_over_from_apply(kube, web, define):
    applied = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(web)}
    kube.create({**web, "metadata": {**web["metadata"], "annotations": applied}})
    del spec_of(web)["nodeSelector"]
    define(web)
    assert "nodeSelector" not in spec_of(kube.get(web))


def test_other_kinds_are_applied_and_secrets_stay_out_of_the_record_and_the_diff(kube, namespace, web, define):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"password": "hunter2"}}
    service = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "svc"}, "spec": {"ports": [{"port": 80}]}}
    assert set(define(yaml.safe_dump_all([secret, service, web]), {"node_selector": "a=b"}).actions.values()) == {
        "created"
    }
    assert define([secret, service, web], {"node_selector": "a=b"}).writes == []
    secret["stringData"]["password"] = "hunter3"
    diffs = define([secret, service, web], {"node_selector": "a=b"}).diffs
    assert [diff["after"] for diff in diffs] == ["data.password: (hidden) (changed)\n"]
    assert "hunter" not in kube.items("v1", "Secret", namespace)[0]["metadata"]["annotations"][RECORD]


def test_absent_restores_the_manifest_and_deletes_nothing(kube, namespace, web, define):
    define(web, {"node_selector": "pool=a"})
    never_applied = workload("Deployment", "never", namespace)
    assert define([web, never_applied], state="absent").actions == {"web": "restored"}
    assert spec_of(kube.get(web))["nodeSelector"] == {"own": "x"}
    assert RECORD not in kube.get(web)["metadata"].get("annotations", {})


def test_another_owners_settings_outlast_a_reconcile(kube, web, define, apply):
    define(web, owner="operator")
    apply({"node_selector": "own=platform"}, owner="platform")
    assert define(web, owner="operator").writes == []
    spec_of(web)["nodeSelector"]["own"] = "newer"
    define(web, owner="operator")
    assert spec_of(kube.get(web))["nodeSelector"] == {"own": "platform"}
    apply(state="absent", owner="platform")
    assert spec_of(kube.get(web))["nodeSelector"] == {"own": "newer"}


def test_a_name_reaches_a_definition_that_is_not_stored_yet(kube, web, apply):
    planned = apply(components=[{"name": "web", "settings": {"node_selector": "a=b"}}, {"definition": web}])
    assert len(planned.writes) == 1
    assert spec_of(kube.get(web))["nodeSelector"]["a"] == "b"


def test_a_refused_manifest_stops_everything_and_shows_no_env_value(kube, namespace, web, define):
    job = workload(
        "Job", "job", namespace, containers=[{"name": "app", "image": "a", "env": [{"name": "A", "value": "hunter2"}]}]
    )
    kube.create(job)
    with pytest.raises(PodspecError, match=r"Job .*/job.*immutable") as refusal:
        define([web, job], {"node_selector": "a=b"})
    assert "hunter2" not in str(refusal.value)
    assert kube.items("apps/v1", "Deployment", namespace) == []


def test_a_refused_pod_shows_no_env_value(kube, namespace, web, define):
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": spec_of(web)}
    define(pod, {"env": {"A": "hunter2"}})
    with pytest.raises(PodspecError, match="may not change fields") as refusal:
        define(pod, {"env": {"A": "hunter3"}})
    assert "hunter" not in str(refusal.value)


def test_what_leaves_a_manifest_goes_and_what_others_put_inside_it_stays(kube, namespace, web, define):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"a": "1", "b": "2"}}
    spec_of(web)["serviceAccountName"] = "powerful"
    define([web, secret])
    limits = {"op": "add", "path": "/spec/template/spec/containers/0/resources/limits", "value": {"cpu": "1"}}
    kube.patch(web, [limits])
    del spec_of(web)["serviceAccountName"], spec_of(web)["containers"][0]["resources"], secret["stringData"]["b"]
    define([web, secret])
    assert kube.items("v1", "Secret", namespace)[0]["data"] == {"a": "MQ=="}
    assert spec_of(kube.get(web))["containers"][0]["resources"] == {"limits": {"cpu": "1"}}
    assert "powerful" not in str(spec_of(kube.get(web)))


def test_someone_elses_first_container_stays_first_and_is_not_the_main_one(kube, web, define):
    define(web, {"env": {"A": 1}})
    kube.patch(web, [{"op": "add", "path": "/spec/template/spec/containers/0", "value": {"name": "p", "image": "p"}}])
    assert define(web, {"env": {"A": 1}}).writes == []


def test_a_misspelt_field_draws_a_warning(web, define):
    spec_of(web)["nodeSelecter"] = {"a": "b"}
    assert [each.partition(": ")[2] for each in define(web).warnings] == [
        "the cluster does not know spec.template.spec.nodeSelecter.a and drops it; fix the manifest"
    ]


def test_one_kind_and_name_in_two_groups_are_two_objects(kube, namespace, define, custom_kind):
    gateways = [{**custom_kind("Gateway", group), "metadata": {"name": "edge"}} for group in ("one", "two")]
    done = define(gateways)
    assert [(row["api_version"], row["action"]) for row in done.rows] == [
        (g["apiVersion"], "created") for g in gateways
    ]
    assert [line.split()[2] for line in done.result["table"][1:]] == ["(one.example.com)", "(two.example.com)"]
    gateways[1]["spec"] = {"port": 80}
    assert [row["action"] for row in define(gateways).rows] == ["unchanged", "changed"]


@pytest.mark.parametrize("owner", ["default", "awx"])
def test_a_definition_of_an_awx_and_the_awx_role_each_keep_their_own(create_awx, define, owner):
    awx = create_awx()
    awx.apply(web="node_selector: a=b")
    manifest = {**awx.original, "metadata": {"name": "demo"}, "spec": {"replicas": 3}}
    define(manifest, owner=owner)
    assert (awx.spec["web_node_selector"], awx.spec["replicas"]) == ("a: b\n", 3)
    awx.undo()
    assert awx.spec == {**awx.original["spec"], "replicas": 3}
    awx.apply(web="node_selector: a=c")
    define({**manifest, "spec": {}}, owner=owner)
    define(manifest, owner=owner, state="absent")
    assert awx.spec == {**awx.original["spec"], "web_node_selector": "a: c\n"}
