"""Custom resources on the real API server: what is written, that it stays, and that it goes again."""

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.crds import resource
from tests.support.layers import required_affinity
from tools.objects import workload

SELECTOR = {"pool": "dedicated"}
TOLERATION = {"key": "ours", "operator": "Exists", "effect": "NoSchedule"}
THEIRS = {"key": "theirs", "operator": "Exists"}
MOVE = {"node_selector": SELECTOR, "tolerations": "ours:NoSchedule"}
PLACED = {"nodeSelector": SELECTOR, "tolerations": [TOLERATION]}
BY_AFFINITY = {"affinity": required_affinity(SELECTOR), "tolerations": [TOLERATION]}
LIMITS = {"resources": {"limits": {"memory": "1Gi"}}}
APP = {"name": "app", "image": "app:1"}


def parts(done):
    return done.rows[0]["parts"], done.rows[0]["parts_left"]


def test_fields_at_the_top(create):
    prometheus = create("Prometheus", tolerations=[THEIRS], nodeSelector={}, containers=[APP])
    done, spec = prometheus.round_trip([MOVE, LIMITS, {"env": {"TOKEN": "hunter2"}, "labels": {"a": "b"}}])
    assert spec == {
        "nodeSelector": SELECTOR,
        "tolerations": [THEIRS, TOLERATION],
        **LIMITS,
        "podMetadata": {"labels": {"a": "b"}},
        "containers": [APP, {"name": "prometheus", "env": [{"name": "TOKEN", "value": "hunter2"}]}],
    }
    assert (parts(done), done.warnings) == ((["spec"], []), [])
    assert "spec.nodeSelector.pool: dedicated" in done.diffs[0]["after"]
    assert "hunter2" not in str(done.result)


def test_a_pod_template_merges_as_a_deployments_does(create):
    template = {"metadata": {"labels": {"app": "w"}}, "spec": {"containers": [APP]}}
    rollout = create("Rollout", selector={"matchLabels": {"app": "w"}}, template=template)
    done, spec = rollout.round_trip([MOVE, LIMITS])
    assert spec["template"]["spec"] == {"containers": [{**APP, **LIMITS}], **PLACED}
    assert (parts(done), done.rows[0]["fields"]) == ((["template"], []), ["resources", "nodeSelector", "tolerations"])
    with pytest.raises(PodspecError, match="selector uses this label"):
        rollout.apply({"labels": {"app": "other"}})


def test_a_rollout_of_another_objects_pods_gets_no_template(create):
    with pytest.raises(PodspecError, match="workloadRef takes the pods from another object"):
        create("Rollout", workloadRef={"name": "web"}).apply(MOVE)


def test_no_component_is_switched_on_and_a_selector_becomes_affinity(create):
    kafka = create(
        "Kafka", kafka={"template": {"pod": {"affinity": required_affinity({"zone": "a"})}}}, kafkaExporter={}
    )
    done, spec = kafka.round_trip(MOVE, {"kafka": [LIMITS, {"env": {"A": 1}}]})
    pod = {**BY_AFFINITY, "affinity": required_affinity({"zone": "a", **SELECTOR})}
    container = {"env": [{"name": "A", "value": "1"}]}
    assert spec == {
        "kafka": {"replicas": 1, **LIMITS, "template": {"pod": pod, "kafkaContainer": container}},
        "kafkaExporter": {"replicas": 1, "template": {"pod": BY_AFFINITY}},
    }
    assert parts(done) == (["kafka.template.pod", "kafkaExporter.template.pod"], ["cruiseControl.template.pod"])
    assert "cruiseControl.template.pod" in "\n".join(done.result["table"])


def test_naming_a_part_makes_its_block_and_undo_takes_its_defaults_too(create):
    _, spec = create("Kafka", kafka={}).round_trip(MOVE, {"cruiseControl": {}})
    assert spec["cruiseControl"] == {"replicas": 1, "template": {"pod": BY_AFFINITY}}


