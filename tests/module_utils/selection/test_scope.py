"""Kinds, namespaces, nodes and owners: what one component reaches."""

from urllib.parse import urlencode

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._cluster import discovery
from ansible_collections.podspec.core.plugins.module_utils._cluster.reader import ClusterReader
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._schema.labels import parse_selector
from ansible_collections.podspec.core.plugins.module_utils._schema.selectors import selector_matches
from tests.fixtures.workloads import serve_kind
from tests.support import crds
from tests.support.host import Host
from tests.support.live import RECORD
from tests.support.relay import relay_to
from tests.support.rights import limited_host
from tools import objects
from tools.control_plane import control_plane
from tools.kube import eventually
from tools.kubelet import Kubelet
from tools.objects import POOL_KEY, POOL_VALUE, workload

TAG = {"labels": {"tagged": "yes"}}
ON_POOL = {"node_selector": {"pool": "dedicated"}, "tolerations": f"{POOL_KEY}={POOL_VALUE}:NoSchedule"}


def names(done):
    return sorted(f"{row['namespace']}/{row['name']}" for row in done.rows)


@pytest.fixture(scope="module")
def own_cluster(programs):
    """`*` must not meet other tests' objects."""
    with control_plane() as plane:
        for name, team in (("shop", "a"), ("blog", "a"), ("lab", "b"), ("openshift-dns", "a"), ("kube-system", None)):
            if team:
                plane.kube.create({**objects.namespace(name), "metadata": {"name": name, "labels": {"team": team}}})
            plane.kube.create(workload("Deployment", "web", name, {"tier": "1"}))
        plane.kube.create(workload("StatefulSet", "db", "shop", {"tier": "2"}))
        plane.kube.create(workload("DaemonSet", "agent", "shop"))
        yield plane


@pytest.fixture
def select(own_cluster, apply):

    checking = Host(own_cluster.kubeconfig, check_mode=True)
    return lambda *components, host=checking, **options: apply(
        host=host, defaults=TAG, components=list(components), **options
    )


@pytest.mark.parametrize(
    ("namespace", "component", "expected"),
    [
        ("*", {"all": True}, "blog/web lab/web shop/db shop/web"),
        (["*", "kube-system"], {"name": "web"}, "blog/web kube-system/web lab/web shop/web"),
        ("shop,blog", {"all": "yes", "kind": ["sts", "DaemonSet.apps"]}, "shop/agent shop/db"),
        ("lab", {"name": "web", "namespace_selector": "team=a"}, "blog/web shop/web"),
        ("", {"all": True, "namespace": ["lab", "blog"], "namespace_selector": {"team": "a"}}, "blog/web"),
        ("*", {"label_selector": "tier>1"}, "shop/db"),
        ("*", {"all": True, "exclude": [{"namespace": "lab"}, {"kind": "statefulsets"}]}, "blog/web shop/web"),
        ("*", {"all": True, "exclude": [{"name": "web", "namespace_selector": "team=a"}]}, "lab/web shop/db"),
        ("nowhere", {"name": "web", "optional": True}, ""),
        ("shop", {"name": "web", "kind": "Kafka", "optional": True}, ""),
    ],
)
def test_what_is_selected(select, namespace, component, expected):
    done = select(component, namespace=namespace)
    assert (names(done), done.warnings) == (expected.split(), [])


