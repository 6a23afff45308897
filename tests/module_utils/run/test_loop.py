"""Writes tell the truth, and finish, whatever comes between them and the API server."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ansible_collections.podspec.core.plugins.module_utils._cluster import retries
from ansible_collections.podspec.core.plugins.module_utils._cluster.concurrency import REQUESTS_AT_ONCE
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.fixtures.admission import Policy
from tests.support.host import Host
from tests.support.relay import Fault
from tools.objects import workload

RECORD = "podspec.core/undo"
POOL = {"node_selector": "pool=a"}
LOST_ANSWERS = [Fault(502, True, b"Bad Gateway"), Fault(504, True), Fault(is_forwarded=True)]


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(retries, "_FIRST_PAUSE", 0.001)


@pytest.fixture
def web(kube, namespace):
    """No controller writes to a suspended CronJob, so only the test moves its lock."""
    app = {"name": "app", "image": "app:1", "args": ["a && b", "é"]}
    return kube.create(workload("CronJob", "web", namespace, containers=[app], nodeSelector={"own": "x"}))


def pod(kube, stored):
    return kube.get(stored)["spec"]["jobTemplate"]["spec"]["template"]["spec"]


def once(relay, fault, when=lambda request: request.is_write):
    faults = [fault]
    relay.before = lambda request: faults.pop() if faults and when(request) else None


@pytest.mark.matrix
@pytest.mark.parametrize("fault", LOST_ANSWERS)
def test_a_write_that_was_stored_is_reported_so_without_its_answer(kube, web, relay, relayed, apply, fault):
    new = workload("CronJob", "new", web["metadata"]["namespace"])
    for options, action in (({}, "changed"), ({"state": "absent"}, "restored")):
        once(relay, fault)
        done = apply(POOL, host=relayed, retries=0, **options)
        assert (done.actions, done.result["changed"], len(done.diffs)) == ({"web": action}, True, 1)
    assert kube.get(web)["spec"] == web["spec"]
    once(relay, fault)
    assert apply(host=relayed, retries=0, components=[{"definition": new}]).actions == {"new": "created"}


def test_a_deletion_that_was_done_is_a_success(kube, namespace, relay, relayed):
    policy, faults = Policy(relayed, kube, namespace), LOST_ANSWERS[1:]
    policy.apply(POOL)
    relay.before = lambda request: faults.pop() if request.is_write and faults else None
    assert [row["action"] for row in policy.apply(None, state="absent", retries=0).rows] == ["deleted"] * 2
    assert policy.stored == []


def test_a_write_that_cannot_be_read_back_is_unconfirmed(web, relay, relayed, apply):
    relay.before = lambda request: Fault(502, request.is_write) if relay.writes else None
    done = apply(POOL, host=relayed, fails=True)
    assert (done.actions, done.result["changed"]) == ({"web": "unconfirmed"}, True)
    assert "These may have been written: CronJob" in done.result["msg"]
    assert "Nothing was written" not in done.result["msg"]


def test_a_write_that_never_arrives_fails_after_its_retries(kube, web, relay, relayed, apply):
    relay.before = lambda request: Fault(503, text=b"upstream down") if request.is_write else None
    done = apply(POOL, host=relayed, retries=2, fails=True)
    assert (done.actions, done.result["changed"], len(relay.writes)) == ({"web": "failed"}, False, 3)
    assert "HTTP status 503 (tried 3 times); it is unchanged" in done.result["msg"]


def test_a_lost_write_that_lands_late_is_still_ours(kube, web, relay, relayed, apply, host):
    def before(request):
        if request.is_write and len(relay.writes) == 2:
            apply(POOL)
        return 504 if request.is_write and len(relay.writes) == 1 else None

    relay.before = before
    assert apply(POOL, host=relayed).actions == {"web": "changed"}


@pytest.mark.parametrize("fault", [500, Fault(503, text=b"no healthy upstream"), Fault(), Fault(200, text=b"<html>")])
@pytest.mark.parametrize("where", ["/cronjobs?limit", "dryRun", "/apis/batch/v1", "/nodes"])
def test_one_bad_answer_to_a_read_or_a_dry_run_ends_nothing(web, relay, relayed, apply, fault, where):
    once(relay, fault, lambda request: where in request.path)
    assert apply({"node_selector": {"own": None}}, host=relayed, preflight="fail").actions == {"web": "changed"}


def test_a_sick_server_is_not_blamed_on_the_settings_nor_asked_for_every_object(kube, namespace, relay, relayed, apply):
    for number in range(REQUESTS_AT_ONCE + 4):
        kube.create(workload("CronJob", f"app-{number}", namespace))
    relay.before = lambda request: 503 if "dryRun" in request.path else None
    done = apply(host=relayed, components=[{"label_selector": "app", "settings": POOL}], fails=True)
    assert "could not check the change: injected 503 (tried 8 times)" in done.result["msg"]
    assert len({request.name for request in relay.requests if "dryRun" in request.path}) <= REQUESTS_AT_ONCE


def test_retry_after_is_honoured(web, relay, relayed, apply, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    once(relay, Fault(429, headers={"Retry-After": "8"}), lambda request: "dryRun" in request.path)
    apply(POOL, host=relayed)
    once(relay, Fault(429, text=b'{"message": "busy", "details": {"retryAfterSeconds": 5}}'))
    apply({"node_selector": "pool=b"}, host=relayed)
    assert [int(pause) for pause in pauses if pause >= 1] == [8, 5]


def test_a_silent_read_is_tried_again_within_the_limit(web, relay, apply):
    impatient = Host(relay.kubeconfig, request_timeout=1.5)
    once(relay, Fault(silence=600), lambda request: "/cronjobs" in request.path)
    assert apply(host=impatient).actions == {"web": "unchanged"}
    relay.before = lambda request: Fault(silence=600)
    with pytest.raises(PodspecError, match=r"no answer from the API server .*tried [23] times"):
        apply(host=impatient)


def status_writer(kube, relay, stored, also=None):
    """Wins every race: it writes the status just before each of our writes."""
    ticks = itertools.count()

    def before(request):
        if request.is_write:
            kube.patch(stored, {"status": {"lastScheduleTime": f"2020-01-01T00:00:{next(ticks):02}Z"}}, "status")
            if also and "json-patch" in request.content_type:
                kube.patch(stored, also.pop())

    relay.before = before


@pytest.mark.matrix
def test_a_change_to_the_status_is_no_conflict(kube, web, relay, relayed, apply):
    status_writer(kube, relay, web)
    settings = {**POOL, "env": {"A": "<é>"}}
    assert apply(settings, host=relayed, retries=0).actions == {"web": "changed"}
    assert [request.content_type.split("/")[1][:5] for request in relay.writes] == ["merge", "merge", "json-"]
    assert apply(host=relayed, state="absent", retries=0).actions == {"web": "restored"}
    assert (kube.get(web)["spec"], kube.get(web)["metadata"].get("annotations")) == (web["spec"], None)


@pytest.mark.parametrize("field", ["tolerations", "containers"])
def test_the_lock_that_ignores_the_status_still_sees_an_edit(kube, web, relay, relayed, apply, field):
    theirs = {"tolerations": [{"key": "theirs", "operator": "Exists"}]}
    theirs["containers"] = [{**pod(kube, web)["containers"][0], "args": ["a && c", "é"]}]
    status_writer(
        kube, relay, web, [{"spec": {"jobTemplate": {"spec": {"template": {"spec": {field: theirs[field]}}}}}}]
    )
    apply({"tolerations": "ours:NoSchedule", "env": {"A": "1"}}, host=relayed)
    stored = pod(kube, web)
    assert theirs[field][0].items() <= stored[field][0].items()
    assert (stored["tolerations"][-1]["key"], stored["containers"][0]["env"][0]["name"]) == ("ours", "A")


def test_an_annotation_that_comes_during_an_undo_stays(kube, web, relay, relayed, apply):
    apply({"labels": {"a": "b"}})
    note = {"metadata": {"annotations": {"theirs": "1"}}}
    relay.before = lambda request: kube.patch(web, note) and None if request.is_write else None
    apply(host=relayed, state="absent", retries=0)
    assert kube.get(web)["metadata"]["annotations"] == {"theirs": "1"}


def test_seven_owners_at_once_all_finish(kube, web, relay, apply):
    owners = [f"host-{number}" for number in range(7)]
    together = threading.Barrier(len(owners))
    relay.before = lambda request: together.wait(60) and None if request.is_write and len(relay.writes) <= 7 else None
    hosts = {owner: Host(relay.kubeconfig) for owner in owners}
    with ThreadPoolExecutor(len(owners)) as pool:
        runs = pool.map(
            lambda owner: apply({"node_selector": {owner: "x"}}, hosts[owner], owner=owner, retries=0), owners
        )
        assert [done.actions for done in runs] == [{"web": "changed"}] * 7
    assert pod(kube, web)["nodeSelector"].keys() == {"own", *owners}


@pytest.mark.matrix
@pytest.mark.parametrize("method", ["GET", "POST"])
def test_an_object_that_someone_creates_first_is_merged_into(kube, namespace, relay, relayed, apply, method):
    ours = workload("CronJob", "web", namespace)
    theirs = workload(
        "CronJob", "web", namespace, containers=[{"name": name, "image": "i"} for name in ("app", "side")]
    )
    raced = []

    def before(request):
        if any("dryRun" in each.path for each in relay.requests[:-1]) and request.method == method and not raced:
            raced.append(apply(owner="them", components=[{"definition": theirs, "settings": {"node_selector": "b=2"}}]))

    relay.before = before
    assert apply(host=relayed, components=[{"definition": ours, "settings": POOL}]).actions == {"web": "changed"}
    stored = pod(kube, ours)
    assert ([each["name"] for each in stored["containers"]], stored["nodeSelector"]) == (
        ["app", "side"],
        {"b": "2", "pool": "a"},
    )
    assert '"them"' in kube.get(ours)["metadata"]["annotations"][RECORD]


@pytest.mark.matrix
def test_a_kind_that_ends_in_list_is_an_object(kube, namespace, apply, custom_kind):
    access = {**custom_kind("AccessList"), "metadata": {"name": "a", "namespace": namespace}, "spec": {"who": "me"}}
    notes = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b", "namespace": namespace}}
    assert apply(components=[{"definition": [access, notes]}]).actions == {"a": "created", "b": "created"}
    access["spec"]["who"] = "you"
    assert apply(components=[{"definition": [access, notes]}]).actions == {"a": "changed", "b": "unchanged"}
    assert (kube.get(access)["spec"], kube.get(notes)["kind"]) == ({"who": "you"}, "ConfigMap")
