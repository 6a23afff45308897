"""The JSON Schema accepts every example, and agrees with the code about common mistakes."""

import importlib
import json

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._selection.components import read_components
from tests.support.docs import code_blocks, manual_pages
from tools import plugin_docs
from tools.binaries import ROOT
from tools.generate_docs import SCHEMA

# The environments for other versions of ansible-core collect this file too, and lack the package.
jsonschema = pytest.importorskip("jsonschema")


@pytest.fixture(scope="module")
def problems():
    schema = json.loads(SCHEMA.read_text())
    jsonschema.Draft7Validator.check_schema(schema)

    def problems(value, definition=None):
        chosen = {"definitions": schema["definitions"], "$ref": f"#/definitions/{definition}"} if definition else schema
        return [
            f"{error.json_path}: {error.message}" for error in jsonschema.Draft7Validator(chosen).iter_errors(value)
        ]

    return problems


def examples():
    texts = [(page, block) for page in manual_pages() for block in code_blocks(page)]
    for name in plugin_docs.module_names():
        module = importlib.import_module(f"ansible_collections.podspec.core.plugins.modules.{name}")
        texts.append((name, module.EXAMPLES))
    texts += [(path, path.read_text()) for path in ROOT.glob("examples/**/*.yml")]
    return [(str(place), document) for place, text in texts for document in yaml.safe_load_all(text)]


def test_every_example_is_accepted(problems):
    all_examples = examples()
    assert len(all_examples) > 50
    assert [(place, problem) for place, example in all_examples for problem in problems(example)] == []


def test_the_examples_that_are_only_some_options_of_a_task_are_accepted(problems):
    options = {name for module in plugin_docs.module_names() for name in plugin_docs.module_options(module)}
    parts = [example for _place, example in examples() if isinstance(example, dict) and example.keys() <= options]
    assert len(parts) >= 3
    for part in parts:
        assert not all(problems({f"podspec.core.{module}": part}) for module in plugin_docs.module_names()), part


def test_the_layers_in_the_examples_of_filters_are_accepted(problems):
    tasks = [task for block in code_blocks("docs/reference/layers.md") for task in yaml.safe_load(block)]
    variables = [task["vars"] for task in tasks]
    layers = [given[name] for given in variables for name in given.keys() & {"layer", "defaults", "component"}]
    layers += [{"env": given["variables"]} for given in variables if "variables" in given]
    assert len(layers) >= 5
    assert [problem for layer in layers for problem in problems(layer, "layer")] == []


def test_each_roles_defaults_are_accepted(problems):
    for role in plugin_docs.role_names():
        assert problems(yaml.safe_load((ROOT / "roles" / role / "defaults/main.yml").read_text())) == []


RIGHT = """
- {name: web, settings: {nodeSelector: {pool: a, old: null, spot: true}, priority_class: high}}
- {name: web, settings: ["node_selector: {a: b}", {tolerations: "a=b:noschedule,c:NoExecute"}]}
- {name: web, settings: {tolerations: [{$patch: replace}, "a:NoSchedule", {key: b, toleration_seconds: "30"}]}}
- {name: web, settings: {tolerations: {key: a, operator: exists}, image_pull_secrets: [a], unpin: pool}}
- {name: web, settings: {resource_requirements: {limits: {cpu: 0.5, nvidia.com/gpu: 1, memory: {at_least: 1Gi}}}}}
- {name: web, settings: {env: {A: 1.5, B: null, C: {config_map: {name: c, key: k}}, D: {field: {path: a}}}}}
- {name: web, settings: {containers: {"*": {args: [{$patch: replace}, -v]}, old: null}, autopilot: true}}
- {name: web, settings: {containers: [{name: a, ports: [{container_port: 80}], env: [{name: A, value: b}]}]}}
- {name: web, settings: {topology_spread_constraints: [{topology_key: zone, max_skew: 1, label_selector: $own}]}}
- {all: true, kind: [deploy], exclude: {name: db, optional: true}, owned: skip, strategy: Recreate}
- {label_selector: {app: a}, parts: {kafka: {node_selector: a=b}}, strategy: {rolling_update: {max_surge: 25%}}}
"""
WRONG = """
- {nme: web}
- {kind: Deployment}
- {name: web, node_selector: {a: b}}
- {name: web, owned: folow}
- {name: web, optional: maybe}
- {all: true, exclude: [{nmae: db}]}
- {name: web, strategy: {type: Recreat}}
- {name: web, parts: {kafka: {node_selctor: a=b}}}
- {name: web, settings: {node_selecter: {a: b}}}
- {name: web, settings: [{node_selector: {version: 1.10}}]}
- {name: web, settings: {node_selector: [a]}}
- {name: web, settings: {tolerations: "a=b"}}
- {name: web, settings: {tolerations: ["a=b:NoSchedul"]}}
- {name: web, settings: {tolerations: [{key: a, efect: NoSchedule}]}}
- {name: web, settings: {tolerations: [{key: a, toleration_seconds: soon}]}}
- {name: web, settings: {resources: {limit: {memory: 1Gi}}}}
- {name: web, settings: {resources: {limits: {memory: 512MB}}}}
- {name: web, settings: {resources: {limits: {memroy: 1Gi}}}}
- {name: web, settings: {resources: {limits: {memory: {at_lest: 1Gi}}}}}
- {name: web, settings: {env: {A: {secrt: {name: a}}}}}
- {name: web, settings: {env: {A: {secret: {name: a, kye: b}}}}}
- {name: web, settings: {containers: {app: {imag: a}}}}
- {name: web, settings: {autopilot: {compute_class: Large}}}
"""


@pytest.mark.parametrize("component", yaml.safe_load(RIGHT), ids=json.dumps)
def test_what_the_code_takes_is_accepted(problems, component):
    assert read_components([component], "components", pytest.fail)
    assert problems({"workloads_components": [component]}) == []


@pytest.mark.parametrize("component", yaml.safe_load(WRONG), ids=json.dumps)
def test_what_the_code_refuses_is_marked(problems, component):
    with pytest.raises(PodspecError):
        read_components([component], "components", pytest.fail)
    assert problems({"workloads_components": [component]})


@pytest.mark.parametrize(
    "variables",
    [
        {"workloads_defualts": {}},
        {"workloads_preflight": "strikt"},
        {"workloads_accept": ["to_few"]},
        {"check_accept": [{"name": "web"}]},
        {"helm_node_pools": [{"name": "gpu"}]},
        {"awx_components": {"wbe": {}}},
        {"admission_settings": {"toleration": []}},
        [{"hosts": "all", "roles": [{"role": "podspec.core.awx", "awx_wait_timeout": "long"}]}],
        [{"hosts": "all", "tasks": [{"block": [{"podspec.core.apply": {"component": []}}]}]}],
    ],
    ids=json.dumps,
)
def test_a_mistake_in_a_variable_or_an_option_is_marked(problems, variables):
    assert problems(variables)


def test_templates_and_other_variables_pass(problems):
    amounts = {"resources": {"limits": {"memory": "{{ size }}Gi"}}}
    variables = {"workloads_preflight": "{{ mode }}", "workloads_wait": "{{ waits }}", "workloads_defaults": amounts}
    assert problems({**variables, "workloads_components": ["{{ web }}"], "mine": 1, "check_mode": True}) == []