@pytest.mark.parametrize(
    ("namespace", "component", "words"),
    [
        ("shpo", {"name": "web"}, r"there is no namespace 'shpo'; did you mean shop\?"),
        (["shop", "blgo"], {"all": True}, r"there is no namespace 'blgo'; did you mean blog\?"),
        ("shpo", {"definition": workload("CronJob", "a", None)}, "there is no namespace 'shpo'"),
        ("*", {"definition": workload("CronJob", "a", None)}, "it names no namespace, and several are searched"),
        ("team-*", {"all": True}, "is a pattern"),
        ("shop", {"all": False}, "exactly one of"),
        ("shop", {"on_nodes": "pool=old"}, "add all: true"),
        ("shop", {"all": True, "on_nodes": " "}, "on_nodes: it is empty"),
        ("shop", {"all": True, "namespace_selector": None}, "namespace_selector: it is empty"),
        ("shop", {"all": True, "kind": "ConfigMap"}, "not a kind that holds pods"),
        ("shop", {"all": True, "exclude": [{}]}, "would leave out everything"),
        ("shop", {"all": True, "exclude": [{"kind": "Stateful"}]}, "did you mean StatefulSet"),
        ("shop", {"all": True, "owned": "folow"}, "did you mean follow"),
        ("shop", {"label_selector": "tier>high"}, "give a whole number"),
        ("shop", {"name": "web", "parts": {"a": TAG}}, "parts are for custom resources"),
        ("shop", {"all": True, "strategy": "Recreate"}, "StatefulSet shop/db: strategy: a StatefulSet has no Recreate"),
    ],
)
def test_mistakes(select, namespace, component, words):
    with pytest.raises(PodspecError, match=words):
        select(component, namespace=namespace)


def test_a_definition_that_is_excluded_gets_no_defaults(select):
    definition = [workload("CronJob", name, "lab") for name in ("new", "protected")]
    done = select({"definition": definition, "exclude": {"name": "protected"}})
    assert {row["name"]: "labels" in row["fields"] for row in done.rows} == {"new": True, "protected": False}


def test_a_star_takes_one_list_for_each_kind(own_cluster, select):

    with relay_to(own_cluster) as relay:
        select({"all": True}, {"name": "web"}, namespace="*", host=Host(relay.kubeconfig, check_mode=True))
    lists = [each.path.partition("?")[0] for each in relay.requests if "limit=" in each.path]
    assert len(lists) == len(set(lists))
    assert not [each for each in lists if "/namespaces/" in each]


def test_a_star_names_what_it_may_not_list(own_cluster, select):
    rights = {
        "shop": ["deployments", "statefulsets", "cronjobs", "pods"],
        "blog": ["deployments"],
        None: ["namespaces"],
    }
    done = select({"all": True}, namespace="*", host=limited_host(own_cluster, "shop", rights, check_mode=True))
    assert names(done) == ["blog/web", "shop/db", "shop/web"]
    assert "Skipping StatefulSets: it is forbidden to list them in namespace blog, default, lab" in done.warnings


def test_one_task_undoes_everything(own_cluster, select):

    kube, host = own_cluster.kube, Host(own_cluster.kubeconfig)
    template = {"spec": {"containers": [{"name": "a", "image": "a"}]}}
    app = kube.create(
        {**serve_kind(kube, "App"), "metadata": {"name": "a", "namespace": "lab"}, "spec": {"template": template}}
    )
    notes = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "notes", "namespace": "blog"}}
    select({"all": True}, {"kind": "apps", "name": "a"}, namespace="*", host=host, owner="one")
    select({"name": "agent"}, {"definition": notes}, namespace="shop", host=host, owner="two")
    assert names(select({"all": True}, namespace="*", host=host, owner="one", prune=True)).count("lab/a") == 1
    assert kube.get(app)["spec"] == app["spec"]
    select({"kind": "App.test.example.com", "name": "a"}, namespace="lab", host=host, owner="three")
    done = select(namespace="*", host=host, owner="*", state="absent", prune=True)
    assert " ".join(names(done)) == "blog/notes blog/web lab/a lab/web shop/agent shop/db shop/web"
    assert (set(done.actions.values()), done.warnings) == ({"restored"}, [])
    assert RECORD not in str([kube.get(app), kube.get(notes), kube.items("apps/v1", "Deployment")])


@pytest.mark.parametrize("is_aggregated", [True, False])
def test_a_kind_in_two_groups_lists_them(kube, namespace, apply, custom_kind, monkeypatch, is_aggregated):
    if not is_aggregated:
        monkeypatch.setattr(discovery, "_AGGREGATED", "application/json")
    template = {"spec": {"containers": [{"name": "a", "image": "a"}]}}
    for group in ("one", "two"):
        kube.create(
            {
                **custom_kind("Broker", group),
                "metadata": {"name": "a", "namespace": namespace},
                "spec": {"template": template},
            }
        )
    with pytest.raises(PodspecError, match=r"Broker\.one\.example\.com, Broker\.two\.example\.com"):
        apply(components=[{"kind": "broker", "name": "a"}])
    [row] = apply(components=[{"kind": "brokers.v1.two.example.com", "name": "a", "settings": TAG}]).rows
    assert (row["api_version"], row["action"]) == ("two.example.com/v1", "changed")


