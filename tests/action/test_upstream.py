"""What the collection uses of other projects' internals. A failure here names the file that has to follow them."""

import inspect
import re
from importlib import import_module

import pytest

from tools.binaries import ROOT

pytestmark = pytest.mark.matrix

ANSIBLE_SIDE = "plugins/plugin_utils/_ansible.py"
KUBERNETES_SIDE = "plugins/module_utils/_cluster/connection.py"
ACTION = "ansible.plugins.action:ActionBase"
HELPERS = "ansible_collections.kubernetes.core.plugins.module_utils.k8s.client"
# Each entry has our file, their function, and the arguments by position and by name that we pass.
CALLS = [
    (ANSIBLE_SIDE, f"{ACTION}._execute_module", 3, ["task_vars"]),
    (ANSIBLE_SIDE, f"{ACTION}._compute_environment_string", 2, []),
    (ANSIBLE_SIDE, f"{ACTION}._find_needle", 3, []),
    (ANSIBLE_SIDE, f"{ACTION}._remove_tmp_path", 2, []),
    (ANSIBLE_SIDE, "ansible.plugins.shell:ShellBase.build_module_command", 4, []),
    (ANSIBLE_SIDE, "ansible.playbook.role:Role.get_default_vars", 1, []),
    (KUBERNETES_SIDE, f"{HELPERS}:_create_auth_spec", 0, ["kubeconfig", "context"]),
    (KUBERNETES_SIDE, f"{HELPERS}:_create_configuration", 1, []),
    (KUBERNETES_SIDE, f"{HELPERS}:_create_headers", 0, ["impersonate_user"]),
    (KUBERNETES_SIDE, f"{HELPERS}:_set_header", 3, []),
    (KUBERNETES_SIDE, "kubernetes.config.kube_config:KubeConfigMerger", 1, []),
    (KUBERNETES_SIDE, "kubernetes.config.kube_config:KubeConfigLoader", 2, []),
]
# Each entry has our file, their function, and a pattern for the words in its source on which we rely.
STEPS = [
    (ANSIBLE_SIDE, f"{ACTION}._execute_module", r"self._used_interpreter = \w*shebang"),
    (ANSIBLE_SIDE, f"{ACTION}._execute_module", "environment_string = self._compute_environment_string"),
    (ANSIBLE_SIDE, f"{ACTION}._execute_module", r"build_module_command\(\s*environment_string,\s*\w*shebang"),
    (KUBERNETES_SIDE, f"{HELPERS}:get_api_client", "_create_auth_spec"),
    (KUBERNETES_SIDE, f"{HELPERS}:get_api_client", "_create_configuration"),
    (KUBERNETES_SIDE, f"{HELPERS}:get_api_client", "_create_headers"),
]
INTERNALS = {
    ANSIBLE_SIDE: r"self\._(task|templar|loader|play_context|display|connection\._?(shell|transport|become)"
    r"|execute_module|find_needle|remove_tmp_path|used_interpreter|compute_environment_string|parse_returned_data)\b",
    KUBERNETES_SIDE: r"\._create_(auth_spec|configuration|headers)\b|\.rest_client\b",
}


def upstream(name, our_file):
    module, _colon, path = name.partition(":")
    value = import_module(module)
    for attribute in path.split("."):
        assert hasattr(value, attribute), f"{name} is gone; change {our_file}"
        value = getattr(value, attribute)
    return value


@pytest.mark.parametrize(("our_file", "name", "positional", "keywords"), CALLS)
def test_their_function_takes_our_arguments(our_file, name, positional, keywords):
    signature = inspect.signature(upstream(name, our_file))
    try:
        signature.bind(*[None] * positional, **dict.fromkeys(keywords))
    except TypeError as error:
        pytest.fail(f"{name} is now {signature} ({error}); change {our_file}")


@pytest.mark.parametrize(("our_file", "name", "words"), STEPS)
def test_their_function_takes_the_step_that_we_rely_on(our_file, name, words):
    assert re.search(words, inspect.getsource(upstream(name, our_file))), (
        f"{name} no longer has `{words}`; check {our_file}"
    )


@pytest.mark.parametrize("our_file", INTERNALS)
def test_no_other_file_uses_their_internals(our_file):
    folders = ["action", "plugin_utils"] if our_file == ANSIBLE_SIDE else [""]
    files = [path for folder in folders for path in (ROOT / "plugins" / folder).rglob("*.py")]
    users = [str(path.relative_to(ROOT)) for path in files if re.search(INTERNALS[our_file], path.read_text())]
    assert users == [our_file]
