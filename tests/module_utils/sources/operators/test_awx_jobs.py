"""The job pod override, and the forms in which values reach the operator."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._layers.layers import read_numbered_layers
from ansible_collections.podspec.core.plugins.module_utils._schema.shapes import CONTAINER, TEMPLATE
from ansible_collections.podspec.core.plugins.module_utils._sources.custom import forms
from ansible_collections.podspec.core.plugins.module_utils._sources.operators.awx_jobs import pod_spec_override
from ansible_collections.podspec.core.plugins.module_utils._sources.operators.awx_override import Override
from tests.support.awx import SETTING, WORKER_REQUESTS, evaluated, launched
from tests.support.docs import code_blocks
from tests.support.layers import merge
from tools.binaries import ROOT

WORKER = {"name": "worker", "resources": {"requests": WORKER_REQUESTS}}
SIDECAR = {"name": "proxy", "image": "proxy:1"}
SOFT = "preferredDuringSchedulingIgnoredDuringExecution"


def override(*layers, warnings=None):
    warn = pytest.fail if warnings is None else warnings.append
    return pod_spec_override(read_numbered_layers(layers, warn), warn)


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        ("", {}),
        ({"service_account_name": "default", "resources": {"requests": {"cpu": 0.25}}}, {}),
        ({"node_selector": "a=b"}, {"spec": {"nodeSelector": {"a": "b"}}}),
        ({"labels": {"team": 1}}, {"metadata": {"labels": {"team": "1"}}}),
        ("{apiVersion: v1, kind: Pod, metadata: {namespace: jobs}}", {"metadata": {"namespace": "jobs"}}),
        ({"containers": [SIDECAR]}, {"spec": {"containers": [WORKER, SIDECAR]}}),
        (
            {"containers": [{"$patch": "replace"}, SIDECAR, WORKER], "env": {"A": 1}},
            {"spec": {"containers": [{**WORKER, "env": [{"name": "A", "value": "1"}]}, SIDECAR]}},
        ),
        (
            {"affinity": {"pod_anti_affinity": {SOFT: []}}},
            {"spec": {"affinity": {"podAntiAffinity": {SOFT: []}}}},
        ),
    ],
)
def test_the_override_is_the_smallest(layer, expected):
    assert override(layer) == expected


@pytest.mark.parametrize(
    "layer",
    [
        {"resources": {"requests": {"cpu": None}, "limits": {"nvidia.com/gpu": 1}}, "tolerations": "gpu:NoSchedule"},
        {"containers": {"proxy": {"image": "proxy:1"}, "*": {"env": {"A": "b"}}}, "env": {"ONLY": "worker"}},
        {"automount_service_account_token": True, "init_containers": [SIDECAR], "annotations": {"a": "{{ b }}"}},
        {"autopilot": True, "resources": {"limits": {"memory": "2Gi"}}},
    ],
)
def test_awxs_merge_of_the_override_gives_the_intended_pod(layer):
    assert launched(override(layer)) == merge(launched({}), {"container": "worker"}, layer) != launched({})


def test_what_awx_overwrites_is_left_out_with_a_warning():
    warnings = []
    mine = {"containers": {"worker": {"image": "mine", "args": ["x"]}}, "restart_policy": "Always"}
    assert override({"metadata": {"name": "mine"}}, mine, warnings=warnings) == {}
    assert sorted(warning.partition(": left out")[0] for warning in warnings) == [
        "layer 1: metadata.name",
        "layer 2: containers[worker].args",
        "layer 2: containers[worker].image",
        "layer 2: spec.restartPolicy",
    ]


@pytest.mark.parametrize(
    ("layer", "message"),
    [
        ({"containers": {"worker": None, "other": {"image": "x"}}}, "layer 1: .*worker"),
        ({"containers": {"workr": {"env": {"A": "b"}}}}, "did you mean worker"),
        ({"resources": {"limits": {"cpu": "100m"}}}, "request 250m .* above its limit 100m"),
        ({"spec": {"automount_service_account_token": None}}, "layer 1: automountServiceAccountToken: .*cannot remove"),
    ],
)
def test_a_pod_that_awx_could_not_run_is_refused(layer, message):
    with pytest.raises(PodspecError, match=message):
        override(layer)


PIECES = [*"{}%#'\"\\\n\r\t\x00\x85\u2028é😀 :-y~", "{{ 7*7 }}", "{% if %}", "no", "null", "1e3", "010", r"\x7b", "'''"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@given(TEXTS)
def test_any_text_survives_the_operator(text):
    env = [{"name": "A", "value": text}, {"name": "B", "valueFrom": {"secretKeyRef": {"key": text, "optional": True}}}]
    written = forms.TEXT.write(CONTAINER.fields["env"], env, None)
    pasted = "".join(f"  {line}\n" for line in ["- name: OWN", *evaluated(written).splitlines()])
    assert yaml.safe_load(f"env:\n{pasted}")["env"][1:] == env == forms.read_text(CONTAINER.fields["env"], written)

    pod = {"metadata": {"annotations": {"a": text}}, "spec": {"hostNetwork": False}}
    literal, settings = Override().write(TEMPLATE, pod, None), {}
    exec(yaml.safe_load(f"settings: |\n    {SETTING} = {evaluated(literal)}\n")["settings"], settings)
    assert json.loads(settings[SETTING]) == pod
    assert Override().read(TEMPLATE, literal)["metadata"] == pod["metadata"]


def test_the_examples_run(offline_ansible):
    _play, _install, tasks, result = map(yaml.safe_load, code_blocks("docs/reference/awx.md"))
    documented = yaml.safe_load(yaml.safe_load((ROOT / "plugins/filter/awx_pod_spec.yml").read_text())["EXAMPLES"])
    assert offline_ansible.play([*documented, *tasks], keep="override").kept == result