def test_a_label_selector_means_what_it_means_to_the_api_server(kube, namespace):
    for number, labels in enumerate([{}, {"a": ""}, {"a": "1"}, {"a": "02", "b": "x"}, {"a": "x"}, {"a": "10"}]):
        kube.create(
            {
                "apiVersion": "v1",
                "kind": "ConfigMap",
                "metadata": {"name": f"m{number}", "namespace": namespace, "labels": labels},
            }
        )
    stored, path = kube.items("v1", "ConfigMap", namespace), kube.path("v1", "ConfigMap", namespace)
    for text in [
        "a>1",
        "a < 10",
        "a>0,a<3",
        "a=",
        "a!=",
        "a==1",
        "a in ()",
        "a in (1,,x)",
        "a notin(1)",
        "!a",
        "a,!b",
        "a!=x,b",
    ]:
        theirs = kube.request("GET", f"{path}?{urlencode({'labelSelector': text})}")["items"]
        ours = [each for each in stored if selector_matches(parse_selector(text), each["metadata"].get("labels") or {})]
        assert [each["metadata"]["name"] for each in ours] == [each["metadata"]["name"] for each in theirs], text


def bound(kube, namespace, count):
    eventually(
        lambda: sum("nodeName" in pod["spec"] for pod in kube.items("v1", "Pod", namespace)) == count, "the pods"
    )


def bare_pod(name, namespace, owner=None):
    spec = {"containers": [{"name": "a", "image": "a"}], "nodeName": "shared-1", "terminationGracePeriodSeconds": 0}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "namespace": namespace, **owned_by(owner)},
        "spec": spec,
    }


def owned_by(owner):
    """Without `controller`, as some operators leave it."""
    return (
        {
            "ownerReferences": [
                {
                    **{key: owner[key] for key in ("apiVersion", "kind")},
                    **{key: owner["metadata"][key] for key in ("name", "uid")},
                }
            ]
        }
        if owner
        else {}
    )


def test_on_nodes_takes_what_runs_there_or_is_pinned_and_keeps_what_it_has_moved(kube, namespace, apply):
    elsewhere = {"nodeSelector": {"pool": "dedicated"}, "tolerations": [{"operator": "Exists"}]}
    kube.create(workload("Deployment", "runs", namespace))
    kube.create(workload("CronJob", "pinned", namespace, nodeSelector={"kubernetes.io/hostname": "shared-2"}))
    kube.create(workload("CronJob", "free", namespace))
    kube.create(workload("Deployment", "elsewhere", namespace, **elsewhere))
    kube.create(workload("DaemonSet", "agent", namespace))
    kube.create(bare_pod("bare", namespace))
    bound(kube, namespace, 5)
    apply(components=[{"name": "elsewhere", "settings": TAG}])
    settings = {**ON_POOL, "node_selector": {"pool": "dedicated", "kubernetes.io/hostname": None}}
    components = [{"all": True, "on_nodes": "pool=shared", "settings": settings}]
    with Kubelet(kube, namespace).running():
        done = apply(components=components, wait=True)
        assert done.actions == {"runs": "changed", "pinned": "changed"}
        assert [pod["reason"].split()[0] for pod in done.result["uncovered_pods"]] == ["DaemonSet", "DaemonSet", "no"]
        assert f"Not moved: pod {namespace}/bare: no controller owns it" in done.result["table"]
        assert apply(components=components).actions == {"runs": "unchanged", "pinned": "unchanged"}
    assert apply(components=components, state="absent").actions == {"runs": "restored", "pinned": "restored"}


