"""The questions, asked of a real control plane."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._objects.kinds import KINDS
from ansible_collections.podspec.core.plugins.module_utils._objects.unknown_fields import (
    SPEC_FIELDS,
    unknown_fields,
)
from tests.support.asking import asked, audited, by_name, codes
from tests.support.live import Live
from tests.support.placement import findings, thing
from tests.support.rights import limited_host
from tools.kube import eventually
from tools.objects import SHARED_NODES, workload

TYPO = {"nodeSelector": {"pool": "shard"}}


def unschedulable(kube, namespace):
    pods = kube.items("v1", "Pod", namespace)
    return [
        pod
        for pod in pods
        if any(each.get("reason") == "Unschedulable" for each in pod["status"].get("conditions", ()))
    ]


def test_pending_pods_and_a_stuck_revision(cluster, kube, namespace):
    kube.create(workload("Deployment", "web", namespace, replicas=2, **TYPO))
    kube.create(workload("Deployment", "starting", namespace))
    db = Live(kube, workload("StatefulSet", "db", namespace, **TYPO))
    eventually(lambda: len(unschedulable(kube, namespace)) == 3, "the scheduler")
    db.edit("replace", "nodeSelector/pool", "shared")
    eventually(db.is_observed, "the controller")
    eventually(lambda: any(pod["spec"].get("nodeName") for pod in kube.items("v1", "Pod", namespace)), "a node")

    result = asked(cluster.kubeconfig, pending=True, namespace=namespace)
    assert codes(result) == {
        "db": ["unschedulable", "stuck_revision"],
        "starting": ["pending"],
        "web": ["unschedulable"],
    }
    web = by_name(result)["web"]
    assert (web["kind"], web["replicas"], len(web["pods"])) == ("Deployment", 2, 2)
    assert "did you mean shared" in web["message"]
    assert list(codes(asked(cluster.kubeconfig, pending=True, namespace=namespace, name="db-0"))) == ["db"]

    limited = limited_host(cluster, namespace, {namespace: ["*"]}, verbs=["get", "list"])
    result = eventually(lambda: _if_allowed(limited.kubeconfig), "the rights")
    assert "The scheduler says: 0/4 nodes are available" in findings(by_name(result)["web"])["pending"]
    assert "stuck_revision" in codes(result)["db"]
    assert any(f"Only namespace {namespace} was searched" in each for each in result["warnings"])
    assert audited(limited.kubeconfig)["table"] == ["No settings were found."]
    with pytest.raises(PodspecError, match="there is no namespace"):
        asked(cluster.kubeconfig, pending=True, namespace="nope")


def _if_allowed(kubeconfig):
    try:
        return asked(kubeconfig, pending=True)
    except PodspecError:
        return None


def test_pods_that_were_never_created(cluster, kube, namespace):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    kube.patch(thing("Namespace", namespace), {"metadata": {"labels": labels}})
    for kind in ("Deployment", "StatefulSet", "Job", "DaemonSet"):
        kube.create(workload(kind, kind.lower(), namespace))

    def found():
        result = asked(cluster.kubeconfig, pending=True, namespace=namespace)
        return result["workloads"] if len(result["workloads"]) == 4 else None

    for row in eventually(found, "the controllers", 30):
        assert "violates PodSecurity" in findings(row)["not_created"]


def test_components_are_judged_with_their_settings_and_nothing_is_written(cluster, kube, namespace):
    web = Live(kube, workload("Deployment", "web", namespace))
    options = {"namespace": namespace, "components": [{"all": True}]}
    assert by_name(asked(cluster.kubeconfig, **options))["web"]["nodes"] == SHARED_NODES
    assert codes(asked(cluster.kubeconfig, **options, defaults={"node_selector": "pool=shard"})) == {
        "web": ["unschedulable"]
    }
    assert (web.template, web.record) == (web.original, None)


def test_a_drain_goes_by_the_template(cluster, kube, namespace):
    kube.create(workload("Deployment", "named", namespace, nodeName="shared-1"))
    eventually(lambda: kube.items("v1", "Pod", namespace), "the pod")
    rows = asked(cluster.kubeconfig, without_nodes="shared-1")["workloads"]
    [row] = [each for each in rows if each["namespace"] == namespace]
    assert (row["kind"], row["name"], row["verdict"], row["pinned"]) == ("Deployment", "named", "unschedulable", True)


@pytest.mark.parametrize("kind", [kind for kind in SPEC_FIELDS if KINDS[kind].api_version in ("apps/v1", "batch/v1")])
def test_the_known_fields_are_the_servers(api, kube, namespace, kind):
    served = api.schema(KINDS[kind].api_version, kind).fields["spec"].fields
    assert set(SPEC_FIELDS[kind].split()) == served.keys() - {"template", "jobTemplate"}
    assert unknown_fields(kube.create(workload(kind, "web", namespace), dry_run=True)) == []
