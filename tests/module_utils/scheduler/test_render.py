"""What the scheduler_config module renders, checked without a scheduler."""

import copy
import json

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._scheduler.catalog import PREDICATES, PRIORITIES
from ansible_collections.podspec.core.plugins.module_utils._scheduler.render import render
from tests.support.docs import code_blocks

DEFAULT = json.loads(code_blocks("docs/reference/scheduler.md", "json")[0])
SSD = {"name": "Ssd", "argument": {"labelsPresence": {"labels": ["ssd"], "presence": True}}}
URL = "https://extender.example/x"


def names(entries):
    return [entry["name"] for entry in entries]


def fidelities(rendered):
    return [(note.name, note.fidelity) for note in rendered.notes]


def spreading(label, weight):
    return {"name": label.title(), "weight": weight, "argument": {"serviceAntiAffinity": {"label": label}}}


@pytest.mark.parametrize("unset", [None, "", " \n", "null", "None"])
def test_the_default_is_the_one_in_the_guide(unset):
    options = dict.fromkeys(("predicates", "priorities", "extenders", "kubernetes_version", "openshift_version"), unset)
    config, notes, warnings = render(options)
    assert json.dumps(config) == json.dumps(DEFAULT)
    assert notes == warnings == []


@pytest.mark.parametrize("empty", [[], "[]"])
def test_an_empty_list_means_none_and_leaves_the_other_alone(empty):
    assert render({"predicates": empty}).config == {**DEFAULT, "predicates": []}
    assert render({"predicates": empty}, '{"predicates": ["HostName"]}').config["predicates"] == []


def test_each_list_comes_from_the_option_then_src_then_the_default():
    src = {"kind": "Policy", "predicates": ["Faulty"], "priorities": None, "hardPodAffinitySymmetricWeight": 10}
    config = render({"predicates": ["HostName"]}, json.dumps(src)).config
    lists = {"predicates": [{"name": "HostName"}], "hardPodAffinitySymmetricWeight": 10}
    assert config == {"kind": "Policy", "apiVersion": "v1", **lists}
    config = render({"openshift_version": "3.1"}, "priorities: []").config
    assert (config["predicates"][0], config["priorities"]) == ({"name": "PodFitsHostPorts"}, [])


@pytest.mark.parametrize(
    "predicates",
    [
        ["HostName", SSD],
        json.dumps([{"name": "HostName"}, SSD]),
        "\ufeff" + json.dumps(["HostName", SSD], indent="\t").replace("\n", "\r\n"),
        yaml.safe_dump(["HostName", SSD]),
        repr([{"name": "HostName", "argument": None}, SSD]),
        repr(("HostName", SSD)),
        repr(json.dumps(["HostName", SSD])),
        repr(["HostName", SSD]).replace("'name'", "u'name'"),
        [" HostName ", {"name": "Ssd", "argument": {"labels_presence": {"labels": "ssd", "presence": "yes"}}}],
    ],
)
def test_every_form_of_a_list_reads_the_same(predicates):
    before = copy.deepcopy(predicates)
    assert render({"predicates": predicates}).config["predicates"] == [{"name": "HostName"}, SSD]
    assert predicates == before


def test_bare_names_and_quoted_weights():
    priorities = ["EqualPriority", {"name": "EqualPriority", "weight": "3"}, {"name": "EqualPriority", "weight": 4.0}]
    assert (
        json.dumps([entry["weight"] for entry in render({"priorities": priorities}).config["priorities"]])
        == "[1, 3, 4]"
    )
    assert names(render({"predicates": "HostName, NoDiskConflict"}).config["predicates"]) == [
        "HostName",
        "NoDiskConflict",
    ]


def test_openshift_lists_grow_by_version():
    configs = [render({"openshift_version": f"v3.{minor}"}).config for minor in range(1, 12)]
    assert [len(config["predicates"]) for config in configs] == [5, 8, 8, 10, 10, 10, 12, 12, 12, 12, 12]
    assert [len(config["priorities"]) for config in configs] == [4, 5, 6, 8, 8, 8, 8, 8, 8, 8, 8]
    assert names(configs[7]["predicates"])[-2:] == ["NoVolumeNodeConflict", "Region"]
    assert names(configs[8]["predicates"])[-2:] == ["CheckVolumeBinding", "Region"]
    assert [entry["weight"] for entry in configs[10]["priorities"]] == [1, 1, 1, 1, 10000, 1, 1, 2]
    assert [render({"openshift_version": version}).config for version in ("1.4", 3.11)] == [configs[3], configs[10]]
    assert render({"openshift_version": "v3.7.173.0.21"}).config == configs[6]


