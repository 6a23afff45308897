"""Text as people save it, and errors that name the layer, the field and the fix."""

import json
import subprocess
import sys

import pytest

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.layers import merge, pod, required_affinity
from tools.binaries import BUILD

TEXT = "node_selector:\n  version: 1.10\n  rack: 010\n  spot: yes\n"


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        f"# pools\n---\n{TEXT}...\n",
        "    " + TEXT.replace("\n", "  \n    "),
        '{\n\t"nodeSelector": {"version": 1.10, "rack": "010", "spot": "yes"}\n}',
        "node_selector: version=1.10, rack = 010,spot=yes,",
        "node_selector: |\n  version=1.10\n  rack=010\n  spot=yes\n",
        "node_selector: {version: 1.10}\n---\nnode_selector: {rack: 010, spot: yes}",
        "node_selector: {<<: [&a {version: 1.10, rack: 1}, *a], rack: 010, spot: yes}",
        json.dumps(TEXT),
    ],
)
def test_text_keeps_what_was_typed(text):
    assert merge(pod(), text)["nodeSelector"] == {"version": "1.10", "rack": "010", "spot": "yes"}


ERRORS = [
    ({"containers": [{"name": "app", "config": {"A": "hunter2"}}]}, ["config", "rename it to env"]),
    ({"spec": {"containers": [{"name": "app", "envConfig": {"A": "b"}}]}}, ["envConfig", "rename it to env"]),
    ({"config": {"A": "b"}}, ["rename it to env", "ignore list"]),
    ({"node_selector": {"v": 1.10}}, ["node_selector.v", "float", "quote it"]),
    ({"node_selector": {True: "x"}}, ["quote it"]),
    ({"node_selector": "disktype:ssd"}, ["a=b,c=d"]),
    ({"node_selector": "a!=b"}, ["a=b,c=d"]),
    ({"node_selector": {"a": "two words"}}, ["not a valid label value"]),
    ({"node_selector": ["a"]}, ["expected a mapping", "a list"]),
    ({"node_selector": "a: 1\na: 2"}, ["given twice"]),
    ({"node_selector": "a: 1\n\tb: 2"}, ["line 2", "not tabs"]),
    ("node_selector:\n\xa0\xa0a: b", ["no-break spaces"]),
    ("node_selector:\n  a:\xa0b\n  c: d", ["no-break spaces"]),
    ("```yaml\nnode_selector: {}\n```", ["Markdown fence"]),
    ('{\n// pools\n"node_selector": {}}', ["JSON has no comments"]),
    ({"node_selector": "a: {{ pool }}"}, ["quote text that starts with {{"]),
    ({"node_selector": "a=1", "nodeSelector": "a=2"}, ["two spellings"]),
    ({"labels": {"node_role.kubernetes.io/x": ""}}, ["node-role.kubernetes.io/x", "snakeCaseParameters"]),
    ({"labels": {"a": "b"}}, ["bare pod spec"]),
    ({"tolerations": "a:NoSchedule-"}, ["not a valid value"]),
    ("env: {PW: x,hunter2}", ["holds a comma"]),
    ("{'env': {'DAY': datetime.date(2024, 1, 1)}}", ["quote the date"]),
    ({"containers": [{"$patch": "replace"}, {"name": "app"}]}, ["lose its image"]),
    ({"tolerations": "dedicated"}, ["key=value:Effect"]),
    ({"tolerations": "a=b:NoSchedul"}, ["tolerations[0].effect", "did you mean NoSchedule"]),
    ({"tolerations": [{"key": "a", "operator": "Exists", "value": "b"}]}, ["takes no value"]),
    ({"tolerations": [{"effect": "NoSchedule"}]}, ["key is missing"]),
    ({"tolerations": [{"key": "a", "toleration_seconds": 1}]}, ["NoExecute"]),
    ({"tolerations": [{"key": "a", "toleration_seconds": "soon"}]}, ["whole number"]),
    ({"tolerations": [{"$patch": "delete"}]}, ["add the fields to match"]),
    ({"tolerations": [{"key": "a", "$patch": "remove"}]}, ["replace or delete"]),
    ({"$patch": "replace"}, ["whole pod"]),
    ({"spec": {"nodeSelecter": {}}}, ["spec.nodeSelecter", "did you mean nodeSelector"]),
    ({"zzzz": ""}, ["unknown key", "the nearest are"]),
    ({"log_level": "INFO"}, ["log_level: unknown key", "ignore"]),
    ({"replicas": 2}, ["replicas: unknown key", "ignore"]),
    ({"resources": {"requests": {"storage": "1Gi"}}}, ["requests.storage", "did you mean ephemeral-storage?"]),
    ({"containers": {"a": {"resources": {"limits": {"storage": 1}}}}}, ["limits.storage", "ephemeral-storage"]),
    ({"volumes": [{"empty_dir": {}}]}, ["volumes[0]", "name is missing"]),
    ({"volumes": [{"name": "v", "empty_dir": {}, "secret": {}}]}, ["volumes[v]", "both emptyDir and secret"]),
    ({"topology_spread_constraints": [{"topology_key": "z", "max_skew": 1}]}, ["whenUnsatisfiable is missing"]),
    ({"affinity": required_affinity({})}, ["matches no node"]),
    ({"resources": {"limits": {"memory": "512MB"}}}, ["resources.limits.memory", "512Mi", "512M "]),
    ({"resources": {"limits": {"memory": "1 Gi"}}}, ["write 1Gi"]),
    ({"resources": {"limits": {"cpu": "0,5"}}}, ["point"]),
    ({"resources": {"limits": {"cpu": -1}}}, ["out of range"]),
    ({"resources": {"limits": {"memroy": 1}}}, ["did you mean memory"]),
    ({"container": "ap"}, ["no container 'ap'", "did you mean app"]),
    ({"containers": {"app": None}}, ["keep at least one"]),
    ({"containers": [{"name": "new", "args": []}]}, ["the pod has app", "give its image"]),
    ("just words", ["expected a mapping"]),
    ({"env": {"PW": ["hunter2"]}}, ["env[PW]", "a list"]),
    ({"env": {"PW": {"hunter2": "hunter2"}}}, ["env.PW", "one source"]),
    ({"env": {"PW": {"secrett": {"name": "s"}}}}, ["did you mean secret"]),
    ({"env": {"PW": {"secret": {"name": "s"}, "field": {"path": "p"}}}}, ["env.PW", "both secret and field"]),
    ({"env": {"PW": {"secret": {"key": "k"}}}}, ["env.PW.secret", "name is missing"]),
    ({"env": {"PW": {"secret": "hunter2"}}}, ["env.PW.secret", "expected a mapping"]),
    ({"env": {"PW": {"secret": {"name": "s", "key": "k", "prefix": "P"}}}}, ["either key or prefix"]),
    ({"env": {"PW": "hunter2$(B)", "B": "$(PW)"}}, ["PW, B", "circle"]),
    (
        {"env": [{"name": "PW", "value": "hunter2", "value_from": {"field_ref": {"field_path": "p"}}}]},
        ["env[PW]", "both"],
    ),
    ({"env": [{"name": "PW=hunter2"}]}, ["env[PW]", "'='"]),
    ({"env": ["PW=hunter2"]}, ["env[0]", "expected a mapping"]),
    ({"env": "PW: 'hunter2"}, ["not valid YAML"]),
    ({"env": "PW: *hunter2"}, ["quote text that starts with *"]),
    ({"env": "PW: !hunter2"}, ["quote text that starts with !"]),
]


