"""A query gives the same answer in the internal module as in the task's own process."""

import re

import pytest

from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import Connection
from ansible_collections.podspec.core.plugins.module_utils._commands.queries import Call, reply_to
from ansible_collections.podspec.core.plugins.module_utils._transport import pack, unpack
from ansible_collections.podspec.core.plugins.modules._cluster import QUERIES
from tools.binaries import ROOT
from tools.objects import workload

# Any variable in the task's environment makes its queries run in the module.
AS_MODULE = {"environment": {"RUNS_AS": "a module"}}


def test_the_module_lists_every_query_once():
    sources = (path.read_text() for path in (ROOT / "plugins").rglob("*.py"))
    called = {name for source in sources for name in re.findall(r"(?<!def)[.]query\(\s*(\w+)", source)}
    assert sorted(query.__name__ for query in QUERIES) == sorted(called), (
        "change QUERIES in plugins/modules/_cluster.py"
    )


def test_a_crash_keeps_its_reason_and_its_warnings_but_no_env_value():
    def broken(access, variable):
        access.warn("so far, so good")
        raise ValueError(f"cannot use {variable['value']}")

    call = Call("broken", ({"name": "PASSWORD", "value": "hunter2"},), request_timeout=1, check_mode=False)
    reply = unpack(reply_to(pack(call), [broken], Connection({})))
    assert re.search(r"crashed in broken \(ValueError: cannot use \(hidden\), at .*test_queries.py:\d+", reply.error)
    assert reply.warnings == ["so far, so good"]


@pytest.mark.matrix
def test_both_ways_give_the_same_results(ansible, kube, namespace):
    web = kube.create(workload("Deployment", "web", namespace, replicas=0))
    components = [{"name": "web", "settings": {"node_selector": "pool=shared"}}]
    change = {"podspec.core.apply": {"namespace": namespace, "components": components}}
    reads = [
        {"podspec.core.apply": {**change["podspec.core.apply"], "state": "absent"}, "check_mode": True},
        {"podspec.core.placement_info": {"definition": web, "defaults": {"node_selector": "pool=sharde"}}},
        {"podspec.core.settings_info": {"namespace": namespace}},
        {"podspec.core.settings_info": {"namespace": "no-such-namespace"}, "ignore_errors": True},
    ]
    # The change itself plans, writes and waits through the module.
    with_wait = {**change["podspec.core.apply"], "rollback": "all", "soak": 0}
    tasks = [{"podspec.core.apply": with_wait, **AS_MODULE}]
    for number, read in enumerate(reads):
        tasks += [{**read, "register": f"here{number}"}, {**read, **AS_MODULE, "register": f"module{number}"}]
    pairs = ", ".join(f"[here{number}, module{number}]" for number in range(len(reads)))
    for here, in_module in ansible.play(tasks, keep=f"[{pairs}]").kept:
        assert here.get("table") or "no-such-namespace" in here["msg"]
        assert {**here, "exception": None} == {**in_module, "exception": None}


@pytest.mark.matrix
def test_a_library_that_warns_in_a_thread_does_not_hang_the_task(ansible, kube, namespace):
    kube.create(workload("Deployment", "web", namespace, replicas=0))
    # urllib3 warns of each request that checks no certificate, and the kinds are listed side by side.
    options = {"namespace": namespace, "components": [{"all": True}], "validate_certs": False}
    run = ansible.play([{"podspec.core.placement_info": options, "register": "asked"}], keep="asked.workloads")
    assert [row["name"] for row in run.kept] == ["web"]
