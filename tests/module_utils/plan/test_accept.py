"""The option `accept`."""

import re

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError, no_warning
from ansible_collections.podspec.core.plugins.module_utils._findings.finding import Code
from ansible_collections.podspec.core.plugins.module_utils._findings.refusal import accept_entry
from ansible_collections.podspec.core.plugins.module_utils._objects.reference import ObjectRef
from ansible_collections.podspec.core.plugins.module_utils._plan.accept import read_accept
from ansible_collections.podspec.core.plugins.module_utils._selection.selector import SELECTOR_KEYS
from ansible_collections.podspec.core.plugins.module_utils._transport import pack, unpack
from tests.support.asking import asked, saved
from tests.support.host import Host
from tests.support.placement import node, pod
from tools.objects import workload

TYPO = {"node_selector": "pool=nowhere"}
# Each of these leaves out a DaemonSet named web that is pinned to the shared pool.
OTHER_OBJECTS = {
    "kind": "sts",
    "namespace": "elsewhere",
    "namespace_selector": "team=other",
    "name": "wep",
    "label_selector": "tier=batch",
    "all": True,
    "on_nodes": "pool=dedicated",
    "pinned_to": "pool=dedicated",
}


def read(value):
    return read_accept(value, "accept", no_warning)


@pytest.mark.parametrize(
    "value",
    ["too_few, outage", "too_few outage", "[too_few, outage]", "- too_few\n- outage", ["too_few", {"code": "outage"}]],
)
def test_codes_are_read_as_people_type_them(value):
    assert [(entry.code, entry.selector) for entry in read(value)] == [(Code.TOO_FEW, None), (Code.OUTAGE, None)]


@pytest.mark.parametrize("value", [None, "", " ", [], {}])
def test_an_empty_option_accepts_nothing(value):
    assert read(value) == []


@pytest.mark.parametrize("key", SELECTOR_KEYS)
@pytest.mark.parametrize("value", [None, "", " ", [], {}])
def test_an_empty_key_is_an_error(key, value):
    with pytest.raises(PodspecError, match=rf"accept\[0\]: {key}: it selects nothing"):
        read([{"code": "outage", "kind": "Deployment", "name": "web", key: value}])


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ("to_few", "did you mean too_few"),
        ("", "no finding has the code ''"),
        (None, "expected a code"),
        (True, "got a boolean"),
        ({}, "code is missing"),
        ({"code": ["outage"]}, "code: expected the code of one finding"),
        ({"code": "outage", "nmae": "web"}, "unknown key 'nmae'; did you mean name"),
        ({"code": "outage", "all": False}, "all: it selects nothing"),
        ({"code": "outage", "kind": ","}, "kind: one of its names is empty"),
        ({"code": "outage", "namespace": [None]}, "namespace: one of its names is empty"),
        ({"code": "outage", "namespace": "[]"}, "namespace: one of its names is empty"),
        ({"code": "outage", "label_selector": "a=b", "labelSelector": "c=d"}, "label_selector is given twice"),
    ],
)
def test_a_mistaken_entry_is_an_error(entry, problem):
    with pytest.raises(PodspecError, match=re.escape(problem)):
        read([entry])


@pytest.mark.parametrize("name", ["web", "no", "010", "1e3", "null", "a.b-c"])
def test_an_offered_entry_reads_back_as_its_object(name):
    (entry,) = unpack(
        pack(read([yaml.safe_load(accept_entry(Code.OUTAGE, ObjectRef("apps", "Deployment", name, name)))]))
    )
    assert (entry.code, entry.selector.name, entry.selector.namespaces) == (Code.OUTAGE, name, (name,))


