import copy
from fractions import Fraction

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.podspec.core.plugins.filter.pod import combine, explain
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._layers.layers import read_numbered_layers
from ansible_collections.podspec.core.plugins.module_utils._layers.settings import Settings
from ansible_collections.podspec.core.plugins.module_utils._schema.quantity import parse_quantity
from ansible_collections.podspec.core.plugins.module_utils._sources.targets import merge_target
from tests.support.docs import code_blocks
from tools.objects import workload

ON, BURSTING = {"autopilot": True}, {"autopilot": {"bursting": True}}
CLASS = "cloud.google.com/compute-class"
TERM = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "web"}}}
ANTI_AFFINITY = {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [TERM]}}}
SEPARATED = {"node_selector": "group=a", "tolerations": "group=a:NoSchedule"}


def merge(target, *layers, warn=pytest.fail, **options):
    return merge_target(target, Settings(read_numbered_layers(layers, warn, **options)), warn)


def container(requests="", limits="", name="app", **fields):
    """Amounts are "CPU memory storage", with - for none."""
    resources = {
        side: {key: word for key, word in zip(("cpu", "memory", "ephemeral-storage"), text.split()) if word != "-"}
        for side, text in (("requests", requests), ("limits", limits))
        if text
    }
    return {"name": name, "image": "app:1", **({"resources": resources} if resources else {}), **fields}


def pod(*containers, **fields):
    return {"metadata": {}, "spec": {"containers": list(containers), **fields}}


def sizes(template, side="requests", list_name="containers"):
    sizes = [entry["resources"].get(side, {}) for entry in template["spec"][list_name]]
    return [" ".join(size[key] for key in ("cpu", "memory", "ephemeral-storage") if key in size) for size in sizes]


def on_class(name):
    return {"node_selector": {CLASS: name}}


@pytest.mark.parametrize(
    ("requests", "layers", "expected"),
    [
        # Google's own examples.
        ("30m 512Mi", [BURSTING], "77m 512Mi"),  # Theirs stops at 50m, which is outside their own 1:6.5.
        ("30m 256Mi", [BURSTING], "50m 256Mi"),
        ("4 1Gi", [ON], "4 4Gi"),
        ("1 16Gi", [ON, on_class("Scale-Out")], "4 16Gi"),
        ("4 1Gi", [ON, on_class("autopilot")], "4 4Gi"),
        ("4 1Gi", [ON, on_class("autopilot-arm")], "4 4Gi"),
        # Defaults, minimums and steps.
        ("", [ON], "500m 2Gi"),
        ("0 0", [ON], "500m 2Gi"),
        ("10m 10Mi", [ON], "250m 512Mi"),
        ("10m 10Mi", [BURSTING], "50m 52Mi"),
        ("10m 10Mi", [BURSTING, on_class("Balanced")], "250m 512Mi"),
        ("10m 10Mi", [ON, on_class("Scale-Out")], "250m 1Gi"),
        ("260m 1Gi", [ON], "500m 1Gi"),
        ("260m 1Gi", [BURSTING], "260m 1Gi"),
        ("260m 1Gi", [BURSTING, on_class("Scale-Out")], "375m 1536Mi"),
        ("1 8Gi", [ON], "1250m 8Gi"),
        ("1 8Gi", [ON, on_class("Balanced")], "1 8Gi"),
        ("2 -", [ON], "2 2Gi"),
        ("- 13Gi", [ON], "2 13Gi"),
        ("1 1Gi 1Mi", [ON], "1 1Gi 10Mi"),
        ("30 110Gi 10Gi", [ON], "30 110Gi 10Gi"),
        # The higher minimums.
        ("10m 10Mi", [BURSTING, ANTI_AFFINITY], "500m 512Mi"),
        ("10m 10Mi", [ON, SEPARATED], "500m 512Mi"),
        ("10m 10Mi", [ON, SEPARATED, on_class("Balanced")], "1 4Gi"),
        ("", [ON, SEPARATED, on_class("Balanced")], "2 8Gi"),
        ("10m 10Mi", [ON, ANTI_AFFINITY, on_class("Scale-Out")], "500m 2Gi"),
        ("10m 10Mi", [ON, {"annotations": {"cluster-autoscaler.kubernetes.io/safe-to-evict": False}}], "500m 512Mi"),
        ("10m 10Mi", [ON, {"node_selector": "group=a", "tolerations": "group=b:NoSchedule"}], "250m 512Mi"),
        (
            "10m 10Mi",
            [ON, "{node_selector: cloud.google.com/x=y, tolerations: 'cloud.google.com/x:NoSchedule'}"],
            "250m 512Mi",
        ),
        # The key's own stacking and spellings.
        ("10m 10Mi", [ON, {"autopilot": False}], "10m 10Mi"),
        ("10m 10Mi", [ON, "autopilot: no"], "10m 10Mi"),
        ("10m 10Mi", [ON, {"autopilot": None}, {"autopilot": ""}, {"autopilot": {}}], "250m 512Mi"),
        ("10m 10Mi", [BURSTING, {"autopilot": "True"}], "50m 52Mi"),
        ("10m 10Mi", [BURSTING, {"autopilot": False}, ON], "250m 512Mi"),
        ("10m 10Mi", [BURSTING, {"autopilot": {"bursting": None}}], "250m 512Mi"),
        (
            "10m 10Mi",
            [ON, {"autopilot": "bursting: yes"}, {"autopilot": {"computeClass": "General_Purpose"}}],
            "50m 52Mi",
        ),
        ("10m 10Mi", [ON, {"resources": {"limits": {"memory": "1Gi"}}}], "250m 1Gi"),
    ],
)
def test_one_container(requests, layers, expected):
    assert sizes(merge(pod(container(requests)), *layers)) == [expected]


