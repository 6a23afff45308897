"""settings_info, on a real control plane."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._admission_policy.placement import PolicyPlacement
from ansible_collections.podspec.core.plugins.module_utils._admission_policy.policy import POLICY, compile_policy
from ansible_collections.podspec.core.plugins.module_utils._commands.apply.command import apply
from ansible_collections.podspec.core.plugins.module_utils._commands.apply.request import OPTIONS
from tests.support.asking import asked, audited
from tests.support.crds import resource
from tests.support.live import Live
from tests.support.placement import sized
from tools.kube import eventually
from tools.objects import workload


def test_each_owners_fields_and_whether_they_hold(cluster, kube, host, namespace):
    web = Live(kube, workload("Deployment", "web", namespace, containers=sized("1"), nodeSelector={"pool": "first"}))
    defaults = {name: option.get("default") for name, option in OPTIONS.items()}
    for owner, settings in {
        "platform": {"node_selector": {"pool": "shared", "zone": "a"}, "env": {"TOKEN": "hunter2"}},
        "team": {"node_selector": {"zone": "b"}, "priority_class_name": "high"},
    }.items():
        given = {"namespace": namespace, "owner": owner, "components": [{"name": "web", "settings": settings}]}
        host.run(apply, {**defaults, **given, "preflight": "skip"}, "")
    web.edit("replace", "priorityClassName", "low")
    eventually(web.is_observed, "the copies of the record")

    result = audited(cluster.kubeconfig, namespace=namespace)
    keys = ("before", "after", "in_force")
    assert {(row["kind"], row["owner"], row["field"]): tuple(map(row.get, keys)) for row in result["settings"]} == {
        ("Deployment", "platform", "spec.containers[app].env[TOKEN]"): (
            None,
            {"name": "TOKEN", "value": "(hidden)"},
            True,
        ),
        ("Deployment", "platform", "spec.nodeSelector.pool"): ("first", "shared", True),
        ("Deployment", "platform", "spec.nodeSelector.zone"): (None, "a", False),
        ("Deployment", "team", "spec.nodeSelector.zone"): ("a", "b", True),
        ("Deployment", "team", "spec.priorityClassName"): (None, "high", False),
    }
    assert "hunter2" not in str(result)
    assert all(row["time"] for row in result["settings"])
    assert len(audited(cluster.kubeconfig, namespace=namespace, owner="team")["settings"]) == 2


@pytest.mark.usefixtures("operator_kinds")
def test_custom_resources_and_policies(cluster, kube, host, namespace):
    eda = kube.create(resource("EDA", namespace))
    given = {"namespace": namespace, "components": [{"kind": "EDA", "all": True}]}
    typo = asked(cluster.kubeconfig, **given, defaults={"node_selector": "pool=shard"})["workloads"]
    assert {(row["kind"], row["verdict"]) for row in typo} == {("EDA", "unschedulable")}
    defaults = {name: option.get("default") for name, option in OPTIONS.items()}
    host.run(apply, {**defaults, **given, "defaults": {"node_selector": "pool=shared"}}, "")
    assert {row["verdict"] for row in asked(cluster.kubeconfig, definition=kube.get(eda))["workloads"]} == {"fits"}

    version = next(each.api_version for each in host.api.all_kinds() if each.kind == POLICY)
    placement = PolicyPlacement([namespace], {}, {"pool": "shared"}, [])
    policy, binding = map(kube.create, compile_policy(namespace, placement, version))
    result = audited(cluster.kubeconfig, namespace=namespace)
    kube.delete(binding)
    unbound = audited(cluster.kubeconfig, namespace=namespace)["policies"]
    kube.delete(policy)
    assert {(row["kind"], row["after"], row["in_force"]) for row in result["settings"]} == {("EDA", "shared", True)}
    assert "spec.ui.node_selector.pool" in [row["field"] for row in result["settings"]]
    assert result["policies"] == [{"name": namespace, **placement._asdict(), "in_force": True}]
    assert [each["in_force"] for each in unbound] == [False]


def test_a_command_line_shows_neither_in_the_diff_nor_in_the_audit(apply, cluster, kube, namespace):
    kube.create(workload("Deployment", "web", namespace, containers=sized("1", args=["--password=old-secret"])))
    done = apply({"containers": {"app": {"args": ["--password=new-secret"], "command": ["login", "other-secret"]}}})
    result = audited(cluster.kubeconfig, namespace=namespace)
    assert {row["field"]: row["after"] for row in result["settings"]} == {
        "spec.containers[app].args": ["(hidden)"],
        "spec.containers[app].command": ["(hidden)", "(hidden)"],
    }
    assert 'spec.containers[app].args: ["(hidden)"] (changed)' in done.diffs[0]["after"]
    assert "-secret" not in str([done.result, done.warnings, result])


def test_a_name_narrows_the_audit_and_long_values_show_where_they_differ(cluster, kube, host, namespace):
    old, new = (f"https://wiki.example.com/{'runbooks/' * 9}{page}" for page in ("before", "after"))
    for name in ("web", "api"):
        manifest = workload("Deployment", name, namespace, replicas=0)
        manifest["spec"]["template"]["metadata"]["annotations"] = {"runbook": old}
        kube.create(manifest)
    defaults = {name: option.get("default") for name, option in OPTIONS.items()}
    given = {"namespace": namespace, "components": [{"all": True, "settings": {"annotations": {"runbook": new}}}]}
    host.run(apply, {**defaults, **given, "preflight": "skip"}, "")
    [_heading, line] = audited(cluster.kubeconfig, namespace=namespace, name="web")["table"]
    assert ("/web" in line, "runbooks/before" in line, "runbooks/after" in line) == (True, True, True)
    assert "did you mean web?" in audited(cluster.kubeconfig, namespace=namespace, name="wep")["warnings"][-1]
