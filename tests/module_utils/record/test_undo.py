"""What the record promises, on live workloads."""

import json
import re

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.docs import code_blocks
from tests.support.live import RECORD, Live, noise
from tools.kube import eventually
from tools.objects import workload

OWN = {"key": "own", "operator": "Exists"}
THEIRS = {"key": "theirs", "operator": "Exists"}
OURS = {"key": "ours", "operator": "Exists", "effect": "NoSchedule"}
APP = {
    "name": "app",
    "image": "app:1",
    "env": [{"name": "URL", "value": "x"}, {"name": "OLD", "value": "1"}, {"name": "HOST", "value": "db"}],
    "resources": {"requests": {"cpu": "100m"}},
    "ports": [{"containerPort": 53}],
    "livenessProbe": {"tcpSocket": {"port": 53}},
}
POD = {
    "containers": [APP],
    "nodeSelector": {"kubernetes.io/os": "linux"},
    "tolerations": [OWN],
    "volumes": [{"name": "conf", "configMap": {"name": "c"}}, {"name": "tmp", "emptyDir": {}}],
    "serviceAccountName": "first",
}
EVERYTHING = {
    "node_selector": {"kubernetes.io/os": None, "pool": "shared"},
    "tolerations": "ours:NoSchedule",
    "labels": {"tier": 1},
    "annotations": {"note": "{{ 7*7 }}"},
    "env": {"URL": "$(HOST)/x", "OLD": None, "NODE": {"field": {"path": "spec.nodeName"}}, "EMPTY": ""},
    "resources": {"requests": {"cpu": 0.5}, "limits": {"memory": "1.5Gi"}},
    "volumes": [{"name": "conf", "secret": {"secret_name": "s"}}],
    "containers": {
        "app": {"ports": [{"container_port": 53, "protocol": "udp"}], "liveness_probe": {"http_get": {"port": 80}}},
        "sidecar": {"image": "sidecar:1"},
    },
    "spec": {"service_account_name": None},
}


def needs(*keys):
    terms = [{"matchExpressions": [{"key": key, "operator": "Exists"} for key in keys]}]
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}


@pytest.fixture
def web(kube, namespace):
    return Live(kube, workload("Deployment", "web", namespace, replicas=0, **POD))


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet", "CronJob"])
def test_apply_repeat_and_undo(kube, namespace, apply, kind):
    web = Live(kube, workload(kind, "web", namespace, replicas=0, **POD))
    assert apply(EVERYTHING).actions == {"web": "changed"}
    app, sidecar = web.spec["containers"]
    assert (web.spec["nodeSelector"], web.spec["tolerations"]) == ({"pool": "shared"}, [OWN, OURS])
    assert [variable["name"] for variable in app["env"]] == ["HOST", "URL", "NODE", "EMPTY"]
    assert [port["protocol"] for port in app["ports"]] == ["TCP", "UDP"]
    assert (sidecar["name"], "serviceAccountName" in web.spec) == ("sidecar", False)
    assert apply(EVERYTHING).writes == []
    assert apply(state="absent").actions == {"web": "restored"}
    assert (web.template, web.record) == (web.original, None)
    assert apply(state="absent").writes == []


def test_a_dropped_setting_gets_its_former_value_back(web, apply):
    apply(EVERYTHING)
    apply({"tolerations": "ours:NoSchedule"})
    assert web.template == {**web.original, "spec": {**web.original["spec"], "tolerations": [OWN, OURS]}}
    apply({})
    assert (web.template, web.record) == (web.original, None)


def test_settings_that_already_hold_write_nothing(web, apply):
    assert apply({"node_selector": "kubernetes.io/os=linux", "resources": {"requests": {"cpu": 0.1}}}).writes == []


def test_other_peoples_entries_and_edits_survive(web, apply):
    settings = {"tolerations": "ours:NoSchedule", "resources": {"requests": {"cpu": 1}, "limits": {"cpu": 4}}}
    apply(settings)
    web.edit("add", "tolerations/-", THEIRS)
    web.edit("add", "containers/0/resources/limits/memory", "1Gi")
    assert apply(settings).writes == []
    web.edit("replace", "containers/0/resources/requests/cpu", "2")
    apply(state="absent")
    assert web.spec["tolerations"] == [OWN, THEIRS]
    assert web.spec["containers"][0]["resources"] == {"requests": {"cpu": "2"}, "limits": {"memory": "1Gi"}}