@pytest.mark.parametrize(
    ("layer", "requests", "limits"), [(ON, "1 2Gi 2Gi", "1 2Gi 2Gi"), (BURSTING, "100m 128Mi 2Gi", "1 2Gi 2Gi")]
)
def test_limits_stay(layer, requests, limits):
    result = merge(pod(container("100m 128Mi 1Gi", "1 2Gi 2Gi")), layer)
    assert (sizes(result), sizes(result, "limits")) == ([requests], [limits])


def test_with_bursting_a_limit_follows_its_request_and_none_is_added():
    assert sizes(merge(pod(container("10m 10Mi", "20m -")), BURSTING), "limits") == ["50m"]


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        ({"container": "a"}, ["30m", "10m", "10m"]),  # Google's example.
        ({"container": "b"}, ["10m", "30m", "10m"]),
        ({"annotations": {"autopilot.gke.io/primary-container": "c"}}, ["10m", "10m", "30m"]),
        ({"container": "*", "annotations": {"kubectl.kubernetes.io/default-container": "b"}}, ["10m", "30m", "10m"]),
    ],
)
def test_the_extra_goes_to_the_main_container(layer, expected):
    result = merge(pod(*(container("10m 32Mi", name=name) for name in "abc")), layer, BURSTING)
    assert sizes(result) == [f"{cpu} 32Mi" for cpu in expected]


def test_the_main_container_is_needed_only_when_there_is_extra():
    fitting = pod(*(container("0.25 1024Mi", "0.25 1024Mi", name) for name in "ab"))
    assert merge(fitting, ON) == fitting
    with pytest.raises(PodspecError, match=r"autopilot: container: .* a, b; name .* `container: NAME`"):
        merge(pod(*(container("10m 10Mi", name=name) for name in "ab")), ON)


def test_init_containers_and_native_sidecars():
    init = [container(name="bare"), container("1m 1Mi", "2 64Mi", "own")]
    init.append(container("100m 64Mi", name="sidecar", restartPolicy="Always"))
    result = merge(pod(container("200m 1Gi"), initContainers=init), ON)
    assert sizes(result) == ["400m 1Gi"]
    assert sizes(result, "limits", "initContainers") == ["500m 1088Mi", "2 64Mi", "100m 64Mi"]


@pytest.mark.parametrize(
    ("requests", "layer", "expected"),
    [
        ("", ON, "50m 100Mi"),
        ("1m 1Mi 1Mi", ON, "10m 10Mi 10Mi"),
        ("1m 1Mi", BURSTING, "1m 2Mi"),
        ("30m 4Gi", ON, "30m 4Gi"),
    ],
)
def test_daemon_sets(requests, layer, expected):
    daemons = workload("DaemonSet", "agent", "ns", containers=[container(requests)], **ANTI_AFFINITY)
    assert sizes(merge(daemons, layer)["spec"]["template"]) == [expected]


