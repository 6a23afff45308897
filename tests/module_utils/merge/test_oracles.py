"""The merge against the real API server and the real kubectl."""

import json
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.podspec.core.plugins.module_utils._schema.quantity import canonical_quantity
from tests.support import layers
from tests.support.layers import merge
from tools.binaries import program
from tools.generate_schema import TABLE, render_table
from tools.objects import workload


def test_the_schema_table_is_current(kube):
    assert TABLE.read_text() == render_table(kube), "run `make schema`"


@given(layers.POD_SPECS, layers.LAYERS, layers.LAYERS)
def test_the_api_server_accepts_the_result(kube, spec, first, second):
    merged = merge(workload("Deployment", "w", "default", **spec), first, second)
    stored = kube.create(merged, dry_run=True)["spec"]["template"]["spec"]
    assert stored.get("nodeSelector") == merged["spec"]["template"]["spec"].get("nodeSelector")


def order_aside(value, key=None):
    if isinstance(value, dict):
        return {name: order_aside(item, name) for name, item in value.items()}
    if isinstance(value, list) and key not in ("args", "hostnames"):
        return sorted(json.dumps(order_aside(item), sort_keys=True) for item in value)
    return value


SHARED_RULES = layers.pod_specs(layers.SHARED_CONTAINER_FIELDS, layers.SHARED_POD_FIELDS)


@settings(max_examples=50)
@given(SHARED_RULES, SHARED_RULES)
def test_kubernetes_own_rules_agree_with_kubectl(programs, spec, patch):
    target = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": spec}
    command = [program("kubectl"), "patch", "--local", "-f-", "-ojson", "--patch", json.dumps({"spec": patch})]
    patched = subprocess.check_output(command, input=json.dumps(target), text=True, env={"KUBECONFIG": "/dev/null"})
    assert order_aside(merge(target, {"spec": patch})["spec"]) == order_aside(json.loads(patched)["spec"])


NUMBERS = st.builds(
    "{}{}".format,
    st.integers(0, 5000) | st.sampled_from([1000, 1024, 10**6]),
    st.sampled_from(["", ".5", ".25", ".125", ".500", ".0001"]),
)
UNITS = st.sampled_from(["", "n", "u", "m", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti", "e3", "E4", "e-2"])


@settings(max_examples=40)
@given(st.lists(st.builds("{}{}".format, NUMBERS, UNITS), min_size=25, max_size=25))
def test_quantities_come_out_as_the_api_server_stores_them(kube, quantities):
    def stored(amounts):
        containers = [
            {"name": f"c{n}", "image": "i", "resources": {"limits": {"cpu": cpu}}} for n, cpu in enumerate(amounts)
        ]
        answer = kube.create(workload("Deployment", "w", "default", containers=containers), dry_run=True)
        return [entry["resources"]["limits"]["cpu"] for entry in answer["spec"]["template"]["spec"]["containers"]]

    ours = [canonical_quantity(quantity) for quantity in quantities]
    # A dry run parses a quantity once, but storing it and reading it back parses it twice.
    assert ours == stored(ours) == stored(stored(quantities))
