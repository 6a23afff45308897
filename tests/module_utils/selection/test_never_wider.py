"""An empty or mistyped value never makes a component select more."""

import json
import random
import re
import string

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError, no_warning
from ansible_collections.podspec.core.plugins.module_utils._helm.settings import ReleaseSettings
from ansible_collections.podspec.core.plugins.module_utils._objects.reference import ObjectRef
from ansible_collections.podspec.core.plugins.module_utils._sources.context import Context
from tests.support import crds
from tests.support.selections import (
    POOL,
    named,
    owned_by,
    running,
    saved_cluster,
    selection_of_apply,
    selection_of_placement_info,
)

TEAMS = {"shop": "sales", "blog": "press", "lab": "science", "till": "money", "kube-system": "platform"}
PROMETHEUS = crds.resource("Prometheus", "lab")
PROMETHEUS["metadata"]["uid"] = "prometheus"
_OPERATED, _OPERATED_POD = running("StatefulSet", "metrics", "lab", {"tier": "back"}, "gpu-1", has_settings=False)
OBJECTS = [
    *(named("Namespace", name, {"team": team}) for name, team in TEAMS.items()),
    *(named("Node", f"{pool}-1", {"pool": pool, "disk": "ssd"}) for pool in ("old", "gpu", "spare")),
    *running("Deployment", "web", "shop", {"tier": "front", "track": "stable"}, "old-1"),
    *running("Deployment", "preview", "shop", {"tier": "front", "canary": "yes"}, "spare-1"),
    *running("StatefulSet", "db", "shop", {"tier": "data", "track": "stable"}, "old-1"),
    *running("DaemonSet", "agent", "shop", {"tier": "node"}, "old-1"),
    *running("Deployment", "web", "blog", {"tier": "front"}, "old-1"),
    *running("CronJob", "backup", "blog", {"tier": "back", "track": "stable"}, "gpu-1"),
    *running("Deployment", "trainer", "lab", {"tier": "back"}, "gpu-1"),
    *running("Deployment", "dns", "kube-system", {"tier": "node"}, "old-1"),
    *running("Deployment", "cart", "till", {"tier": "cash"}, "old-1", nodeSelector={"pool": "old"}),
    *running("Deployment", "scan", "till", {"tier": "cash"}, "gpu-1", nodeSelector={"pool": "gpu"}),
    *running("Deployment", "print", "till", {"tier": "cash"}, "spare-1", nodeSelector={"pool": "spare"}),
    crds.crd("Prometheus"),
    PROMETHEUS,
    owned_by(PROMETHEUS, _OPERATED),
    _OPERATED_POD,
]
CHART = [item for item in OBJECTS if item["kind"] in ("Deployment", "StatefulSet", "DaemonSet", "CronJob")]

NOT_DATA = {"key": "tier", "operator": "NotIn", "values": ["data", "back"]}
COMPONENTS = [
    {"name": "web", "namespace": "shop", "kind": "Deployment"},
    {"name": "web", "namespace_selector": {"team": "sales"}},
    {"all": True, "namespace": ["shop", "blog"], "kind": ["Deployment", "CronJob"]},
    {"all": True, "namespace": "shop,lab", "owned": "skip"},
    {"all": True, "namespace_selector": "team notin (sales, science)"},
    {"all": True, "namespace_selector": "team in (sales, press)"},
    {"all": True, "on_nodes": {"pool": "old", "disk": "ssd"}},
    {"all": True, "on_nodes": "pool!=gpu"},
    {"all": True, "on_nodes": "pool in (old, spare)"},
    {"all": True, "pinned_to": {"pool": "old", "disk": "ssd"}},
    {"all": True, "pinned_to": "pool!=gpu"},
    {"all": True, "pinned_to": "pool in (old, spare)"},
    {"label_selector": "tier=cash", "pinned_to": "pool notin (gpu, spare)"},
    {"all": True, "exclude": [{"pinned_to": "pool in (gpu, spare)"}]},
    {"label_selector": {"tier": "front", "track": "stable"}},
    {"label_selector": ["tier=front", "!canary"]},
    {"label_selector": "track,tier!=data"},
    {"label_selector": "tier in (front, data)"},
    {"label_selector": {"matchLabels": {"track": "stable"}, "matchExpressions": [NOT_DATA]}},
    {"all": True, "exclude": [{"name": "db"}, {"name": "web", "namespace": "blog", "kind": "Deployment"}]},
    {"all": True, "exclude": {"namespace": ["blog", "lab"]}},
    {"all": True, "exclude": [{"kind": "StatefulSet,CronJob"}]},
    {"all": True, "exclude": [{"label_selector": "tier in (data, back)"}, {"label_selector": "canary"}]},
    {
        "all": True,
        "exclude": [{"label_selector": {"tier": "data"}}, {"namespace_selector": "team in (press, science)"}],
    },
    {"all": True, "exclude": [{"on_nodes": "pool in (gpu, spare)"}]},
    {"all": True, "on_nodes": "pool=old", "exclude": [{"name": "db", "kind": "sts"}]},
]