def test_an_edit_to_a_field_that_we_still_set_becomes_its_former_value(web, apply):
    apply({"node_selector": "pool=a"})
    web.edit("replace", "nodeSelector/pool", "edited")
    apply({"node_selector": "pool=a"})
    assert web.spec["nodeSelector"]["pool"] == "a"
    apply(state="absent")
    assert web.spec["nodeSelector"]["pool"] == "edited"


def test_someone_elses_reference_to_our_variable_keeps_working(web, apply):
    apply({"env": {"OURS": 1}})
    web.edit("add", "containers/0/env/-", {"name": "THEIRS", "value": "$(OURS)"})
    apply({"env": {"OURS": 2, "MORE": 3}})
    assert [variable["name"] for variable in web.spec["containers"][0]["env"]][3:] == ["OURS", "THEIRS", "MORE"]


def test_undo_takes_our_part_out_of_an_edited_affinity_rule(web, apply):
    apply({"affinity": needs("ours")})
    web.edit("replace", "affinity", needs("ours", "theirs"))
    apply(state="absent")
    assert web.spec["affinity"] == needs("theirs")


def test_undo_does_not_bring_back_a_container_that_was_removed(web, apply):
    web.edit("add", "containers/-", {"name": "proxy", "image": "p", "env": [{"name": "A", "value": "1"}]})
    apply({"containers": {"proxy": {"env": {"A": None}}}})
    web.edit("remove", "containers/1")
    apply(state="absent")
    assert (web.template, web.record) == (web.original, None)


FIRST = {"node_selector": "a=1,both=first", "tolerations": "ours:NoSchedule", "affinity": needs("first")}
SECOND = {"node_selector": "b=2,both=second", "tolerations": "ours:NoSchedule", "affinity": needs("second")}


@pytest.mark.parametrize(("leaves", "stays"), [("first", "second"), ("second", "first")])
def test_two_owners_leave_in_either_order(web, apply, leaves, stays):
    settings = {"first": FIRST, "second": SECOND}
    apply(FIRST, owner="first")
    apply(SECOND, owner="second")
    assert web.spec["affinity"] == needs("first", "second")
    again = apply(FIRST, owner="first")
    assert again.writes == apply(SECOND, owner="second").writes == []
    assert "owner 'second' came later and also sets spec.nodeSelector.both" in again.warnings[0]

    apply(state="absent", owner=leaves)
    own_key = {"first": {"a": "1"}, "second": {"b": "2"}}[stays]
    assert web.spec["nodeSelector"] == {**POD["nodeSelector"], **own_key, "both": stays}
    assert (web.spec["tolerations"], web.spec["affinity"]) == ([OWN, OURS], needs(stays))
    assert apply(settings[stays], owner=stays).writes == []
    apply(state="absent", owner=stays)
    assert (web.template, web.record) == (web.original, None)


def test_a_version_1_record_opens(web, apply):
    """The stored format is a promise: this text must be read by every later release."""
    web.edit("add", "nodeSelector/pool", "new")
    web.edit("add", "tolerations/0", OURS)
    web.edit("remove", "containers/0/env/0")
    web.set_record(
        '{"owners":[{"changes":['
        '{"after":[{"name":"OLD"},{"name":"HOST"}],"before":[{"name":"URL"},{"name":"OLD"},{"name":"HOST"}],'
        '"path":["spec","containers",{"name":"app"},"env","$order"]},'
        '{"before":{"name":"URL","value":"x"},"path":["spec","containers",{"name":"app"},"env",{"name":"URL"}]},'
        '{"after":"new","path":["spec","nodeSelector","pool"]},'
        '{"after":{"effect":"NoSchedule","key":"ours","operator":"Exists"},'
        '"path":["spec","tolerations",{"effect":"NoSchedule","key":"ours","operator":"Exists"}]}'
        '],"name":"default"}],"version":1}'
    )
    apply(state="absent")
    assert (web.template, web.record) == (web.original, None)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"version":4,"other":[]}', "version 4.*upgrade podspec.core"),
        ('{"version":1,"owners":[{"na', "damaged"),
        ("[]", "damaged"),
        ('{"version":0,"kind":"Deployment"}', "damaged"),
        ('{"version":1,"owners":{}}', "damaged"),
        ("", "damaged"),
        ('{"version":1,"owners":[{"name":"x","changes":[{"path":[]}]}]}', "damaged"),
        ('{"version":1,"owners":[{"name":"x","changes":[{"path":["spec","tolerations","$order"]}]}]}', "damaged"),
    ],
)
def test_a_damaged_or_newer_record_is_an_error(web, apply, text, words):
    web.set_record(text)
    for state in ("present", "absent"):
        with pytest.raises(PodspecError, match=f"Deployment .*/web: .*{words}"):
            apply({"node_selector": "a=b"}, state=state)