def test_a_block_that_someone_has_made_use_of_stays(create):
    kafka = create("Kafka", kafka={})
    kafka.apply(MOVE, {"cruiseControl": {}})
    kafka.edit(cruiseControl={"replicas": 3}, kafka={"template": {"pod": {"tolerations": [TOLERATION, THEIRS]}}})
    assert kafka.apply(MOVE, {"cruiseControl": {}}).actions == {"demo": "unchanged"}
    kafka.undo()
    kept = {"replicas": 1, "template": {"pod": {"tolerations": [THEIRS]}}}
    assert kafka.spec == {"kafka": kept, "cruiseControl": {"replicas": 3}}


def test_an_override_is_left_until_it_is_there_and_then_hides_nothing(create):
    rabbit = create("RabbitmqCluster", tolerations=[THEIRS])
    done, spec = rabbit.round_trip(MOVE)
    assert spec == {**BY_AFFINITY, "tolerations": [THEIRS, TOLERATION]}
    assert parts(done) == (["spec"], ["override.statefulSet.spec.template"])
    _, spec = rabbit.round_trip(None, {"override": MOVE})
    pod = {"containers": [], "nodeSelector": SELECTOR, "tolerations": [THEIRS, TOLERATION]}
    assert spec == {"tolerations": [THEIRS], "override": {"statefulSet": {"spec": {"template": {"spec": pod}}}}}


def test_a_selector_that_lies_inside_affinity(create):
    _, spec = create("Cluster", affinity={"topologyKey": "zone"}).round_trip([MOVE, LIMITS])
    assert spec == {"affinity": {"topologyKey": "zone", **PLACED}, **LIMITS}


def test_list_entries_are_parts_by_name(create):
    elastic = create("Elasticsearch", nodeSets=[{"name": "hot"}, {"name": "warm", "podTemplate": {}}])
    done, spec = elastic.round_trip(MOVE, {"nodeSets[hot]": [LIMITS, {"node_selector": "pool=fast"}]})
    hot = {**PLACED, "nodeSelector": {"pool": "fast"}, "containers": [{"name": "elasticsearch", **LIMITS}]}
    assert [each["podTemplate"] for each in spec["nodeSets"]] == [{"spec": hot}, {"spec": PLACED}]
    assert parts(done) == (["nodeSets[hot].podTemplate", "nodeSets[warm].podTemplate"], [])

    elastic.apply(MOVE)
    elastic.edit(nodeSets=[{"name": "cold"}, elastic.spec["nodeSets"][0]])
    elastic.apply(MOVE)
    assert [each["podTemplate"] for each in elastic.spec["nodeSets"]] == [{"spec": PLACED}] * 2
    elastic.undo()
    assert elastic.spec["nodeSets"] == [{"name": "cold"}, {"name": "hot"}]


def test_each_value_takes_its_fields_form(create):
    expressions = {"matchExpressions": [{"key": "a", "operator": "Exists"}]}
    blocks = {
        "cache": {"nodeSelector": expressions},
        "legacy": {"node_selector": "a: b  # why"},
        "storage": {"size": "1"},
    }
    done, spec = create("Shop", **blocks, queues={"mail.out": {}}, crons=[{"schedule": "@daily"}]).round_trip(MOVE)
    assert spec == {
        **PLACED,
        "cache": {**PLACED, "nodeSelector": {**expressions, "matchLabels": SELECTOR}},
        "legacy": {
            "node_selector": "a: b\npool: dedicated\n",
            "tolerations": "- key: ours\n  operator: Exists\n  effect: NoSchedule\n",
        },
        "queues": {"mail.out": {"scheduling": PLACED}},
        "crons": [{"schedule": "@daily", **PLACED}],
        "storage": {"size": "1"},
    }
    assert parts(done) == (["spec", "cache", "crons[0]", "legacy", "queues.mail.out.scheduling"], ["web"])


def test_what_an_inner_part_may_hide_is_said(create):
    [warning] = create("Shop", tolerations=[THEIRS], web={}).apply(MOVE).warnings
    assert "web gets its own tolerations, which the operator may use in place of that of spec" in warning


