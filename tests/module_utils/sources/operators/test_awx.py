"""What each pod gets from the patched resource."""

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.awx import SETTING, WORKER_REQUESTS, effective, launched, stored_override
from tests.support.docs import code_blocks
from tests.support.layers import required_affinity
from tests.support.placement import HOST, having, thing
from tools.kube import eventually
from tools.objects import POOL_KEY, POOL_NODES, POOL_VALUE, workload

POOL = {POOL_KEY: POOL_VALUE}
ON_POOL = {"node_selector": POOL, "tolerations": [f"{POOL_KEY}={POOL_VALUE}:NoSchedule"]}
TOLERATION = {"key": POOL_KEY, "operator": "Equal", "value": POOL_VALUE, "effect": "NoSchedule"}


def test_one_declaration_reaches_every_pod(create_awx, kube, namespace):
    awx = create_awx()
    planned = awx.apply(
        ON_POOL, {"preflight": "fail"}, postgres="node_selector: disktype=ssd", jobs="node_selector: disktype=hdd"
    )
    spec = awx.spec
    for component in ("web", "task", "postgres"):
        assert effective(spec, component, "tolerations") == [TOLERATION]
    assert effective(spec, "web", "node_selector") == effective(spec, "task", "node_selector") == POOL
    assert effective(spec, "postgres", "selector") == {**POOL, "disktype": "ssd"}
    assert {name: each["nodes"] for name, each in planned.result["placement"].items()} == {
        "web": POOL_NODES,
        "task": POOL_NODES,
        "postgres": ["dedicated-1"],
        "jobs": ["dedicated-2"],
    }
    assert planned.warnings == []
    job = kube.create(launched(stored_override(spec), namespace))
    assert eventually(lambda: kube.get(job)["spec"].get("nodeName"), "the scheduler") == "dedicated-2"


def test_what_a_pod_gets_today_is_kept(create_awx):
    awx = create_awx(
        node_selector="version: 1.10",
        task_node_selector='{"own": "yes"}',
        affinity=required_affinity({"zone": "a"}),
        task_resource_requirements={"requests": {"cpu": "2"}},
        web_extra_env='- {name: OWNER, value: "{{ name }}"}',
        image_pull_secrets=["first"],
    )
    layer = {"node_selector": "a=b", "affinity": required_affinity({"disk": "ssd"}), "image_pull_secrets": ["second"]}
    awx.apply([layer, {"resources": {"limits": {"memory": "1.5Gi"}}}], web={"env": {"MINE": "{{ 7*7 }}"}})
    spec = awx.spec
    assert effective(spec, "web", "node_selector") == {"version": "1.10", "a": "b"}
    assert effective(spec, "task", "node_selector") == {"own": "yes", "a": "b"}
    assert spec["web_affinity"] == required_affinity({"zone": "a", "disk": "ssd"})
    limits = {"limits": {"memory": "1536Mi"}}
    assert spec["web_resource_requirements"] == {"requests": {"cpu": "100m", "memory": "128Mi"}, **limits}
    assert spec["task_resource_requirements"] == {"requests": {"cpu": "2"}, **limits}
    assert spec["postgres_resource_requirements"] == {"requests": {"cpu": "10m", "memory": "64Mi"}, **limits}
    assert [each["value"] for each in effective(spec, "web", "extra_env")] == ["demo", "{{ 7*7 }}"]
    assert spec["image_pull_secrets"] == ["first", "second"]


def test_only_the_resources_own_jinja_stays_jinja(create_awx):
    theirs = [{"name": "A", "value": "{{ name }}"}, {"name": "B", "value": "{% if name %}yes{% endif %}"}]
    override = {"spec": {"containers": [{"name": "worker", "env": theirs}]}}
    awx = create_awx(web_extra_env=yaml.safe_dump(theirs), web_args=["{{ name }}"], **override_of(override))
    args = {"containers": {"demo-web": {"args": ["{{ name }}", "more"]}}}
    for mine in ({"C": "{{ name }}"}, {"C": "{{ name }}", "D": "{{ name }}!"}):
        awx.apply(web=[{"env": mine}, args], jobs={"env": mine})
        worker = stored_override(awx.spec)["spec"]["containers"][0]
        for env in (effective(awx.spec, "web", "extra_env"), worker["env"]):
            assert [each["value"] for each in env] == ["demo", "yes", *mine.values()]
    awx.undo()
    assert awx.spec == awx.original["spec"]


