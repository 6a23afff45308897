"""The pods that a selection passes over, each with the reason."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from .._errors import Warn
from .._objects.reference import ObjectRef
from .._objects.status import is_terminating
from .search import Chain, Search


class Uncovered(NamedTuple):
    """A pod that a component means, and that no setting will reach."""

    namespace: str
    name: str
    node: str | None
    reason: str


def uncovered_pods(search: Search, selected: Container[ObjectRef], warn: Warn) -> Iterator[Uncovered]:
    """Yield the pods that the search's component means, that are not excluded, and that no selected object sets."""
    selector = search.component.selector
    chains = search.pod_chains()
    if chains is None:
        if selector.is_all:
            warn(f"It is forbidden to list pods in {search.scope}, so pods with no workload were not looked for")
        return
    chains = [chain for chain in chains if not is_terminating(chain[0])]
    for key, labels in selector.node_selectors.items():
        test = search.catalog.node_test(key, labels, search.scope)
        chains = [chain for chain in chains if test.holds(chain[0])]
    for chain, is_excluded in zip(chains, search.exclusions.are_excluded(chains)):
        reason = None if is_excluded else _why_uncovered(chain, search, selected)
        if reason:
            pod = chain[0]
            yield Uncovered(pod["metadata"]["namespace"], pod["metadata"]["name"], pod["spec"].get("nodeName"), reason)


def _why_uncovered(chain: Chain, search: Search, selected: Container[ObjectRef]) -> str | None:
    """Return why no setting reaches the chain's pod. Return None if one does, or if it is a node's static pod."""
    refs = list(map(ObjectRef.of, chain))
    # The nearest owner decides, since a resource may be set while one of its workloads is left alone.
    for ref in refs:
        if ref in selected:
            return None
        if ref in search.following.left_alone:
            return search.following.left_alone[ref]
    top = refs[-1]
    if len(chain) == 1:
        return "no controller owns it"
    if top.kind == "Node":
        return None
    daemon_sets = [ref for ref in refs if ref.kind == "DaemonSet"]
    if daemon_sets and search.component.selector.is_all:
        return f"{daemon_sets[0]} owns it, and `all` leaves out DaemonSets unless `kind` names them"
    if search.has_searched_kind(chain):
        return f"{top} owns it, and is not selected"
    return f"{top} owns it, and that kind is searched only when `kind` names it"
