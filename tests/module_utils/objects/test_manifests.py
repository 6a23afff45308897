"""Manifest text, with kubectl's reading as the oracle."""

import json
import subprocess

import pytest

from ansible_collections.podspec.core.plugins.module_utils._objects.manifests import read_manifests
from tools.binaries import program

WORDS = "y n N yes yEs NO oFF tRUE 0644 089 0o17 0x1F 0b11 1_000 +1 1e3 1.50 .5 1e999 1:30 2026-01-02 _1 1.2.3 - ~"
POD = """\
apiVersion: v1
kind: Pod
metadata: {name: NAME, labels: {app: NAME}}
spec:
  containers:
    - name: NAME
      image: old
      image: new
      envFrom: [{secretRef: {name: NAME, optional: y}}]
      ports: [{containerPort: 8_080}]
"""


def as_kubectl_reads(text):
    command = [program("kubectl"), "patch", "--local", "--filename=-", "--type=merge", "--patch={}", "--output=json"]
    return json.loads(subprocess.run(command, input=text, capture_output=True, text=True, env={}, check=True).stdout)


def test_words_are_typed_as_kubectl_types_them(programs):
    words = "".join(f"  word{index}: [{word}]\n" for index, word in enumerate(WORDS.split()))
    text = f"apiVersion: example.com/v1\nkind: Words\nmetadata: {{name: words}}\nspec:\n{words}"
    (ours,) = read_manifests(text, "definition", pytest.fail)
    assert json.dumps(ours, sort_keys=True) == json.dumps(as_kubectl_reads(text), sort_keys=True)


def test_the_last_of_two_keys_counts_with_a_warning(programs):
    warnings, text = [], POD.replace("NAME", "web")
    assert read_manifests(text, "definition", warnings.append) == [as_kubectl_reads(text)]
    assert read_manifests('{"kind": "A", "kind": "B"}', "definition", warnings.append) == [{"kind": "B"}]
    assert [warning.partition(";")[0] for warning in warnings] == [
        "definition: the key 'image' is given twice in the mapping at line 6",
        "definition: the key 'kind' is given twice",
    ]


@pytest.mark.parametrize("word", ["y", "1e3"])
def test_a_word_stays_text_in_a_field_that_takes_only_text(word):
    (pod,) = read_manifests(POD.replace("NAME", word), "definition", [].append)
    assert pod["metadata"] == {"name": word, "labels": {"app": word}}
    assert pod["spec"]["containers"][0]["envFrom"] == [{"secretRef": {"name": word, "optional": True}}]