def test_an_emptied_override_counts_as_none(create_awx):
    awx = create_awx(**override_of(""))
    awx.apply(jobs={"node_selector": POOL})
    assert stored_override(awx.spec) == {"spec": {"nodeSelector": POOL}}
    awx.undo()
    assert stored_override(awx.spec) == {}


def test_a_component_can_shed_what_it_would_inherit(create_awx):
    awx = create_awx(node_selector="a: b", annotations="c: d", affinity=required_affinity({"zone": "a"}))
    nothing = {"$patch": "replace"}
    layer = {"node_selector": {"a": None}, "annotations": nothing, "affinity": nothing, "resources": nothing}
    awx.apply(web=layer)
    spec = awx.spec
    assert [effective(spec, "web", field) for field in ("node_selector", "annotations")] == [{}, None]
    assert (effective(spec, "web", "affinity"), spec["web_resource_requirements"]) == ({"nodeAffinity": {}}, {})
    assert effective(spec, "task", "node_selector") == {"a": "b"}
    assert awx.apply(web=layer).actions == {"demo": "unchanged"}
    awx.undo()
    assert awx.spec == awx.original["spec"]


EXISTING = {"spec": {"serviceAccountName": "default", "containers": [{"name": "worker", "image": "mine"}]}}


@pytest.mark.parametrize(
    "value",
    [
        EXISTING,
        repr(EXISTING),
        '\'{"spec": {"serviceAccountName": "default", "containers": [{"name": "worker", "image": "mine"}]}}\'\n',
        '"""\n    spec:\n      serviceAccountName: default\n'
        '      containers:\n      - name: worker\n        image: mine\n    """',
    ],
)
def test_an_override_that_is_there_is_built_on(create_awx, value):
    others = [{"setting": "BEFORE", "value": 1}, {"setting": "AFTER", "value": "'x'"}]
    awx = create_awx(extra_settings=[others[0], {"setting": SETTING, "value": value}, others[1]])
    assert stored_override(awx.spec) == EXISTING
    assert awx.apply(jobs={"env": {"A": "it's {{ b }}\n"}}).warnings == []
    worker = {"name": "worker", "image": "mine", "env": [{"name": "A", "value": "it's {{ b }}\n"}]}
    assert stored_override(awx.spec) == {"spec": {"serviceAccountName": "default", "containers": [worker]}}
    assert awx.spec["extra_settings"][::2] == others
    awx.undo()
    assert awx.spec == awx.original["spec"]


def test_other_containers_and_shared_fields(create_awx):
    awx = create_awx()
    limit = {"resources": {"limits": {"memory": "1Gi"}}}
    awx.apply(
        {"priority_class": "high"},
        web={"volumes": [{"name": "a", "empty_dir": {}}], "containers": {"redis": limit, "demo-web": {"args": ["x"]}}},
        task={
            "volumes": [{"name": "b", "secret": {"secret_name": "s", "default_mode": "0440"}}],
            "containers": {"redis": limit, "demo-ee": {"env": {"A": 1}}},
            "termination_grace_period_seconds": 0,
        },
    )
    spec = awx.spec
    assert (spec["control_plane_priority_class"], spec["postgres_priority_class"]) == ("high", "high")
    assert effective(spec, "web", "extra_volumes") == [
        {"name": "a", "emptyDir": {}},
        {"name": "b", "secret": {"secretName": "s", "defaultMode": 0o440}},
    ]
    assert spec["redis_resource_requirements"] == {"requests": {"cpu": "50m", "memory": "64Mi"}, **limit["resources"]}
    assert effective(spec, "ee", "extra_env") == [{"name": "A", "value": "1"}]
    assert (spec["web_args"], spec["termination_grace_period_seconds"]) == (["x"], 0)


def test_the_databases_mounts_survive_a_first_line_that_is_indented_twice(create_awx):
    awx = create_awx()
    awx.apply(postgres={"volume_mounts": [{"name": "a", "mount_path": "/a"}]})
    pasted = f"- name: own\n    {awx.spec['postgres_extra_volume_mounts']}"
    assert yaml.safe_load(pasted) == [{"name": "own"}, {"name": "a", "mountPath": "/a"}]


