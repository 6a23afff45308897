"""What `make docs` writes is current, and the fragments that it reads name every key that the code takes."""

import re

import pytest

from ansible_collections.podspec.core.plugins.module_utils._layers.layers import LAYER, layer_key
from ansible_collections.podspec.core.plugins.module_utils._selection.components import COMPONENT_KEYS
from tools import plugin_docs
from tools.binaries import ROOT
from tools.generate_docs import generated_files


def test_the_generated_files_are_current():
    stale = [str(path.relative_to(ROOT)) for path, text in generated_files() if path.read_text() != text]
    assert stale == [], "run `make docs`"


def test_the_layer_fragment_names_every_key():
    keys = plugin_docs.fragment_options("layer")["defaults"]["suboptions"]
    of_a_pod = plugin_docs.description(keys["spec"]) + plugin_docs.description(keys["metadata"])
    assert set(map(layer_key, [*keys, *re.findall(r"C\((\w+)\)", of_a_pod)])) == set(LAYER.fields)


def test_the_components_fragment_names_every_key():
    assert set(plugin_docs.fragment_options("components")["components"]["suboptions"]) == set(COMPONENT_KEYS)


@pytest.mark.parametrize("module", plugin_docs.module_names())
def test_a_module_that_takes_a_layer_or_components_lists_their_keys(module):
    options = plugin_docs.module_options(module)
    shared = options.keys() & {"defaults", "components", "node_pools"}
    assert [name for name in shared if "suboptions" not in options[name]] == []


@pytest.mark.parametrize(
    "page",
    [["-t", "filter", "podspec.core.merge"], ["podspec.core.apply"], ["-t", "role", "podspec.core.workloads"]],
    ids=["filter", "module", "role"],
)
def test_ansible_doc_shows_the_keys_of_a_layer(offline_ansible, page):
    shown = offline_ansible.command("ansible-doc", *page).text
    assert "Node label keys to remove from the node selector" in shown
    assert "termination_grace_period_seconds" in shown
