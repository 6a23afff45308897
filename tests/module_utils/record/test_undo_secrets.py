"""A literal that a run takes off an object does not stay readable on it, and undo still brings it back."""

import json

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.host import Host
from tests.support.kubectl import kubectl
from tests.support.live import Live
from tests.support.rights import limited_host
from tools.kube import eventually
from tools.objects import workload

PASSWORD = "hunter2"
APP = {"name": "app", "image": "app:1", "env": [{"name": "PASSWORD", "value": PASSWORD}, {"name": "A", "value": "1"}]}
FROM_SECRET = {"env": {"PASSWORD": {"secret": {"name": "db", "key": "password"}}}}


@pytest.fixture
def web(kube, namespace):
    sidecar = {"name": "side", "image": "side:1"}
    return Live(kube, workload("Deployment", "web", namespace, replicas=0, containers=[APP, sidecar]))


@pytest.fixture
def secrets(kube, namespace):
    return lambda: kube.items("v1", "Secret", namespace)


def shows_password(web, *others):
    return PASSWORD in json.dumps([web.kube.get(web.manifest), *others])


@pytest.mark.parametrize(
    "settings",
    [
        {"container": "app", **FROM_SECRET},
        {"container": "app", "env": {"PASSWORD": None}},
        {"containers": {"app": None}},
    ],
)
def test_a_removed_literal_moves_to_a_secret_that_the_object_owns(kube, web, apply, secrets, settings):
    done = apply(settings)
    assert not shows_password(web, done.result, done.warnings)
    [secret] = secrets()
    assert secret["metadata"]["ownerReferences"][0]["uid"] == kube.get(web.manifest)["metadata"]["uid"]
    assert apply(settings).writes == []
    apply({"labels": {"a": "b"}}, owner="another")
    assert (shows_password(web), len(secrets())) == (False, 1)
    apply(state="absent", owner="*")
    assert (web.template, web.record, secrets()) == (web.original, None, [])


def test_our_own_literal_is_gone_once_a_reference_replaces_it(kube, namespace, apply):
    web = Live(kube, workload("Deployment", "web", namespace, replicas=0))
    apply({"env": {"PASSWORD": PASSWORD}}, owner="first")
    apply(FROM_SECRET, owner="second")
    assert not shows_password(web)
    apply(state="absent", owner="second")
    assert web.spec["containers"][0]["env"] == [{"name": "PASSWORD", "value": PASSWORD}]
    apply(FROM_SECRET, owner="first")
    assert not shows_password(web)


def test_kept_deletes_the_secret(web, apply, secrets):
    apply({"container": "app", **FROM_SECRET})
    apply(state="kept")
    assert (shows_password(web), web.record, secrets()) == (False, None, [])


def test_check_mode_creates_no_secret(cluster, web, apply, secrets):
    done = apply({"container": "app", **FROM_SECRET}, host=Host(cluster.kubeconfig, check_mode=True))
    assert (done.actions, secrets(), web.record) == ({"web": "changed"}, [], None)


def test_without_the_right_to_secrets_nothing_is_written(cluster, namespace, web, apply):
    host = limited_host(cluster, namespace, {namespace: ["deployments", "statefulsets", "daemonsets", "cronjobs"]})
    with pytest.raises(PodspecError, match="grant create, get and delete on secrets") as error:
        apply({"container": "app", **FROM_SECRET}, host=host)
    assert PASSWORD not in str(error.value)
    assert (web.template, web.record) == (web.original, None)


def test_a_rollback_to_a_record_whose_secret_was_deleted_loses_nothing(cluster, namespace, web, apply, secrets):
    for run in ({"settings": {"container": "app", **FROM_SECRET}}, {"state": "absent"}):
        eventually(web.is_observed, "its controller")
        apply(**run)
    eventually(web.is_observed, "its controller")
    kubectl(cluster, "rollout", "undo", "deployment/web", "-n", namespace)
    assert (shows_password(web), secrets()) == (False, [])
    apply(state="absent")
    assert (web.template, web.record) == (web.original, None)


def test_an_undo_whose_secret_is_gone_stops_and_other_runs_go_on(kube, namespace, apply, secrets):
    web = Live(kube, workload("StatefulSet", "web", namespace, replicas=0, containers=[APP]))
    settings = {"container": "app", **FROM_SECRET}
    apply(settings)
    [secret] = secrets()
    kube.delete({**secret, "apiVersion": "v1", "kind": "Secret"})
    assert apply(settings).writes == []
    assert apply({"labels": {"a": "b"}}, owner="another").actions == {"web": "changed"}
    with pytest.raises(PodspecError, match=f"{secret['metadata']['name']}, which is gone"):
        apply(state="absent")
    assert "valueFrom" in web.spec["containers"][0]["env"][0]


def test_a_released_record_loses_its_literal_at_its_next_write(web, apply, secrets):
    web.edit("remove", "containers/0/env/0")
    path = ["spec", "containers", {"name": "app"}, "env", {"name": "PASSWORD"}]
    record = {"version": 1, "owners": [{"name": "old", "changes": [{"path": path, "before": APP["env"][0]}]}]}
    web.set_record(json.dumps(record))
    apply({"labels": {"a": "b"}}, owner="new")
    assert not shows_password(web)
    apply(state="absent", owner="*")
    assert {"name": "PASSWORD", "value": PASSWORD} in web.spec["containers"][0]["env"]
    assert (web.record, secrets()) == (None, [])


def test_a_password_that_leaves_the_arguments_leaves_the_record_too(kube, namespace, apply):
    container = {"name": "app", "image": "app:1", "args": ["serve", "--password=canary"]}
    web = Live(kube, workload("Deployment", "web", namespace, replicas=0, containers=[container]))
    apply({"containers": {"app": {"args": ["serve", "--password=$(PASSWORD)"]}}})
    assert "canary" not in str(kube.items("apps/v1", "Deployment", namespace))
    apply(state="absent")
    assert web.spec["containers"][0]["args"] == container["args"]
