import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.rights import limited_host
from tools.objects import workload


@pytest.fixture
def stored(kube, namespace):
    return [
        kube.create(workload("Deployment", "web", namespace, {"tier": "front"}, replicas=0)),
        kube.create(workload("StatefulSet", "db", namespace, {"tier": "back"}, replicas=0)),
        kube.create(workload("CronJob", "backup", namespace, {"tier": "back"})),
    ]


def test_components_stack_in_order_and_a_workload_is_written_once(kube, stored, apply):
    components = [
        {"label_selector": "tier in (front, back)", "settings": {"node_selector": "a=1,b=1"}},
        {"label_selector": {"tier": "back"}, "kind": "statefulset", "settings": "node_selector: b=2\nreplicas: 3"},
    ]
    planned = apply(defaults={"node_selector": "a=0,c=0"}, components=components, ignore=["replicas"])
    assert len(planned.writes) == 3
    assert kube.get(stored[1])["spec"]["template"]["spec"]["nodeSelector"] == {"a": "1", "b": "2", "c": "0"}


def test_defaults_alone_select_nothing(stored, apply):
    assert apply(defaults={"node_selector": "a=b"}, components="").rows == []


@pytest.mark.parametrize(
    ("component", "words"),
    [
        ({"name": "wep"}, r"workloads_components\[1\]: no Deployment or .* is named 'wep'; did you mean web\?"),
        ({"name": "web", "kind": "DaemonSet"}, "no DaemonSet in namespace"),
        ({"label_selector": "tier=none"}, "there are web, db, backup"),
        ({"label_selector": "tier in front"}, "not a label selector"),
        ({"name": "web", "label_selector": "a=b"}, "exactly one of"),
        ({"label_selector": "", "settings": {}}, "exactly one of"),
        ({"label_selector": [""]}, "would match everything"),
        ({"name": "web", "node_selector": "a=b"}, "pod fields go in settings"),
        ({"name": "web", "kind": "Deploymnt"}, "did you mean Deployment"),
        ({"name": "web", "settings": {"labels": {"app": "x"}}}, "Deployment .*/web: .*selector uses this label"),
        (
            {"name": "web", "settings": {"volume_mounts": [{"name": "no", "mount_path": "/x"}]}},
            "would refuse.*Not found",
        ),
        ({"definition": {"kind": "Deployment"}}, "has no apiVersion"),
    ],
)
def test_a_bad_component_fails_the_plan(stored, apply, component, words):
    with pytest.raises(PodspecError, match=words):
        apply(components=[{"name": "db", "settings": {"node_selector": "a=b"}}, component])


def test_rights_to_deployments_in_one_namespace_are_enough(cluster, kube, namespace, stored, apply):
    limited = limited_host(cluster, namespace, {namespace: ["deployments"]})
    component = {"label_selector": "tier", "settings": {"node_selector": "pool=shared"}}

    planned = apply(host=limited, preflight="fail", components=[component])
    assert planned.actions == {"web": "changed"}
    assert [warning.split()[1] for warning in planned.warnings[:3]] == ["StatefulSets:", "DaemonSets:", "CronJobs:"]
    assert {finding["code"] for finding in planned.rows[0]["findings"]} == {"unknown", "not_judged"}
    with pytest.raises(PodspecError, match="forbidden to list StatefulSets"):
        apply(host=limited, components=[{**component, "kind": "StatefulSet"}])


def test_a_controller_draws_a_warning(kube, namespace, stored, apply):
    owner = {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": stored[1]["metadata"]["uid"]}
    kube.patch(stored[0], {"metadata": {"ownerReferences": [owner]}})
    assert "The controller of StatefulSet db owns Deployment" in apply({"node_selector": "a=b"}).warnings[0]


def test_preflight_refuses_a_typo_and_not_a_harmless_undo(kube, namespace, apply):
    kube.create(workload("DaemonSet", "web", namespace, nodeSelector={"pool": "nowhere"}))
    with pytest.raises(PodspecError, match="did you mean shared"):
        apply({"node_selector": "pool=sharde"}, preflight="fail")
    assert apply({"node_selector": "pool=shared"}, preflight="fail").rows[0]["nodes"] == [
        "shared-1",
        "shared-2",
    ]
    assert apply(state="absent", preflight="fail").actions == {"web": "restored"}
    assert "sharde" in apply({"node_selector": "pool=sharde"}, preflight="warn").warnings[0]
