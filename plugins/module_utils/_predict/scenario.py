"""How the predictor reads nodes and pods, and which nodes it is to do without."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from .._cluster.reader import ClusterReader
from .._cluster.views import View
from .._errors import PodspecError
from .._limits import TOO_DEEP, is_too_deep
from .._objects.reference import Manifest
from .model import NewPod, Node, Pod


def _pod_model(manifest: Manifest) -> Pod:
    """Return the model of a stored pod. A pod without a node keeps its spec, so that it can be tried on nodes."""
    if manifest["spec"].get("nodeName"):
        return Pod(manifest)
    return NewPod({**manifest, "spec": {"tolerations": [], **manifest["spec"]}}, is_daemon=False)


NODE_MODELS = View(Node)
POD_MODELS = View(_pod_model)


def pod_models_keeping(needs_manifest: Callable[[Manifest], bool]) -> View:
    """Return a view of pods in which the chosen ones also keep their `manifest`.

    One list of the cluster's pods then serves both the predictor and a caller that needs a few pods whole.
    """

    def keep(manifest: Manifest) -> Pod:
        pod = _pod_model(manifest)
        if needs_manifest(manifest):
            if is_too_deep(manifest["spec"]):
                raise PodspecError(f"its spec {TOO_DEEP}")
            metadata = {key: value for key, value in manifest["metadata"].items() if key != "managedFields"}
            pod.manifest = {**manifest, "metadata": {**metadata, "namespace": pod.namespace}}
        return pod

    return View(keep)


class Scenario(NamedTuple):
    """The cluster that a question is about. All the predictions of one run share it, so they share one list of pods."""

    removed_nodes: Collection[str] = ()
    pod_view: View = POD_MODELS


AS_IT_IS = Scenario()


def all_nodes(reader: ClusterReader) -> dict[str, Node]:
    """Return every node by name, those that a scenario removes too. The nodes hold no pods."""
    return {node.name: node for node in reader.list_objects("Node", None, NODE_MODELS) or ()}


def pods_in(reader: ClusterReader, scenario: Scenario, namespace: str | None = None) -> list[Pod] | None:
    """Return the pods of a namespace or of the whole cluster, on whatever node, or None if they cannot be listed."""
    pods = reader.list_objects("Pod", namespace, scenario.pod_view)
    # Snapshots that were joined may hold a pod twice.
    return None if pods is None else list({(pod.namespace, pod.name): pod for pod in pods}.values())


def kept_pod_manifests(reader: ClusterReader, scenario: Scenario) -> list[Manifest] | None:
    """Return the manifests that the scenario's view keeps, or None if the cluster's pods cannot be listed."""
    pods = pods_in(reader, scenario)
    return None if pods is None else [pod.manifest for pod in pods if pod.manifest]