@pytest.mark.parametrize(
    ("version", "api_version"),
    [
        *((version, "v1") for version in ("1.22", 1.17, "v1.3", "1.22.17-gke.100")),
        *((version, "kubescheduler.config.k8s.io/v1beta3") for version in ("1.23", "v1.24.17+k3s1", "1.24/stable")),
        *(
            (version, "kubescheduler.config.k8s.io/v1")
            for version in (1.25, "1.30", " v1.31.2-eks-7f9\n", "1.30+", "1.40.x")
        ),
    ],
)
def test_versions(version, api_version):
    assert render({"kubernetes_version": version}).config["apiVersion"] == api_version


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kubernetes_version": 1.3}, r"kubernetes_version: .*ambiguous.*v1\.30"),
        ({"openshift_version": 3.1}, r"openshift_version: .*ambiguous.*v3\.10"),
        ({"kubernetes_version": "latest"}, "not a version"),
        ({"kubernetes_version": "3.11"}, "goes in openshift_version"),
        ({"openshift_version": "4.12"}, "v3.1 to v3.11"),
        ({"predicates": ["HostName", "podfitsresources"]}, r"predicates\[1\].*did you mean PodFitsResources"),
        ({"predicates": ["EqualPriority"]}, "move it to priorities"),
        ({"predicates": ["Region"]}, "without an argument.*serviceAffinity"),
        ({"predicates": [{"name": "HostName", "weight": 1}]}, r"predicates\[0\].weight.*remove it"),
        ({"predicates": [{**SSD, "name": "HostName"}]}, "takes no argument"),
        ({"predicates": [{"name": "X", "argument": {}}]}, "exactly one of serviceAffinity, labelsPresence"),
        ({"predicates": [{"argument": {"serviceAffinity": {"labels": []}}}]}, "labels: the list is empty"),
        ({"predicates": [{"argument": {"serviceAffinity": {"labels": ["a=b"]}}}]}, "the key alone"),
        ({"predicates": [{"argument": {"serviceAffinity": {"labels": ["a b"]}}}]}, r"labels\[0\].*not a valid key"),
        ({"predicates": [{}]}, "name is missing"),
        ({"predicates": [None]}, "expected a mapping"),
        ({"predicates": False}, "got a boolean"),
        ({"predicates": "[{name:HostName}]"}, "INI host line"),
        ({"predicates": "[{name:Region,argument:{serviceAffinity:{labels:[region]}}}]"}, "INI host line"),
        ({"predicates": [{"name:HostName": None}]}, "space after the colon"),
        ({"predicates": ","}, "predicates: the text is not valid"),
        ({"predicates": [{**SSD, "name": "has_ssd"}], "kubernetes_version": "1.16"}, "'has_ssd' stops a scheduler"),
        (
            {"priorities": [spreading("zone", 1), {**spreading("rack", 1), "name": "Zone"}], "openshift_version": 3.9},
            "two entries are named Zone",
        ),
        ({"predicates": "[{'name': 'HostName'"}, "predicates: the text is not valid"),
        ({"priorities": [{"argument": {"labelPreference": {"labels": ["a"]}}}]}, "did you mean label"),
        *(
            ({"priorities": [{"name": "EqualPriority", "weight": weight}]}, r"priorities\[0\].weight: expected a whole")
            for weight in (0, -1, 1.5, "10.000", "heavy", True, 2**31, [1])
        ),
        ({"priorities": [spreading("zone", 2**30), spreading("rack", 2**30)]}, "add up"),
        ({"hard_pod_affinity_symmetric_weight": 101}, "hard_pod_affinity_symmetric_weight.*0 to 100"),
        ({"extenders": [{"filterVerb": "filter"}]}, "urlPrefix is missing"),
        ({"extenders": [{"urlPrefix": URL, "httpTimeout": "soon"}]}, "such as 30s"),
        ({"extenders": [{"urlPrefix": URL, "tlsConfig": {"keyData": "-secret-"}}]}, "^(?!.*secret).*b64encode"),
        ({"kubernetes_version": "1.34", "scheduler_name": "Bin Packer"}, "scheduler_name"),
        ({"kubernetes_version": "1.34", "on_loss": "fail"}, "(?s)no equivalent.*Region.*podAffinity"),
        ({"kubernetes_version": "1.17", "on_loss": "fail", "predicates": "EvenPodsSpread"}, "EvenPodsSpread: Left out"),
    ],
)
def test_errors(options, message):
    with pytest.raises(PodspecError, match=message):
        render(options)