def names(refs):
    return {f"{ref.namespace}/{ref.name}" for ref in refs}


def changes_of_apply(**options):
    def changes(source, component):
        selection = selection_of_apply(source, [component], **options)
        pruned = names(map(ObjectRef.of, selection.pruned))
        if options.get("state") == "absent":
            return names(selection.selected) | pruned
        return names(selection.selected) | {f"pruned {name}" for name in pruned}

    return changes


def changes_of_placement_info(source, component):
    return names(selection_of_placement_info(source, [component]).selected)


def changes_of_helm(source, component):
    settings = ReleaseSettings.read(None, [{**component, "settings": POOL}], no_warning)
    settings = settings._replace(namespaces={name: {"team": team} for name, team in TEAMS.items()})
    own_settings = settings.for_objects(CHART, "shop", Context(), no_warning)
    return names(ObjectRef.of(manifest) for manifest, own in zip(CHART, own_settings) if not own.is_empty)


TASKS = {
    "apply": changes_of_apply(),
    "prune": changes_of_apply(prune=True),
    "absent": changes_of_apply(state="absent"),
    "absent-and-prune": changes_of_apply(state="absent", prune=True),
    "placement_info": changes_of_placement_info,
    "helm": changes_of_helm,
}


def mistyped(text, rng):
    """Yield the text with each of its words emptied, and with each kind of slip in each word."""
    for word in re.finditer(r"[A-Za-z]{2,}", text):
        at = rng.randrange(word.start(), word.end() - 1)
        letter = rng.choice(string.ascii_lowercase)
        yield text[: word.start()] + text[word.end() :]
        yield text[:at] + text[at + 1 :]
        yield text[:at] + letter + text[at:]
        yield text[:at] + letter + text[at + 1 :]
        yield text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def spoilt(value, rng):
    """Yield the value with one thing in it emptied, nulled or mistyped."""
    if isinstance(value, dict):
        for key, item in value.items():
            for replacement in (None, "", " ", [], {}, *spoilt(item, rng)):
                yield {**value, key: replacement}
            for typo in mistyped(key, rng):
                yield {typo if other == key else other: kept for other, kept in value.items()}
    elif isinstance(value, list):
        for position, item in enumerate(value):
            for replacement in (None, "", " ", [], {}, *spoilt(item, rng)):
                yield [*value[:position], replacement, *value[position + 1 :]]
    elif isinstance(value, str):
        yield from mistyped(value, rng)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return saved_cluster(tmp_path_factory.mktemp("selection") / "cluster.json", OBJECTS)


@pytest.mark.parametrize("task", TASKS)
def test_spoiling_one_value_gives_an_error_or_changes_no_more(source, task):
    changes, rng, wider = TASKS[task], random.Random(task), []
    for component in COMPONENTS:
        if task == "helm" and re.search("on_nodes|pinned_to", json.dumps(component)):
            continue
        before = changes(source, component)
        assert before, component
        for variant in spoilt(component, rng):
            try:
                more = changes(source, variant) - before
            except PodspecError:
                continue
            if more:
                wider.append(f"{variant} also changes {sorted(more)}")
    assert not wider, "\n".join(wider)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"name": "bd"}, r"components\[0\]: exclude\[0\]: it excludes nothing; did you mean db\? .* optional: true"),
        ({"name": "db", "kind": "Deployment"}, r"did you mean StatefulSet shop/db\?"),
        ({"name": "db", "namespace": "blog"}, r"did you mean StatefulSet shop/db\?"),
        ({"namespace": ["lab", "blgo"]}, r"there is no namespace 'blgo'; did you mean blog\?"),
        ({"label_selector": "tier=dta"}, r"did you mean tier=data\?"),
        ({"label_selector": "tier in (front, dta)"}, r"did you mean tier=data\?"),
        ({"on_nodes": "pool=gpus"}, r"no node matches on_nodes; did you mean pool=gpu\?"),
        ({"namespace_selector": "team=pres"}, r"no namespace matches; did you mean team=press\?"),
        ({"kind": "Job"}, "the component selects only Deployment, StatefulSet"),
        ({"kind": "Kafka"}, "there is no kind 'Kafka'"),
    ],
)
@pytest.mark.parametrize("state", ["present", "absent"])
def test_an_entry_that_excludes_nothing_stops_unless_it_is_optional(source, entry, words, state):
    with pytest.raises(PodspecError, match=words):
        selection_of_apply(source, [{"all": True, "exclude": [entry]}], state=state)
    optional = [{"all": True, "exclude": [{**entry, "optional": True}]}]
    assert "shop/db" in names(selection_of_apply(source, optional, state=state).selected)


