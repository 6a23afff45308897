"""Taints that the pod does not tolerate."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ..model import Node, Taint
from .rule import Reasons, Rule, node_count


class TaintToleration(Rule):
    def prepare(self) -> bool:
        self._untolerated: dict[tuple[Taint, ...], tuple[Taint, ...]] = {}
        return True

    def untolerated(self, node: Node) -> tuple[Taint, ...]:
        if node.taints not in self._untolerated:
            heeded = (taint for taint in node.taints if taint.effect == "NoExecute" or not self.pod.bypasses_scheduler)
            tolerations = self.pod.spec["tolerations"]
            self._untolerated[node.taints] = tuple(taint for taint in heeded if not tolerates(tolerations, taint))
        return self._untolerated[node.taints]

    def reasons(self, node: Node) -> Reasons:
        return ("node(s) had untolerated taint(s)",) if node.taints and self.untolerated(node) else ()

    def fix(self, nodes: list[Node]) -> str:
        # Kubernetes' own taints mark control planes and sick nodes, which are seldom what the user meant.
        groups = Counter(map(self.untolerated, nodes))
        taints = max(groups, key=lambda each: (not any("kubernetes.io/" in taint.key for taint in each), groups[each]))
        short_forms = (f'"{key}={value}:{effect}"' if value else f'"{key}:{effect}"' for key, value, effect in taints)
        noun = "toleration" if len(taints) == 1 else "tolerations"
        return f"add the {noun} {' and '.join(short_forms)} ({node_count(groups[taints])})"


def tolerates(tolerations: list[dict[str, Any]], taint: Taint) -> bool:
    key, value, effect = taint
    return any(
        (each.get("key") or key) == key
        and (each.get("effect") or effect) == effect
        and (each.get("operator") == "Exists" or (each.get("value") or "") == value)
        for each in tolerations
    )
