"""Which cluster a connection reaches, as whom, and in which namespace."""

import json
import os
from pathlib import Path

import pytest
from kubernetes.client import Configuration
from kubernetes.config import incluster_config, kube_config

from ansible_collections.podspec.core.plugins.module_utils._cluster.connection import connect
from ansible_collections.podspec.core.plugins.module_utils._cluster.errors import ApiError
from ansible_collections.podspec.core.plugins.module_utils._errors import PodspecError
from ansible_collections.podspec.core.plugins.module_utils._helm.connection import helm_connection


def edited_kubeconfig(source, path, user=None, namespace=None, context_name=None):
    config = json.loads(Path(source).read_text())
    if user:
        config["users"][0]["user"] = user
    if namespace:
        config["contexts"][0]["context"]["namespace"] = namespace
    if context_name:
        config["current-context"] = context_name
        for entry in (config["contexts"][0], config["clusters"][0]):
            entry["name"] = context_name
        config["contexts"][0]["context"]["cluster"] = context_name
    path.write_text(json.dumps(config))
    return str(path)


@pytest.fixture
def pod(cluster, tmp_path, monkeypatch):
    """Makes this process look like a pod of the shared control plane, with no kubeconfig."""
    (tmp_path / "token").write_text(cluster.token)
    (tmp_path / "namespace").write_text("of-the-pod\n")
    monkeypatch.setattr(incluster_config, "SERVICE_TOKEN_FILENAME", str(tmp_path / "token"))
    monkeypatch.setattr(incluster_config, "SERVICE_CERT_FILENAME", str(cluster.ca_file))
    monkeypatch.setattr(kube_config, "KUBE_CONFIG_DEFAULT_LOCATION", str(tmp_path / "none"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(cluster.port))
    for name in ["POD_NAMESPACE", *(name for name in os.environ if name.startswith("HELM_"))]:
        monkeypatch.delenv(name, raising=False)


def test_a_rotated_token_is_read_again_once(cluster, relay, tmp_path):
    token = tmp_path / "token"
    token.write_text("expired")
    api = connect({"kubeconfig": edited_kubeconfig(relay.kubeconfig, tmp_path / "config", {"tokenFile": str(token)})})
    with pytest.raises(ApiError, match="Unauthorized"):
        api.read("/api/v1/nodes")
    assert len(relay.requests) == 2
    token.write_text(cluster.token)
    assert api.read("/api/v1/nodes")["kind"] == "NodeList"


def test_a_token_with_a_line_break_is_not_printed(cluster, monkeypatch):
    # The client remembers the token of an earlier test's kubeconfig, and would prefer that.
    Configuration.set_default(None)
    monkeypatch.setenv("K8S_AUTH_API_KEY", "hunter2\n")
    with pytest.raises(PodspecError, match="the token holds a line break") as refusal:
        connect({"host": f"https://127.0.0.1:{cluster.port}", "ca_cert": str(cluster.ca_file)}).version()
    assert "hunter2" not in str(refusal.value)


def test_the_default_namespace_in_a_pod(cluster, pod, tmp_path, monkeypatch):
    named = edited_kubeconfig(cluster.kubeconfig, tmp_path / "named", namespace="of-the-context")
    assert connect({}).default_namespace() == "of-the-pod"
    assert connect({"kubeconfig": str(cluster.kubeconfig)}).default_namespace() == "of-the-pod"
    assert connect({"kubeconfig": named}).default_namespace() == "of-the-context"
    assert connect({"kubeconfig": json.loads(Path(named).read_text())}).default_namespace() == "of-the-context"
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST")
    assert connect({}).default_namespace() == "default"


def test_in_a_pod_the_preflight_reads_the_cluster_that_helm_takes(cluster, relay, pod, tmp_path, monkeypatch):
    def goes_through_the_relay():
        relay.requests.clear()
        connect(helm_connection(None, {})).version()
        return bool(relay.requests)

    assert not goes_through_the_relay()
    first = edited_kubeconfig(relay.kubeconfig, tmp_path / "first", context_name="relay")
    second = edited_kubeconfig(cluster.kubeconfig, tmp_path / "second", context_name="direct")
    monkeypatch.setenv("KUBECONFIG", f"{tmp_path / 'missing'}:{first}:{second}")
    assert goes_through_the_relay()
    monkeypatch.setenv("HELM_KUBECONTEXT", "direct")
    assert not goes_through_the_relay()
    assert helm_connection(None, {"kubeconfig": first, "context": "relay"}) == {}
