"""Taints that the pod does not tolerate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..._schema.selectors import requirement_matches
from ..._wording import counted
from ..model import Node, Taint
from .rule import Reasons, Rule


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
        return f"{add_tolerations(taints)} ({counted(groups[taints], 'node')})"


def add_tolerations(taints: Sequence[Taint]) -> str:
    return f"add the toleration{'s' if len(taints) > 1 else ''} " + " and ".join(f'"{taint}"' for taint in taints)


def tolerates(tolerations: list[dict[str, Any]], taint: Taint) -> bool:
    return any(
        (each.get("key") or taint.key) == taint.key
        and (each.get("effect") or taint.effect) == taint.effect
        and _value_matches(each.get("operator"), each.get("value") or "", taint)
        for each in tolerations
    )


def _value_matches(operator: str | None, value: str, taint: Taint) -> bool:
    if operator in ("Gt", "Lt"):
        return requirement_matches(
            {"key": taint.key, "operator": operator, "values": [value]}, {taint.key: taint.value}
        )
    return operator == "Exists" or value == taint.value