def test_the_databases_annotations_must_do_as_labels(create_awx):
    awx = create_awx()
    planned = awx.apply({"annotations": {"scrape": True, "path": "/metrics"}})
    assert effective(awx.spec, "postgres", "annotations") == {"scrape": "true"}
    assert effective(awx.spec, "web", "annotations") == {"scrape": "true", "path": "/metrics"}
    assert "may get annotations.scrape as a label" in planned.warnings[0]


def test_autopilot_sizes_every_pod(create_awx):
    awx = create_awx()
    layer = {"autopilot": True, "resources": {"limits": {"memory": "1Gi"}}}
    assert awx.apply(layer).warnings == []
    sized = [awx.spec[f"{each}_resource_requirements"] for each in ("web", "task", "ee", "redis", "postgres")]
    sized.append(stored_override(awx.spec)["spec"]["containers"][0]["resources"])
    assert all(each["requests"] == each["limits"] for each in sized)
    assert sized[-1]["requests"] == {**WORKER_REQUESTS, "memory": "1Gi"}
    assert awx.apply(layer).actions == {"demo": "unchanged"}


@pytest.mark.parametrize(
    ("component", "layer", "path"),
    [
        ("postgres", {"affinity": required_affinity({"a": "b"})}, "affinity.nodeAffinity"),
        ("postgres", {"env": {"A": "hunter2"}}, "containers[postgres].env[A]"),
        ("postgres", {"resources": {"limits": {"ephemeral_storage": "1Gi"}}}, "limits.ephemeral-storage"),
        ("postgres", {"annotations": {"note": "not a label"}}, "annotations.note"),
        ("web", {"labels": {"a": "b"}}, "labels.a"),
        ("web", {"termination_grace_period_seconds": 5}, "terminationGracePeriodSeconds"),
        ("task", {"env": {"all": {"secret": {"name": "s"}}}}, "envFrom"),
        ("task", {"containers": {"proxy": {"image": "proxy:1"}}}, "containers[proxy]"),
        ("task", {"resources": {"limits": {"nvidia.com/gpu": 1}}}, 'limits["nvidia.com/gpu"]'),
    ],
)
def test_a_setting_with_no_field_is_never_dropped_silently(create_awx, component, layer, path):
    awx = create_awx()
    for defaults in (None, layer):
        with pytest.raises(PodspecError, match=f"awx_components.{component}: ") as refusal:
            awx.apply(defaults, **{component: layer})
        assert path in str(refusal.value)
        assert "hunter2" not in str(refusal.value)
    for action in ("changed", "unchanged"):
        planned = awx.apply(layer)
        assert planned.actions == {"demo": action}
        assert [each for each in planned.warnings if path in each and f"the {component} pod" in each]


def override_of(value):
    return {"extra_settings": [{"setting": SETTING, "value": value}]}


@pytest.mark.parametrize(
    ("spec", "variables", "message"),
    [
        ({}, {"components": {"job": {}}}, "unknown component 'job'; did you mean jobs"),
        ({}, {"components": [{"name": "web"}]}, "expected a mapping with any of web, task"),
        ({}, {"name": "dem"}, "no AWX resource 'dem' .* did you mean demo"),
        ({}, {"namespace": ""}, "set awx_name and awx_namespace"),
        ({}, {"components": {"web": {"priority_class": "high"}}}, "one field, control_plane_priority_class"),
        ({}, {"components": {"web": {"containers": {"demo-web": {"args": ["{{ a }}"]}}}}}, "web_args: .* would alter"),
        ({}, {"defaults": {"resources": {"limits": {"cpu": "50m"}}}}, "web pod: .*request 100m .* limit 50m"),
        ({}, {"defaults": {"node_selector": POOL}, "preflight": "fail"}, "fit no node.*awx_preflight: warn"),
        ({"image_pull_secret": "old"}, {"defaults": {"image_pull_secrets": ["new"]}}, "image_pull_secret hides"),
        ({"node_selector": "a=b"}, {"defaults": ON_POOL}, "spec.node_selector cannot be read"),
        ({"web_extra_env": "- [hunter2"}, {"defaults": {"env": {"A": 1}}}, "web_extra_env cannot be read: .* line"),
        (override_of("open('pod').read()"), {"defaults": ON_POOL}, "OVERRIDE. cannot be read: .* Python string"),
        (override_of({"spec": {"containers": [{"name": "a"}]}}), {"defaults": ON_POOL}, "container named worker"),
        (override_of({"spec": {"containers": 5}}), {"defaults": ON_POOL}, "expected a list of containers"),
        ({"annotations": "a: '{{ b[\"c\"] }}'"}, {"defaults": "annotations: {d: e}"}, "spec.annotations: .* Jinja tag"),
    ],
)
def test_mistakes_are_named(create_awx, spec, variables, message):
    with pytest.raises(PodspecError, match=message) as refusal:
        create_awx(**spec).apply(None, variables)
    assert "hunter2" not in str(refusal.value)