def test_on_nodes_knows_a_pool_that_has_no_nodes_and_a_typo(kube, namespace, apply):
    kube.create(workload("CronJob", "pinned", namespace, nodeSelector={"pool": "gone"}))
    assert apply(components=[{"all": True, "on_nodes": {"pool": "gone"}, "settings": TAG}]).actions == {
        "pinned": "changed"
    }
    with pytest.raises(PodspecError, match=r"no node matches on_nodes; did you mean pool=shared\?"):
        apply(components=[{"all": True, "on_nodes": "pool=sharde"}])


@pytest.fixture
def operated(kube, namespace, custom_kind):
    """One resource owns a workload, one owns a pod itself, and one has no place for settings."""
    template = {"template": {"spec": {"containers": [{"name": "app", "image": "a"}]}}}
    found = {
        name: kube.create({**custom_kind("App"), "metadata": {"name": name, "namespace": namespace}, "spec": spec})
        for name, spec in (("shop", template), ("db", template), ("opaque", {"size": 1}))
    }
    for name, owner in (("shop-web", "shop"), ("shop-worker", "shop"), ("opaque-web", "opaque"), ("plain", None)):
        manifest = workload("Deployment", name, namespace, replicas=int(owner == "opaque"))
        kube.create({**manifest, "metadata": {**manifest["metadata"], **owned_by(found.get(owner))}})
    kube.create(bare_pod("db-1", namespace, found["db"]))
    bound(kube, namespace, 2)
    return found


@pytest.mark.parametrize(
    ("component", "expected"),
    [
        ({"all": True}, "db plain shop"),
        ({"all": True, "owned": "skip"}, "plain"),
        ({"all": True, "owned": "patch"}, "opaque-web plain shop-web shop-worker"),
        ({"name": "shop-web", "owned": "patch"}, "shop-web"),
        ({"name": "shop-web", "owned": "follow"}, "shop"),
        ({"all": True, "exclude": [{"name": "shop-worker"}, {"kind": "App.test.example.com", "name": "db"}]}, "plain"),
    ],
)
def test_what_an_operator_owns(operated, apply, component, expected):
    assert sorted(apply(components=[{**component, "settings": ON_POOL}]).actions) == expected.split()


def test_an_earlier_patch_of_an_operators_workload_can_be_undone(operated, apply):
    with pytest.raises(PodspecError, match="owned: follow"):
        apply(components=[{"name": "shop-web", "settings": TAG}])
    apply(components=[{"name": "shop-web", "settings": TAG, "owned": "patch"}])
    assert apply(components=[{"name": "shop-web", "settings": TAG}], state="absent").actions == {"shop-web": "restored"}


@pytest.fixture
def monitor(kube, api, namespace):
    """A function that makes a resource with a Deployment and a DaemonSet, each of which has a block of its own."""
    block = crds.block(**crds.PLACED)
    schema = crds.block(spec=crds.block(server=block, agent=block))
    head = serve_kind(kube, "Monitor", schema={"openAPIV3Schema": schema})

    def create(daemon_set_name):
        metadata = {"name": "demo", "namespace": namespace}
        resource = kube.create({**head, "metadata": metadata, "spec": {"server": {}, "agent": {}}})
        for kind, name in (("Deployment", "demo-server"), ("DaemonSet", daemon_set_name)):
            manifest = workload(kind, name, namespace)
            kube.create({**manifest, "metadata": {**manifest["metadata"], **owned_by(resource)}})
        bound(kube, namespace, 3)
        eventually(lambda: ClusterReader(api).schema(head["apiVersion"], head["kind"]), "the schema")
        return resource

    return create


@pytest.mark.parametrize("daemon_set_name", ["demo-agent", "collector"])
def test_all_leaves_the_daemon_set_among_a_resources_parts_alone(kube, monitor, apply, daemon_set_name):
    resource = monitor(daemon_set_name)
    retire = {"all": True, "on_nodes": "pool=shared"}
    done = apply(components=[retire], defaults=ON_POOL)
    assert (done.rows[0]["parts"], done.rows[0]["parts_left"]) == (["server"], ["agent"])
    assert [pod["reason"].split()[0] for pod in done.result["uncovered_pods"]] == ["DaemonSet", "DaemonSet"]
    assert apply(components=[retire], defaults=ON_POOL).writes == []

    def selectors():
        return {part: block.get("nodeSelector") for part, block in kube.get(resource)["spec"].items()}

    # Another owner's run merges the recorded settings again, and another component has settings of its own.
    by_name = {"kind": "Monitor", "name": "demo", "settings": {"node_selector": "disk=ssd"}}
    expected = {"server": {"pool": "dedicated", "disk": "ssd"}, "agent": {"disk": "ssd"}}
    apply(components=[by_name], owner="other")
    assert selectors() == expected
    apply(components=[by_name], owner="other", state="absent")
    apply(components=[{**retire, "settings": ON_POOL}, by_name], owner="default")
    assert selectors() == expected
    apply(components=[retire], state="absent")
    assert kube.get(resource)["spec"] == resource["spec"]