def test_the_class_may_be_selected_by_affinity():
    terms = [{"matchExpressions": [{"key": CLASS, "operator": "In", "values": ["Scale-Out"]}]}]
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}
    assert sizes(merge(pod(container("1 1Gi"), affinity=affinity), ON)) == ["1 4Gi"]


@pytest.mark.parametrize(
    ("layer", "expected", "warning"),
    [
        ({"autopilot": {"compute_class": "scale-out"}}, "1 4Gi", f"add node_selector: {CLASS}=Scale-Out"),
        (on_class("Performance"), "1 1Mi", "selects Performance is left as it is"),
        ({"node_selector": "cloud.google.com/gke-accelerator=nvidia-l4"}, "1 1Mi", "is left as it is"),
        ({"spec": {"resources": {"limits": {"cpu": 2}}}}, "1 1Gi", "pod-level resources"),
    ],
)
def test_warnings(layer, expected, warning):
    warnings = []
    assert sizes(merge(pod(container("1 1Mi")), ON, layer, warn=warnings.append)) == [expected]
    assert [warning in message for message in warnings] == [True]


@pytest.mark.parametrize(
    ("requests", "layer", "message"),
    [
        ("31 31Gi", {}, "the pod needs 31 of cpu .* general-purpose maximum is 30; lower"),
        ("1 1Gi", {"resources": {"limits": {"memory": "111Gi"}}}, "111Gi of memory .* maximum is 110Gi"),
        ("1 1Gi 11Gi", {}, "11Gi of ephemeral-storage .* maximum is 10Gi"),
        ("1 217Gi", on_class("Scale-Out"), "54250m of cpu .* Scale-Out maximum is 54"),
        ("44 1Gi", {"node_selector": f"{CLASS}=Scale-Out,kubernetes.io/arch=arm64"}, "maximum is 43"),
        ("223 1Gi", on_class("Balanced"), "maximum is 222"),
        ("1 1Gi", {"init_containers": [container("40 1Gi", name="big")]}, "init container big needs 40 of cpu"),
        ("1 1Gi", {**on_class("Balanced"), "autopilot": {"compute_class": "Scale-Out"}}, "the pod selects Balanced"),
        ("1 2Gi", {"resources": {"limits": {"memory": "1Gi"}}}, "request 2Gi .* above its limit 1Gi"),
        ("1 lots", {}, r"the target: containers\[app\].resources.requests.memory: 'lots' is not a quantity"),
        ("", {"autopilot": "Balanced"}, "layer 2: autopilot: expected true, false or a mapping"),
        ("", {"autopilot": [True]}, "layer 2: autopilot: expected a mapping"),
        ("", {"autopilot": {"burst": True}}, "autopilot.burst: unknown key; did you mean bursting"),
        ("", {"autopilot": {"compute_class": "balance"}}, "autopilot.compute_class: .* did you mean Balanced"),
    ],
)
def test_errors(requests, layer, message):
    with pytest.raises(PodspecError, match=message):
        merge(pod(container(requests)), ON, layer)


def test_twice_equals_once_when_the_layer_adds_a_sidecar():
    layer = {"containers": {"proxy": {"image": "proxy:1"}}, "resources": {"limits": {"cpu": "10m"}}, **ON}
    once = merge(pod(container()), layer)
    assert sizes(once) == ["250m 512Mi", "500m 2Gi"]
    assert merge(once, layer) == once


def test_ignore_and_replace():
    assert sizes(merge(pod(container("1m 1Mi")), ON, ignore=["autopilot"])) == ["1m 1Mi"]
    later = {"autopilot": {"compute_class": "general-purpose"}}
    assert sizes(merge(pod(container("1m 1Mi")), BURSTING, later, replace=["autopilot"])) == ["250m 512Mi"]


def test_explain_names_autopilot():
    rows = explain(pod(container("100m 1Gi", "- 1Gi"))["spec"], ON, {"resources": {"limits": {"memory": "1536Mi"}}})
    assert [(row["path"].partition("resources.")[2], row["value"], row["layer"]) for row in rows] == [
        ("limits.cpu", "250m", "autopilot"),
        ("limits.memory", "1536Mi", "layer 2"),
        ("requests.cpu", "250m", "autopilot"),
        ("requests.memory", "1536Mi", "autopilot"),
    ]


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [([ON, {}], True), ([ON, BURSTING, ON], {"bursting": True}), ([BURSTING, {"autopilot": "false"}], False)],
)
def test_combine_keeps_the_key_for_a_later_merge(blocks, expected):
    assert combine(*blocks) == {"autopilot": expected}


