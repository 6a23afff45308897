"""The node affinity of the volumes that the pod's claims are bound to."""

from __future__ import annotations

from typing import Any

from ..._objects.kinds import dig
from ..model import Node
from .node_affinity import spelled, term_matches
from .rule import Reasons, Rule


class VolumeBinding(Rule):
    def prepare(self) -> bool:
        self._terms = {
            volume["metadata"]["name"]: required.get("nodeSelectorTerms") or ()
            for volume in self.pod.volumes
            if (required := dig(volume, "spec", "nodeAffinity", "required"))
        }
        return bool(self._terms)

    def reasons(self, node: Node) -> Reasons:
        return ("node(s) didn't match PersistentVolume's node affinity",) if self._out_of_reach(node) else ()

    def fix(self, nodes: list[Node]) -> str:
        name = self._out_of_reach(nodes[0])
        places = (",".join(map(spelled, term.get("matchExpressions") or ())) for term in self._terms[name])
        return f"volume {name} needs a node with {' or '.join(places)}; let the pod run there, or move the data"

    def _out_of_reach(self, node: Node) -> Any:
        for name, terms in self._terms.items():
            if not any(term_matches(term, node.labels, None) for term in terms):
                return name
        return None
