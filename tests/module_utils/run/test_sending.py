"""Which writes share a run of the module, and which are sent again."""

from ansible_collections.podspec.core.plugins.module_utils._plan.write import Verb, Write
from ansible_collections.podspec.core.plugins.module_utils._run.sending import Sent, send
from tests.support.host import Host
from tests.support.relay import Fault
from tools.objects import workload


def test_only_neighbouring_workloads_are_written_at_once(host, kube, namespace):
    def config_map(name):
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": namespace}}

    def names(run):
        return [item["metadata"]["name"] for item in run["definition"]["items"]]

    def patch(manifest):
        return Write(Verb.PATCH, manifest, before=kube.create(manifest))

    stages, write = [], host.write
    host.runs_worth_starting = lambda requests: requests // 4
    host.write = lambda module, run, limit: stages.append([names(run)]) or write(module, run, limit)
    host.write_at_once = lambda module, runs, limit: (
        stages.append(list(map(names, runs))) or [write(module, run, limit) for run in runs]
    )
    a, b, c, d, e = (workload("Deployment", name, namespace, replicas=0) for name in "abcde")
    writes = list(map(patch, [config_map("first"), a, b, c, d, config_map("second"), e]))
    assert send(host, writes, patience=30) == list(map(Sent, writes))
    assert stages == [[["first"]], [["a", "b"], ["c", "d"]], [["second", "e"]]]


def test_a_write_that_meets_a_401_is_sent_once_more(relay, kube, namespace):
    web = workload("Deployment", "web", namespace, replicas=0)
    write = Write(Verb.PATCH, web, before=kube.create(web))
    host = Host(relay.kubeconfig)
    for refusals, status in ((1, None), (2, 401)):
        faults = [Fault(401)] * refusals
        relay.before = lambda request, faults=faults: faults.pop() if request.is_write and faults else None
        [sent] = send(host, [write], patience=30)
        assert (sent.error and sent.error.status) == status
