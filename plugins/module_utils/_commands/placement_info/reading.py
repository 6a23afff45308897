"""One reading of a cluster for all the subjects of a run, without the nodes that are to go."""

from __future__ import annotations

from functools import cached_property

from ..._cluster.reader import ClusterReader
from ..._objects.reference import Manifest
from ..._predict.model import Node, Pod
from ..._predict.scenario import AS_IT_IS, NODE_MODELS


class ClusterReading:
    def __init__(self, reader: ClusterReader) -> None:
        self.reader = reader
        self.scenario = AS_IT_IS

    @cached_property
    def nodes(self) -> dict[str, Node]:
        """Those that are to go too. They hold no pods."""
        return {node.name: node for node in self.reader.list_objects("Node", None, NODE_MODELS) or ()}

    @property
    def pods(self) -> list[Pod] | None:
        return self.reader.list_objects("Pod", None, self.scenario.pod_view)

    @property
    def whole_pods(self) -> list[Manifest] | None:
        """A pod may have come twice, from joined snapshots."""
        if self.pods is None:
            return None
        return list({(pod.namespace, pod.name): pod.manifest for pod in self.pods if pod.manifest}.values())