def test_the_guide():
    target, layer, result = code_blocks("docs/reference/autopilot.md")
    assert merge(target, layer) == yaml.safe_load(result)


# The documented rules, restated apart from the product's table: the minimums for (plain, bursting, set apart),
# in millicores and MiB, and the GiB for each CPU.
DOCUMENTED = {
    "general-purpose": ([(250, 512), (50, 52), (500, 512)], (1, Fraction(13, 2))),
    "Balanced": ([(250, 512), (250, 512), (1000, 4096)], (1, 8)),
    "Scale-Out": ([(250, 1024), (250, 1024), (500, 2048)], (4, 4)),
    "DaemonSet": ([(10, 10), (1, 2), (10, 10)], None),
}
AMOUNTS = st.fixed_dictionaries(
    {},
    optional={
        "cpu": st.integers(1, 4000).map("{}m".format),
        "memory": st.builds("{}{}".format, st.integers(1, 9000), st.sampled_from(["Mi", "M", "Ki"])),
        "ephemeral-storage": st.integers(1, 2000).map("{}Mi".format),
    },
)


@st.composite
def resources(draw):
    requests, limits = draw(AMOUNTS), draw(AMOUNTS)
    for key in requests.keys() & limits.keys():
        requests[key], limits[key] = sorted((requests[key], limits[key]), key=parse_quantity)
    return {"requests": requests, "limits": limits}


def amounts(holder, side):
    return {key: parse_quantity(value) for key, value in holder["resources"].get(side, {}).items()}


@settings(max_examples=300)
@given(
    st.lists(resources(), min_size=1, max_size=3),
    st.lists(resources(), max_size=1),
    st.sampled_from(list(DOCUMENTED)),
    st.booleans(),
    st.booleans(),
    st.sampled_from([(), ("requests",), ("limits",), ("requests", "limits")]),
)
def test_gke_has_nothing_to_change(apps, inits, name, bursting, set_apart, restated):
    lists = {
        "containers": [container(name=f"c{index}", resources=size) for index, size in enumerate(apps)],
        "initContainers": [container(name="init", resources=size) for size in inits],
    }
    target = workload("DaemonSet" if name == "DaemonSet" else "Deployment", "web", "ns", **lists)
    original = copy.deepcopy(target)
    layers = [
        {"autopilot": {"bursting": bursting}, "container": f"c{len(apps) - 1}"},
        {"resources": {side: apps[-1][side] for side in restated}},
        on_class(name) if name in ("Balanced", "Scale-Out") else {},
        SEPARATED if set_apart and name != "DaemonSet" else {},
    ]
    once = merge(target, *layers)
    assert target == original
    assert merge(once, *layers) == once

    spec = once["spec"]["template"]["spec"]
    for before, after in zip(
        lists["containers"] + lists["initContainers"], spec["containers"] + spec["initContainers"]
    ):
        requests, limits = amounts(after, "requests"), amounts(after, "limits")
        assert min(requests["cpu"], requests["memory"]) > 0
        assert all(requests[key] <= limit for key, limit in limits.items())
        assert requests.get("ephemeral-storage") == limits.get("ephemeral-storage")
        assert (
            limits.keys() - {"ephemeral-storage"} <= amounts(before, "limits").keys()
            if bursting
            else limits == requests
        )
        for side in ("requests", "limits"):
            assert all(amounts(after, side)[key] >= amount for key, amount in amounts(before, side).items())

    minimums, ratio = DOCUMENTED[name]
    millicores, mebibytes = minimums[2 if set_apart and ratio else bursting]
    cpu, memory = (sum(amounts(entry, "requests")[key] for entry in spec["containers"]) for key in ("cpu", "memory"))
    assert cpu * 1000 >= millicores
    assert memory >= mebibytes * 2**20
    assert sum(amounts(entry, "requests").get("ephemeral-storage", 2**30) for entry in spec["containers"]) >= 10 * 2**20
    if ratio:
        assert ratio[0] <= memory / 2**30 / cpu <= ratio[1]
        assert bursting or cpu * 1000 % 250 == 0