@pytest.mark.parametrize(
    ("src", "message"),
    [
        ("", "holds nothing"),
        ("[]", "holds a list"),
        ("kind: KubeSchedulerConfiguration", "kind: Policy"),
        ("predicate: []", "did you mean predicates"),
        ("predicates: [Nope]", r"src.predicates\[0\]"),
        ("predicates: []\n---\npriorities: []", "2 YAML documents"),
    ],
)
def test_errors_in_src(src, message):
    with pytest.raises(PodspecError, match=message):
        render({}, src)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kubernetes_version": "1.3"}, "write v1.30"),
        ({"kubernetes_version": "1.1"}, "write v1.10"),
        ({"scheduler_name": "other"}, "--scheduler-name"),
        ({"extenders": {"urlPrefix": URL, "httpTimeout": 30}}, "write 30s"),
    ],
)
def test_likely_mistakes_warn(options, message):
    assert [message in warning for warning in render(options).warnings] == [True]


@pytest.mark.parametrize("version_option", [{"openshift_version": "3.9"}, {"kubernetes_version": "1.11"}])
def test_older_schedulers_take_unequal_spreading_weights(version_option):
    priorities = [spreading("zone", 2), spreading("rack", 1)]
    assert render({"priorities": priorities, **version_option}).config["priorities"] == priorities
    with pytest.raises(PodspecError, match="Zone has 2 and Rack has 1"):
        render({"priorities": priorities})


def test_retired_names_are_mapped_once():
    predicates = [
        "PodFitsPorts",
        "CheckNodeDiskPressure",
        "CheckNodeCondition",
        "NoVolumeNodeConflict",
        "CheckVolumeBinding",
    ]
    rendered = render({"predicates": predicates, "kubernetes_version": "1.17"})
    assert names(rendered.config["predicates"]) == ["PodFitsHostPorts", "PodToleratesNodeTaints", "CheckVolumeBinding"]
    assert fidelities(rendered) == list(zip(predicates, ["exact", "approximate", "approximate", "approximate"]))
    assert names(render({"predicates": predicates}).config["predicates"]) == predicates


def test_the_default_for_a_current_version():
    rendered = render({"kubernetes_version": "1.34", "kubeconfig": "/scheduler.conf"})
    constraints = [
        {"topologyKey": key, "maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}
        for key in ("zone", "kubernetes.io/hostname")
    ]
    enabled = [{"name": "NodeResourcesFit", "weight": 1}, {"name": "PodTopologySpread", "weight": 3}]
    assert rendered.config == {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": "/scheduler.conf"},
        "profiles": [
            {
                "schedulerName": "default-scheduler",
                "plugins": {"score": {"disabled": [{"name": "*"}], "enabled": enabled}},
                "pluginConfig": [
                    {"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "LeastAllocated"}}},
                    {
                        "name": "PodTopologySpread",
                        "args": {"defaultingType": "List", "defaultConstraints": constraints},
                    },
                ],
            }
        ],
    }
    assert [note.fidelity for note in rendered.notes] == [*["exact"] * 4, "none", "exact", *["approximate"] * 2]
    assert [warning.partition(":")[0] for warning in rendered.warnings] == ["Region"]


def test_every_entry_gets_a_note_and_every_loss_a_layer():
    options = {"predicates": [*PREDICATES, SSD], "priorities": [*PRIORITIES, "ImageLocalityPriority"]}
    notes = render({**options, "kubernetes_version": "1.34"}).notes
    assert [note.name for note in notes] == [*PREDICATES, "Ssd", *options["priorities"]]
    layers = [json.loads(note.message[note.message.index("{") :]) for note in notes if note.fidelity == "none"]
    assert [list(layer) for layer in layers] == [["scheduler_name"]] * 2 + [["affinity"]] * 2


def test_extenders_take_each_format_s_spelling():
    extenders = [
        {"url_prefix": URL, "apiVersion": "v1beta1", "BindVerb": "b", "enableHTTPS": True, "httpTimeout": "1m0.5s"}
    ]
    shared = {"urlPrefix": URL, "bindVerb": "b"}
    assert render({"extenders": extenders}).config["extenders"] == [
        {**shared, "enableHttps": True, "httpTimeout": 60_500_000_000}
    ]
    rendered = render({"extenders": extenders, "kubernetes_version": "1.34"})
    assert rendered.config["extenders"] == [{**shared, "enableHTTPS": True, "httpTimeout": "60500ms"}]
    assert fidelities(rendered)[-1] == (URL, "exact")