def test_a_field_that_cannot_be_read_blocks_only_itself(create_awx):
    awx = create_awx(web_extra_env="{{ the_operators }}", **override_of("open('pod').read()"))
    awx.apply(web=ON_POOL)
    assert awx.spec.items() > awx.original["spec"].items()
    awx.undo()
    assert awx.spec == awx.original["spec"]


def test_the_preflight_minds_the_database_only_where_there_is_one(create_awx, kube, namespace):
    awx = create_awx(postgres_configuration_secret="elsewhere")
    assert awx.apply(None, {"preflight": "fail"}, postgres="node_selector: a=b").result["placement"] == {}
    labels = {"app.kubernetes.io/part-of": "demo", "app.kubernetes.io/managed-by": "awx-operator"}
    kube.create(workload("StatefulSet", "demo-postgres-15", namespace, labels))
    with pytest.raises(PodspecError, match=f"StatefulSet {namespace}/demo-postgres-15"):
        awx.apply(None, {"preflight": "fail"}, postgres="node_selector: a=c")


def test_an_external_database_under_the_usual_secret_is_not_judged(create_awx, kube, namespace):
    metadata = {"name": "demo-postgres-configuration", "namespace": namespace}
    secret = kube.create({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"host": "db"}})
    awx = create_awx()
    assert awx.apply(None, {"preflight": "fail"}, postgres="node_selector: a=b").result["placement"] == {}
    kube.patch(secret, {"stringData": {"type": "managed"}})
    with pytest.raises(PodspecError, match="fit no node"):
        awx.apply(None, {"preflight": "fail"}, postgres="node_selector: a=c")


def test_web_and_task_cannot_leave_the_node_of_their_projects(create_awx, kube, namespace):
    awx = create_awx(projects_persistence=True)
    size, modes = {"storage": "1Gi"}, ["ReadWriteOnce"]
    here = {"required": {"nodeSelectorTerms": [having(HOST, "In", "shared-1")]}}
    volume = {"accessModes": modes, "capacity": size, "local": {"path": "/projects"}, "nodeAffinity": here}
    claim = {"accessModes": modes, "resources": {"requests": size}, "volumeName": namespace}
    kube.create(thing("PersistentVolume", namespace, spec=volume))
    created = kube.create(thing("PersistentVolumeClaim", "demo-projects-claim", namespace, spec=claim))
    kube.patch(created, {"status": {"phase": "Bound"}}, "status")
    with pytest.raises(PodspecError, match=rf"web, task: .*volume {namespace} needs a node with {HOST}=shared-1"):
        awx.apply(ON_POOL, {"preflight": "fail"})
    assert awx.apply(None, {"preflight": "fail"}, postgres=ON_POOL).result["placement"]["postgres"]["verdict"] == "fits"


def test_a_change_that_waits_for_the_next_upgrade_says_so(create_awx):
    awx = create_awx(auto_upgrade=False)
    for done in (awx.apply(ON_POOL), awx.apply(ON_POOL), awx.undo()):
        assert ["only with the next upgrade" in each for each in done.warnings] == [True]


def test_the_manuals_definition_has_its_settings_from_the_start(awx_kind, apply, kube, namespace):
    [task] = yaml.safe_load(code_blocks("docs/reference/awx.md")[1])
    options = {**task["podspec.core.apply"], "namespace": namespace, "preflight": "fail"}
    done = apply(**options)
    [row], [stored] = done.rows, kube.items("awx.ansible.com/v1beta1", "AWX", namespace)
    assert (row["parts"], row["nodes"], done.warnings) == (["web", "task", "postgres", "jobs"], POOL_NODES, [])
    assert (stored["metadata"]["generation"], effective(stored["spec"], "web", "node_selector")) == (1, POOL)
    job = stored_override(stored["spec"])["spec"]
    assert (job["nodeSelector"], job["containers"][0]["resources"]["limits"]) == (POOL, {"memory": "2Gi"})
    assert apply(**options).actions == {"demo": "unchanged"}