def test_all_leaves_a_resource_alone_whose_only_fields_reach_a_daemon_set(kube, namespace, operated, apply):
    manifest = workload("DaemonSet", "shop-agent", namespace)
    kube.create({**manifest, "metadata": {**manifest["metadata"], **owned_by(operated["shop"])}})
    done = apply(components=[{"all": True, "settings": ON_POOL}])
    assert sorted(done.actions) == ["db", "plain"]
    assert any("shop and its workloads are left as they are: its fields also reach" in text for text in done.warnings)


def test_a_followed_resource_is_set_once_and_one_that_cannot_be_is_named(kube, operated, apply):
    components = [{"all": True, "on_nodes": "pool=shared", "settings": ON_POOL}]
    done = apply(components=components)
    assert done.actions == {"db": "changed"}
    assert "opaque and its workloads are left as they are: it has no field for a pod's settings" in done.warnings[0]
    assert [pod["name"][:10] for pod in done.result["uncovered_pods"]] == ["opaque-web"]
    kube.patch(bare_pod("db-1", done.rows[0]["namespace"]), {"status": {"phase": "Succeeded"}}, "status")
    moved = bare_pod("db-2", done.rows[0]["namespace"], operated["db"])
    kube.create({**moved, "spec": {**moved["spec"], "nodeName": "dedicated-1"}})
    assert apply(components=components).actions == {"db": "unchanged"}


@pytest.mark.parametrize(
    ("kind", "strategy", "expected"),
    [
        ("Deployment", "recreate", "strategy: {type: Recreate}"),
        (
            "Deployment",
            {"rolling_update": {"max_surge": 0}},
            "strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}}",
        ),
        ("StatefulSet", {"type": "OnDelete"}, "updateStrategy: {type: OnDelete}"),
        (
            "DaemonSet",
            "{rollingUpdate: {maxUnavailable: 50%}}",
            "updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 50%}}",
        ),
    ],
)
def test_a_strategy_is_recorded_and_undone_like_any_setting(kube, namespace, apply, kind, strategy, expected):
    web = kube.create(workload(kind, "web", namespace, replicas=0))
    components = [{"name": "web", "strategy": strategy}]
    assert apply(components=components).rows[0]["fields"] == [*yaml.safe_load(expected)]
    apply(TAG, owner="other")
    assert yaml.safe_load(expected).items() <= kube.get(web)["spec"].items()
    assert apply(components=components).writes == []
    apply(state="absent", owner="*")
    assert kube.get(web)["spec"] == web["spec"]


def test_own_stands_for_each_workloads_selector(kube, namespace, apply):
    stored = [
        kube.create(workload(kind, kind.lower(), namespace, {"x": "y"}, replicas=0))
        for kind in ("Deployment", "CronJob")
    ]
    spread = [{"topology_key": "zone", "max_skew": 1, "when_unsatisfiable": "ScheduleAnyway", "label_selector": "$own"}]
    apart = (
        "podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: $own}]}"
    )
    components = [{"all": True, "settings": {"topology_spread_constraints": spread, "affinity": apart}}]
    apply(components=components)
    deployment, cron_job = (
        yaml.safe_dump(kube.get(each)["spec"], default_flow_style=True, width=9999) for each in stored
    )
    assert deployment.count("labelSelector: {matchLabels: {app: deployment}}") == 2
    assert cron_job.count("labelSelector: {matchLabels: {app: cronjob, x: y}}") == 2
    assert apply(components=components).writes == []