def test_the_entry_that_a_refusal_offers_lets_only_that_object_pass(host, kube, namespace, apply):
    for name in ("web", "api"):
        kube.create(workload("Deployment", name, namespace, replicas=0))
    options = {"components": [{"all": True, "settings": TYPO}], "preflight": "fail"}
    offered = re.search(r"add (.*) to `workloads_accept`", apply(**options, fails=True).result["msg"])[1]
    entries = yaml.safe_load(f"[{offered}]")
    assert [entry["name"] for entry in entries] == ["api", "web"]
    assert apply(**options, accept=entries[:1], fails=True).actions == {"api": "not_started", "web": "failed"}

    done = apply(**options, accept=entries, serial=1)
    assert done.actions == {"api": "changed", "web": "changed"}
    assert [[finding.get("accepted") for finding in row["findings"]] for row in done.rows] == [[True], [True]]
    assert "[unschedulable] (accepted) " in "\n".join(host.shown)
    assert apply(**options, accept=entries).warnings == []


def test_every_key_of_a_selection_narrows_an_entry(cluster, kube, namespace, apply):
    web = workload("DaemonSet", "web", namespace, nodeSelector={"pool": "shared"})
    web["metadata"]["labels"] = {"tier": "front"}
    kube.create(web)
    options = {"preflight": "fail", "host": Host(cluster.kubeconfig, check_mode=True)}
    refused = apply(
        TYPO,
        accept=[{"code": "unschedulable", key: OTHER_OBJECTS[key]} for key in SELECTOR_KEYS],
        fails=True,
        **options,
    )
    assert refused.actions == {"web": "failed"}
    assert sum("matches none of the objects" in warning for warning in refused.warnings) == len(SELECTOR_KEYS)
    assert any("did you mean web?" in warning for warning in refused.warnings)

    own = {"kind": "ds", "namespace": "*", "label_selector": "tier=front", "on_nodes": "pool=shared"}
    own["namespace_selector"] = f"kubernetes.io/metadata.name={namespace}"
    done = apply(TYPO, accept=[{"code": "unschedulable", **own}, "too_few"], **options)
    assert done.actions == {"web": "changed"}
    assert (
        "workloads_accept[1] accepts nothing, since no too_few finding matches it; you can remove it" in done.warnings
    )


def test_an_accepted_finding_does_not_fail_a_task_that_asks(tmp_path):
    web, api = (workload("Deployment", name, "shop", nodeSelector={"pool": "nowhere"}) for name in ("web", "api"))
    web["metadata"]["labels"] = {"tier": "front"}
    riddle = {"apiVersion": "example.com/v1", "kind": "Riddle", "metadata": {"name": "why", "namespace": "shop"}}
    options = {"definition": [web, api, riddle], "snapshot": saved(tmp_path / "cluster.json", node("a"))}
    accept = [{"code": "unschedulable", "label_selector": "tier=front"}]
    refused = asked(**options, fail_on="strict", accept=accept)
    offered = yaml.safe_load("[" + re.search(r"To pass anyway, add (.*) to `accept`", refused["msg"])[1] + "]")
    assert [(entry["code"], entry["name"]) for entry in offered] == [("unschedulable", "api"), ("not_judged", "why")]

    page = tmp_path / "page.html"
    passed = asked(**options, fail_on="strict unschedulable", accept=accept + offered, report=str(page))
    assert "failed" not in passed
    assert [finding["accepted"] for row in passed["workloads"] for finding in row["findings"]] == [True] * 3
    assert all("unschedulable (accepted)" in text for text in ("".join(passed["table"]), page.read_text()))


@pytest.mark.parametrize(
    ("keys", "fails"), [({"name": "lone"}, None), ({"label_selector": "a=b"}, True), ({"on_nodes": "a=b"}, True)]
)
def test_a_drain_takes_accept_too(tmp_path, keys, fails):
    snapshot = saved(tmp_path / "cluster.json", node("a"), node("b"), pod("lone", "a"))
    result = asked(snapshot=snapshot, without_nodes="a", fail_on="bare_pod", accept={"code": "bare_pod", **keys})
    assert result.get("failed") is fails