@pytest.mark.parametrize(("layer", "words"), ERRORS)
def test_errors(layer, words):
    with pytest.raises(PodspecError) as error:
        merge(pod(), {}, layer)
    assert [word for word in ["layer 2", *words] if word not in str(error.value)] == []
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("layer", [{"env": {"A": 1}}, {"env": {"A": 1}, "containers": {"app": {"image": "new"}}}])
def test_the_main_container_is_never_guessed(layer):
    with pytest.raises(PodspecError, match=r"proxy, app.*`container: NAME`"):
        merge(pod("proxy", "app"), layer)


def test_a_request_above_its_limit_names_both_origins():
    target = merge(pod(), {"resources": {"requests": {"memory": "1Gi"}}})
    with pytest.raises(PodspecError, match=r"request 1Gi \(from the target\) .* limit 1G \(from layer 1\)"):
        merge(target, {"resources": {"limits": {"memory": "1G"}}}, {"resources": {"limits": {"cpu": 1}}})


def test_256_terms_are_the_limit():
    def terms(key, count):
        return {"affinity": required_affinity(*({key: str(value)} for value in range(count)))}

    assert str(merge(pod(), terms("a", 16), terms("b", 16))).count("matchExpressions") == 256
    with pytest.raises(PodspecError, match="272 affinity terms and the limit is 256"):
        merge(pod(), terms("a", 16), terms("b", 17))


PAST_THE_LIMITS = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (300 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._layers.layers import read_layers
from ansible_collections.podspec.core.plugins.plugin_utils._values import to_plain

bomb = "a0: &a0 [xxxxxxxxxxxxxxxx]\\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\\n" for n in range(40))
shared = ["x" * 1000]
for _ in range(40):
    shared = [shared] * 3
endless = []
endless.append(endless)
for layer in (
    "#" * (2**20 + 1),
    bomb,
    {"spec": {"future": shared}},
    {"env": {"A": "x" * 600_000, "B": "x" * 600_000}},
    "[" * 500_000,
    '{"spec": {"future": ' + "[" * 65 + "]" * 65 + "}}",
    endless,
):
    try:
        read_layers(to_plain(layer), "layer", print)
    except PodspecError as error:
        print("size" if "1 MiB" in str(error) else "depth" if "64 levels" in str(error) else error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a memory cap that the kernel enforces")
def test_input_past_a_limit_is_refused_under_a_memory_cap():
    output = subprocess.check_output([sys.executable, "-c", PAST_THE_LIMITS], cwd=BUILD, text=True)
    assert [line for line in output.splitlines() if "passed on" not in line] == ["size"] * 4 + ["depth"] * 3


@pytest.mark.parametrize(
    ("target", "options", "words"),
    [
        ({"template": {"spec": pod()}}, {}, "part of a workload"),
        ({"kind": "Pod", "metadata": "p", "spec": pod()}, {}, "metadata is text"),
        ({"kind": "Job", "spec": {"selector": "a=b", "template": {"spec": pod()}}}, {}, "selector is text"),
        (pod(nodeSelector="a: b"), {}, "the target holds text here"),
        (pod(), {"replace": ["toleration"]}, "did you mean tolerations"),
    ],
)
def test_a_bad_target_or_option(target, options, words):
    with pytest.raises(PodspecError, match=words):
        merge(target, {"node_selector": "a=b"}, **options)


@pytest.mark.parametrize(("memory", "count"), [("512m", 1), ("0.5", 1), ("1.1Gi", 0)])
def test_only_thousandths_of_a_byte_draw_a_warning(memory, count):
    warnings = []
    merge(pod(), {"resources": {"limits": {"memory": memory}}}, warnings=warnings)
    assert len(warnings) == count