def test_a_record_too_large_to_store_is_refused(web, apply):
    with pytest.raises(PodspecError, match="256 KiB"):
        apply({"env": {"BIG": noise(400_000)}})


def test_a_workload_that_is_no_longer_selected_is_restored_only_on_request(web, apply):
    apply({"node_selector": "a=b"})
    assert "workloads_prune" in apply(components=[]).warnings[0]
    assert apply(components=[], prune=True, owner="another").writes == []
    assert json.loads(web.record)["owners"][0]["name"] == "default"
    assert apply(components=[], prune=True).actions == {"web": "restored"}
    assert (web.template, web.record) == (web.original, None)


def test_undo_is_not_blocked_by_bad_settings_or_a_missing_workload(web, apply):
    apply({"node_selector": "a=b"})
    undone = apply(state="absent", components=[{"name": "web", "settings": {"oops": 1}}, {"name": "gone"}])
    assert undone.actions == {"web": "restored"}
    assert "'gone'" in undone.warnings[0]


def test_the_documented_record_is_what_the_role_writes(kube, namespace, apply):
    web = Live(kube, workload("Deployment", "web", namespace, replicas=0))
    apply({"node_selector": "pool=dedicated", "containers": {"app": {"image": "app:2"}}})
    assert json.loads(re.sub(r"20[-0-9]+T[:0-9]+Z", "2026-01-31T09:30:00Z", web.record)) == json.loads(
        code_blocks("docs/internals/undo-record.md", "json")[0]
    )


def test_a_service_account_is_taken_away_again(kube, namespace, apply):
    web = Live(kube, workload("Deployment", "web", namespace, replicas=0))
    apply({"service_account_name": "powerful"})
    assert apply({"service_account_name": "powerful"}).writes == []
    apply(state="absent")
    assert web.template == web.original


def test_undo_leaves_other_peoples_entries_in_their_places(web, apply):
    apply({"env": {"URL": None}})
    web.edit("add", "containers/0/env/0", {"name": "FIRST"})
    web.edit("add", "containers/0/env/-", {"name": "LAST"})
    apply(state="absent")
    assert [variable["name"] for variable in web.spec["containers"][0]["env"]] == [
        "FIRST",
        "URL",
        "OLD",
        "HOST",
        "LAST",
    ]


@pytest.mark.parametrize(
    ("path", "handler", "warned"), [("timeoutSeconds", "tcpSocket", 0), ("httpGet/port", "httpGet", 1)]
)
def test_undo_of_a_probe_that_someone_has_edited(web, apply, path, handler, warned):
    apply({"containers": {"app": {"liveness_probe": {"http_get": {"port": 80}}}}})
    web.edit("replace", f"containers/0/livenessProbe/{path}", 9)
    warnings = apply(state="absent").warnings
    assert web.spec["containers"][0]["livenessProbe"].keys() & {"tcpSocket", "httpGet"} == {handler}
    assert (
        sum("someone has edited spec.containers[app].livenessProbe.httpGet" in warning for warning in warnings)
        == warned
    )


def test_an_undo_that_a_later_edit_depends_on_says_so(web, apply):
    apply({"volumes": [{"name": "ours", "empty_dir": {}}]})
    web.edit("add", "containers/0/volumeMounts", [{"name": "ours", "mountPath": "/x"}])
    with pytest.raises(PodspecError, match=r"volumeMounts.*take that edit back first"):
        apply(state="absent")


def test_an_owner_keeps_its_place_while_it_changes_nothing(web, apply):
    apply({"labels": {"x": 1}}, owner="first")
    apply({"node_selector": "b=1"}, owner="second")
    apply({"node_selector": {"b": None}}, owner="first")
    assert apply({"node_selector": {"b": None}}, owner="first").writes == []
    apply(state="absent", owner="second")
    assert (web.template, web.record) == (web.original, None)


def test_a_controllers_copy_of_the_record_is_no_record(kube, namespace, web, apply):
    apply({"node_selector": "a=b"})
    eventually(lambda: RECORD in str(kube.items("apps/v1", "ReplicaSet", namespace)), "the controller's copy")
    kube.create(workload("ReplicaSet", "alone", namespace, replicas=0))
    components = [{"name": "web", "settings": {"node_selector": "a=b"}}, {"kind": "ReplicaSet", "name": "alone"}]
    assert apply(components=components, prune=True).actions == {"web": "unchanged", "alone": "unchanged"}
