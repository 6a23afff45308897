"""One reading of a cluster for all the subjects of a run, without the nodes that are to go."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

from ..._objects.reference import Manifest
from ..._predict.cluster import Cluster
from ..._predict.model import Node, Pod
from ..._predict.sources import Keep, Source


class ClusterReading:
    """Implements Source."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.api, self.why_unread = source.api, source.why_unread
        self.gone: set[str] = set()
        self._pods: list[Pod] | None = None
        self._has_read_pods = False
        self._whole_pods: list[Manifest] = []
        # Set before the pods are read. Only those that it picks are kept whole, to bound memory.
        self.keeps_whole: Callable[[Manifest], bool] = lambda _pod: False

    @property
    def version(self) -> str:
        return self._source.version

    def serves(self, kind: str) -> bool:
        return self._source.serves(kind)

    def read(self, kind: str, namespace: str | None, keep: Keep, name: str = "") -> list[Any] | None:
        if kind == "Node" and not name:
            if self._nodes is None:
                return None
            return [keep(each) for each, node in self._nodes if node.name not in self.gone]
        if kind != "Pod" or namespace or name:
            return self._source.read(kind, namespace, keep, name)
        if not self._has_read_pods:
            self._has_read_pods, self._pods = True, self._source.read(kind, None, self._noting(keep))
        return self._pods

    @cached_property
    def nodes(self) -> dict[str, Node]:
        """Those that are to go too. They hold no pods."""
        return {node.name: node for _manifest, node in self._nodes or ()}

    @property
    def pods(self) -> list[Pod] | None:
        if not self._has_read_pods:
            Cluster(self).read_pods()
        return self._pods

    @property
    def whole_pods(self) -> list[Manifest] | None:
        """A pod may have come twice: from joined snapshots, or from a list that expired and began again."""
        if self.pods is None:
            return None
        return list(
            {(pod["metadata"].get("namespace"), pod["metadata"]["name"]): pod for pod in self._whole_pods}.values()
        )

    @cached_property
    def _nodes(self) -> list[tuple[Manifest, Node]] | None:
        return self._source.read("Node", None, lambda node: (_without_bulk(node), Node(node)))

    def _noting(self, keep: Keep) -> Keep:
        def noted(pod: Manifest) -> Any:
            kept = keep(pod)
            if self.keeps_whole(pod):
                pod["metadata"].pop("managedFields", None)
                pod["metadata"].setdefault("namespace", "default")
                self._whole_pods.append(pod)
            return kept

        return noted


def _without_bulk(node: Manifest) -> Manifest:
    node["metadata"].pop("managedFields", None)
    (node.get("status") or {}).pop("images", None)
    return node
