"""Whether a field exists is for the cluster to say, which may be newer or older than the collection's table."""

import pytest
import yaml

from ansible_collections.podspec.core.plugins.module_utils._cluster.api import Api
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from tests.support.asking import asked, codes, saved
from tests.support.layers import merge
from tests.support.layers import pod as pod_spec
from tests.support.placement import autoscaler, node, pod, workload

GROUPED = {"schedulingGroup": {"podGroupName": "job"}}


@pytest.mark.parametrize(
    "written", ["sla>900:NoSchedule", {"key": "sla", "operator": "Gt", "value": 900, "effect": "NoSchedule"}]
)
def test_a_toleration_compares_numbers(written):
    expected = {"key": "sla", "operator": "Gt", "value": "900", "effect": "NoSchedule"}
    assert merge(pod_spec(), {"tolerations": written})["tolerations"] == [expected]
    with pytest.raises(PodspecError, match="operator Lt needs a whole number"):
        merge(pod_spec(), {"tolerations": "sla<high:NoSchedule"})


@pytest.mark.parametrize(
    ("version", "fields", "is_unknown"),
    [("v1.36.0", GROUPED, False), ("v1.34.3", GROUPED, True), ("v1.36.0", {"nodeSelecter": {}}, True)],
)
def test_a_newer_snapshot_without_a_schema_may_have_newer_fields(tmp_path, version, fields, is_unknown):
    newer = node("a")
    newer["status"]["nodeInfo"] = {"kubeletVersion": version}
    result = asked(definition=pod("job", **fields), snapshot=saved(tmp_path / "cluster.json", newer))
    assert ("unknown_field" in codes(result)["job"]) == is_unknown


def test_a_bare_pod_is_held_to_the_clusters_own_schema(cluster, namespace, monkeypatch):
    manifest, read = pod("job", namespace=namespace, **GROUPED), Api.read
    assert "unknown_field" in codes(asked(cluster.kubeconfig, definition=manifest))["job"]

    def read_with_newer_field(api, path, **query):
        answer = read(api, path, **query)
        if path == "/openapi/v3/api/v1":
            answer["components"]["schemas"]["io.k8s.api.core.v1.PodSpec"]["properties"]["schedulingGroup"] = {}
        return answer

    monkeypatch.setattr(Api, "read", read_with_newer_field)
    assert "unknown_field" not in codes(asked(cluster.kubeconfig, definition=manifest))["job"]


def test_an_autoscaler_in_a_folder_counts_and_gets_no_row(tmp_path):
    spec = {"scaleTargetRef": {"name": "web"}, "minReplicaCount": 7, "triggers": [{"type": "cron", "metadata": {}}]}
    keda = {"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "metadata": {"name": "web", "namespace": "shop"}}
    manifests = [workload(), {**keda, "spec": spec}, workload(name="api"), autoscaler(target="api")]
    (tmp_path / "app.yml").write_text(yaml.safe_dump_all(manifests))
    result = asked(src=str(tmp_path / "app.yml"), snapshot=saved(tmp_path / "cluster.json", node("a")))
    assert (result["workloads"][0]["replicas"], codes(result)) == (7, {"web": [], "api": ["breaks_autoscaler"]})