@pytest.mark.parametrize(
    ("component", "expected"),
    [
        # The trainer is not on the pool, as happens once another component or a drain has moved a workload.
        (
            {"all": True, "on_nodes": "pool=old", "exclude": [{"name": "trainer"}]},
            "blog/web shop/db shop/web till/cart",
        ),
        ({"all": True, "namespace": "shop", "exclude": [{"name": "agent"}]}, "shop/db shop/preview shop/web"),
        ({"label_selector": "tier=front,!experimental,track!=nightly"}, "blog/web shop/preview shop/web"),
        ({"name": "gone", "optional": True, "exclude": [{"namespace": "lab"}]}, ""),
    ],
)
def test_what_is_no_mistake(source, component, expected):
    assert sorted(names(selection_of_apply(source, [component]).selected)) == expected.split()


@pytest.mark.parametrize("state", ["present", "absent"])
@pytest.mark.parametrize("component", [{"all": True}, {"name": "web"}])
def test_an_excluded_object_is_never_pruned(source, component, state):
    components = [{**component, "exclude": [{"name": "db"}]}]
    selection = selection_of_apply(source, components, namespace="shop", state=state, prune=True)
    changed = names([*selection.selected, *map(ObjectRef.of, selection.pruned)])
    assert changed == {"shop/web", "shop/preview", "shop/agent"}


def test_a_mistyped_name_prunes_nothing_but_an_undo_with_nothing_left_to_prune_passes(source):
    options = {"namespace": "shop", "state": "absent", "prune": True}
    with pytest.raises(PodspecError, match=r"is named 'wbe'; did you mean web\?"):
        selection_of_apply(source, [{"name": "wbe"}], **options)
    assert selection_of_apply(source, [{"name": "wbe"}], **options, owner="other").pruned == []
    with pytest.raises(PodspecError, match=r"did you mean web\? As typed, prune would restore that"):
        selection_of_apply(source, [{"name": "wbe", "optional": True}], namespace="shop", prune=True)


def test_a_star_takes_in_the_clusters_own_namespaces_only_for_an_undo(source):
    assert "kube-system/dns" not in changes_of_apply(prune=True)(source, {"all": True})
    assert "pruned kube-system/dns" not in changes_of_apply(prune=True)(source, {"all": True})
    assert "kube-system/dns" in changes_of_apply(state="absent")(source, {"all": True})
    everything = selection_of_apply(source, None, state="absent", owner="*", prune=True)
    assert "kube-system/dns" in names(map(ObjectRef.of, everything.pruned))


@pytest.mark.parametrize("select", [selection_of_apply, selection_of_placement_info])
@pytest.mark.parametrize("component", [{"name": "metrics"}, {"label_selector": "tier=back", "kind": "sts"}])
def test_a_workload_that_a_resource_owns_needs_a_choice(source, select, component):
    with pytest.raises(
        PodspecError, match=r"Prometheus lab/demo owns StatefulSet lab/metrics.*owned: follow.*owned: patch"
    ):
        select(source, [component])
    assert names(select(source, [{**component, "owned": "patch"}]).selected) == {"lab/metrics"}
    assert names(select(source, [{**component, "owned": "follow"}]).selected) == {"lab/demo"}
    assert names(select(source, [component, {"kind": "Prometheus", "name": "demo"}]).selected) == {
        "lab/metrics",
        "lab/demo",
    }
    # With no settings the run takes an earlier patch back, or only asks.
    assert names(select(source, [component], defaults=None).selected) == {"lab/metrics"}


def test_hooks_that_share_a_name_are_told_apart():
    hooks = [running("Job", "migrate", "shop", {"when": when}, None)[0] for when in ("install", "upgrade")]
    component = {"kind": "Job", "label_selector": "when=upgrade", "settings": POOL}
    settings = ReleaseSettings.read(None, [component], pytest.fail).for_objects(hooks, "shop", Context(), pytest.fail)
    assert [own.is_empty for own in settings] == [True, False]