def test_a_setting_must_suit_some_part(create):
    shop = create("Shop", web={})
    done, spec = shop.round_trip({"priority_class": "high"})
    assert (spec, parts(done)[0]) == ({"web": {"replicas": 2, "priorityClassName": "high"}}, ["web"])
    assert "no field for priorityClassName of the spec pod, so that pod goes without" in done.warnings[0]


@pytest.mark.parametrize(
    ("kind", "spec", "defaults", "named", "message"),
    [
        (
            "Shop",
            {"web": {}},
            {"env": {"A": "hunter2"}},
            None,
            r"defaults: .* no field for env\[A\] of the spec pod, the web",
        ),
        (
            "Shop",
            {"web": {}},
            None,
            {"spec": {"priority_class": "a"}},
            r"parts.spec: .* no field for priorityClassName",
        ),
        ("Shop", {}, MOVE, {"wbe": {}}, "no part 'wbe'; did you mean web"),
        ("Shop", {}, None, {"crons": MOVE}, "spec.crons has no entry"),
        ("Kafka", {"kafka": {}}, MOVE, {"kafk": {}}, "did you mean kafka"),
        ("Kafka", {}, MOVE, None, "no part of it can be set: it has no block for .*kafka.template.pod"),
        ("Prometheus", {}, {"containers": {"a": {"image": "a", "args": ["b"]}}}, None, r"no place for containers\[a\]"),
        ("Cluster", {}, {"priority_class": "a"}, None, "CRD has no place for priorityClassName"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(create, kind, spec, defaults, named, message):
    custom = create(kind, **spec)
    with pytest.raises(PodspecError, match=message) as refusal:
        custom.apply(defaults, named)
    assert "hunter2" not in str(refusal.value)
    assert custom.stored == custom.original


def test_owners_leave_in_any_order(create):
    kafka = create("Kafka", kafka={})
    kafka.apply(MOVE, owner="first")
    kafka.apply({"priority_class": "high"}, owner="second")
    kafka.undo(owner="first")
    assert kafka.spec["kafka"]["template"] == {"pod": {"priorityClassName": "high"}}
    kafka.undo(owner="second")
    assert kafka.spec == kafka.original["spec"]


def test_a_definition_gets_its_settings_at_once_and_for_entries_that_it_adds(operator_kinds, apply, kube, namespace):
    for names in (["hot"], ["hot", "warm"]):
        manifest = resource("Elasticsearch", namespace, nodeSets=[{"name": name} for name in names])
        apply(components=[{"definition": manifest, "settings": MOVE}])
        assert [each["podTemplate"] for each in kube.get(manifest)["spec"]["nodeSets"]] == [{"spec": PLACED}] * len(
            names
        )


def test_a_resource_that_comes_along_with_workloads_blocks_nothing(operator_kinds, apply, namespace):
    bundle = [resource("Shop", namespace), workload("Deployment", "web", namespace)]
    done = apply(defaults={"env": {"A": 1}}, components=[{"definition": bundle}])
    assert done.actions == {"demo": "created", "web": "created"}
    assert "no field for env[A] of the spec pod" in done.warnings[0]


def test_a_resource_that_is_alone_in_having_pods_must_hold_the_settings(operator_kinds, apply, namespace):
    bundle = [resource("Shop", namespace), {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]
    with pytest.raises(PodspecError, match="no field for env"):
        apply(defaults={"env": {"A": 1}}, components=[{"definition": bundle}])


def test_a_schema_is_fetched_once_and_only_for_the_kinds_in_hand(operator_kinds, apply, relay, relayed, namespace):
    shops = [{**resource("Shop"), "metadata": {"name": f"shop-{number}"}} for number in range(6)]
    apply(defaults=MOVE, components=[{"definition": [*shops, resource("EDA", namespace)]}], host=relayed)
    fetched = sorted(request.path for request in relay.requests if "openapi" in request.path)
    assert fetched == [f"/openapi/v3/apis/{group}/v1" for group in ("eda.ansible.com", "shop.example.com")]
