"""Taints that the pod does not tolerate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..._schema.tolerations import toleration_matches
from ..._wording import abridged, counted
from ..model import Node, Taint
from .rule import Reasons, Rule

CORDON_KEY = "node.kubernetes.io/unschedulable"
_CONDITIONS = (
    *("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "node.cilium.io/agent-not-ready"),
    *("ToBeDeleted", "DeletionCandidate", "karpenter.sh/disrupt", "karpenter.sh/unregistered"),
)


class TaintToleration(Rule):
    """Refuses a node with a NoSchedule or NoExecute taint that the pod does not tolerate."""

    def prepare(self) -> bool:
        """Start a cache, since the nodes of a pool have the same taints. The rule always applies."""
        self._untolerated_by_taints: dict[tuple[Taint, ...], tuple[Taint, ...]] = {}
        return True

    def untolerated(self, node: Node) -> tuple[Taint, ...]:
        """Return the node's taints that keep the pod off it."""
        if node.taints not in self._untolerated_by_taints:
            self._untolerated_by_taints[node.taints] = tuple(filter(self._keeps_pod_off, node.taints))
        return self._untolerated_by_taints[node.taints]

    def reasons(self, node: Node) -> Reasons:
        """Return the reason if the node has an untolerated taint."""
        return ("node(s) had untolerated taint(s)",) if node.taints and self.untolerated(node) else ()

    def fix(self, nodes: list[Node]) -> str:
        """Name the tolerations that would open the most nodes. A node that is unwell needs mending instead."""
        # Uncordoning a node takes its taint away, and another rule offers that.
        taint_sets = [
            tuple(taint for taint in self.untolerated(node) if not (node.cordoned and taint.key == CORDON_KEY))
            for node in nodes
        ]
        node_counts = Counter(taints for taints in taint_sets if not any(map(is_passing_condition, taints)))
        if not node_counts:
            keys = sorted(
                {taint.key for node in nodes for taint in self.untolerated(node) if is_passing_condition(taint)}
            )
            return f"see why {abridged((node.name for node in nodes), 3)} is marked {abridged(keys, 2)}, and mend that"

        def merit(taints: tuple[Taint, ...]) -> tuple[bool, int]:
            # Kubernetes' own taints mark control planes, which are seldom what the user meant.
            are_users_own = not any("kubernetes.io/" in taint.key for taint in taints)
            return are_users_own, node_counts[taints]

        best_taints = max(node_counts, key=merit)
        return f"{fix_for_taints(best_taints)} ({counted(node_counts[best_taints], 'node')})"

    def _keeps_pod_off(self, taint: Taint) -> bool:
        # The kubelet heeds only NoExecute.
        if self.pod.bypasses_scheduler and taint.effect != "NoExecute":
            return False
        return not tolerates(self.pod.spec["tolerations"], taint)


def is_passing_condition(taint: Taint) -> bool:
    """Return whether a taint says that its node is unwell, not yet set up or about to go."""
    return taint.key.startswith(_CONDITIONS)


def fix_for_taints(taints: Sequence[Taint]) -> str:
    """Return the advice to add a toleration for each of these taints."""
    noun = "tolerations" if len(taints) > 1 else "toleration"
    quoted_taints = " and ".join(f'"{taint}"' for taint in taints)
    return f"add the {noun} {quoted_taints}"


def tolerates(tolerations: list[dict[str, Any]], taint: Taint) -> bool:
    """Return whether one of the tolerations matches the taint."""
    return any(toleration_matches(toleration, taint.key, taint.value, taint.effect) for toleration in tolerations)
