"""Whatever plain Helm installs, the role installs, and the stored objects differ only by the settings."""

import json

import pytest
import yaml

from tests.support.charts import SETTINGS, differences_from_plain_helm, pod_spec, write_chart, write_files
from tools.objects import workload

pytestmark = pytest.mark.slow

# Each is a value as a template may spell it, indented to follow a key at the margin.
SPELLINGS = [
    ">\n  run a \\\n    --flag \\\n    --other\n  echo done",
    ">-\n  one\n  line\n\n  two",
    ">+\n  kept\n\n",
    ">2\n    indented\n  first\n\n  last",
    "|\n\n  after a blank line",
    "|+\n  kept \n\n",
    '"next\\u0085line \\u2028 \\U0001F600 é"',
    "plain\n  on two lines",
    "'a: #b'",
    "2020-01-02",
    "1:30",
    "!!str 012",
]
HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME}\n"
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
  annotations: &notes {on: call, 1.10: old}
spec:
  replicas: 0
  selector: {matchLabels: &labels {app: NAME}}
  template:
    metadata: {labels: *labels, annotations: *notes}
    spec:
      containers:
        - name: app
          image: app
          stdin: y
          resources: {limits: {memory: 1e9}}
          securityContext: {runAsUser: , runAsGroup: 1e+09}
          args:
"""


def indented(text, width):
    return text.replace("\n", "\n" + " " * width).rstrip(" ")


def awkward_chart():
    data = "data:\n" + "".join(f"  key{index}: {indented(text, 2)}\n" for index, text in enumerate(SPELLINGS))
    arguments = "".join(f"            - {indented(text, 12)}\n" for text in SPELLINGS)
    hook = HEAD.replace("NAME}", "hook, annotations: {helm.sh/hook: pre-install}}")
    first = "{apiVersion: v1, kind: ConfigMap, metadata: {name: first}, data: &data {a: b}}"
    second = "{apiVersion: v1, kind: ConfigMap, metadata: {name: second}, data: *data}"
    return {
        "templates/text.yaml": HEAD.replace("NAME", "text") + data,
        "templates/unended.yaml": HEAD.replace("NAME", "unended") + "data:\n  last: |\n    no line break",
        "templates/kept.yaml": HEAD.replace("NAME", "kept") + "data:\n  last: |+\n    its line breaks\n",
        "templates/hook.yaml": f"{hook}{data}  last: |\n    no line break",
        "templates/web.yaml": DEPLOYMENT.replace("NAME", "web") + arguments,
        "templates/json.yaml": json.dumps(workload("Deployment", "json", "", replicas=0, hostname="a")),
        "templates/list.yaml": f"apiVersion: v1\nkind: List\nitems:\n- {first}\n- {second}\n- "
        + indented(DEPLOYMENT.replace("NAME", "listed"), 2),
        "templates/nothing.yaml": "# Only a comment.\n---\napiVersion: v1\nkind: List\nitems: []\n",
    }


def crd(group):
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    names = {"plural": "things", "kind": "Thing"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"things.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": [version]},
    }


def test_every_spelling_is_stored_as_plain_helm_stores_it(shop, kube, namespace):
    shop.chart = write_chart(shop.home / "awkward", awkward_chart())
    compared, differences = differences_from_plain_helm(shop, kube)
    assert (compared, differences) == (9, {})
    assert pod_spec(kube, namespace)["containers"][0]["args"][0] == "run a \\\n  --flag \\\n  --other\necho done\n"
    assert not shop.deploy(SETTINGS)["changed"]


def test_a_chart_with_only_crds(shop, kube, namespace):
    definition = crd(f"{namespace}.example.com")
    shop.chart = write_chart(shop.home / "definitions", {"crds/things.yaml": json.dumps(definition)})
    assert shop.deploy(SETTINGS)["changed"]
    kube.delete(kube.get(definition))


def test_values_survive_the_install_that_brings_the_crds(shop, kube, namespace):
    definition = crd(f"{namespace}.example.com")
    thing = {"apiVersion": f"{namespace}.example.com/v1", "kind": "Thing", "metadata": {"name": "one"}}
    files = {"crds/things.yaml": json.dumps(definition), "templates/thing.yaml": json.dumps(thing)}
    shop.chart = write_chart(shop.home / "both", {**files, "templates/web.yaml": awkward_chart()["templates/web.yaml"]})
    if shop.major == 4:
        listed = write_files(shop.chart, {"templates/list.yaml": awkward_chart()["templates/list.yaml"]})
        assert "Helm 4 splits the List in both/templates/list.yaml" in shop.deploy(SETTINGS)["msg"]
        (listed / "templates/list.yaml").unlink()
    assert shop.deploy(SETTINGS)["changed"]
    assert pod_spec(kube, namespace)["containers"][0]["args"][0] == yaml.safe_load(f"{SPELLINGS[0]}\n")
    kube.delete(definition)


def test_the_users_renderer_takes_more_than_a_chart_file_may_hold(shop, kube, namespace):
    write_files(
        shop.chart, {"templates/big.yaml": f'{HEAD.replace("NAME", "big")}{{{{ repeat 60000 "#{"é" * 50}\\n" }}}}'}
    )
    theirs = shop.add_renderer('#!/bin/sh\ngrep -v é | sed "s/small/huge/"\n')
    assert shop.deploy(SETTINGS, post_renderer=theirs)["changed"]
    assert {"name": "SIZE", "value": "huge"} in pod_spec(kube, namespace)["containers"][0]["env"]


@pytest.mark.parametrize(("shop", "kind"), [(3, "Pod"), (4, "Job")], indirect=["shop"])
def test_a_pod_that_cannot_change_is_left_alone(shop, kube, namespace, kind):
    once = workload("Job", "once", namespace)
    if kind == "Pod":
        once = {**once, "apiVersion": "v1", "kind": "Pod", "spec": once["spec"]["template"]["spec"]}
    write_files(shop.chart, {"templates/once.yaml": yaml.safe_dump(once)})

    def selector():
        spec = kube.get(once)["spec"]
        return (spec["template"]["spec"] if kind == "Job" else spec)["nodeSelector"]

    assert not shop.deploy({"node_selector": "pool=shared"})["warnings"]
    for changed in (True, False):
        result = shop.deploy({"node_selector": "pool=new"})
        assert result["changed"] == changed
        assert [each.startswith(f"{kind} {namespace}/once exists") for each in result["warnings"]] == [True]
    assert (pod_spec(kube, namespace)["nodeSelector"], selector()) == ({"pool": "new"}, {"pool": "shared"})

    kube.request("DELETE", kube._path_of(once), {"gracePeriodSeconds": 0, "propagationPolicy": "Background"})
    assert not shop.deploy({"node_selector": "pool=new"})["warnings"]
    assert selector() == {"pool": "new"}
