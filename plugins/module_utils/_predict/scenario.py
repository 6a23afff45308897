"""How the predictor reads nodes and pods, and which nodes it is to do without."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from .._cluster.views import View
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
            metadata = {key: value for key, value in manifest["metadata"].items() if key != "managedFields"}
            pod.manifest = {**manifest, "metadata": {**metadata, "namespace": pod.namespace}}
        return pod

    return View(keep)


class Scenario(NamedTuple):
    """The cluster that a question is about. All the predictions of one run share it, so they share one list of pods."""

    removed_nodes: Collection[str] = ()
    pod_view: View = POD_MODELS


AS_IT_IS = Scenario()
