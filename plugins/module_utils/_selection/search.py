"""Finds the live objects that one component means."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from .._cluster.errors import tolerating
from .._cluster.kinds import ServedKind
from .._errors import PodspecError, Warn
from .._objects.kinds import is_workload
from .._objects.reference import Manifest, ObjectRef
from .._objects.status import is_terminating
from .._sources.context import Context
from .._sources.registry import is_custom
from .._wording import abridged
from .components import Component
from .following import Following
from .inventory import Inventory, Scope
from .lineage import Lineage
from .nodes import OnNodes, selector_text
from .selector import EVERY_NAMESPACE, Selector, kind_of
from .uncovered import Uncovered, why_uncovered


class SharedState(NamedTuple):
    """What the searches of one run share."""

    inventory: Inventory
    context: Context
    warn: Warn
    defined: dict[ObjectRef, Manifest]  # This run's definitions, which stand in for the live objects that they replace.
    moved_from: Callable[[Manifest], Sequence[str]]  # The `on_nodes` under which this owner has set an object.
    indexes: dict[str, dict[str, list[Manifest]]]


class Found(NamedTuple):
    manifest: Manifest
    is_followed: bool = False  # What matched is a workload that it owns.


class Search:
    def __init__(self, shared: SharedState, component: Component, scope: Scope) -> None:
        self._shared, self._component, self._selector, self.scope = shared, component, component.selector, scope
        self._inventory = shared.inventory
        self._lineage = Lineage(self._inventory, scope)
        self._on_nodes: dict[str, OnNodes] = {}
        self._following = Following(component.owned, shared.context, shared.warn, self._owners_of_excluded)
        self._excluded_by: set[int] = set()
        self.kinds = [self._inventory.kind(text) for text in self._selector.kinds] or self._selector.default_kinds
        self.has_matched = False

    def run(self) -> list[Found]:
        matching = [
            each
            for each in self._candidates()
            if self._selector.matches(each) and self._is_on_nodes(self._selector, each)
        ]
        if self._selector.is_all and not self._selector.kinds:
            matching += self._operators_pods()
        self.has_matched = bool(matching)
        found = [each for manifest in matching if not self.is_excluded(manifest) for each in self._as_owned(manifest)]
        if self._selector.is_all and self._selector.on_nodes and self._component.owned == "follow":
            found += self._resources_moved_already()
        for index, each in enumerate(self._component.exclude):
            if each.name and index not in self._excluded_by and not any(map(each.matches, self._all_candidates())):
                self._shared.warn(
                    f"{self._component.label}: exclude names {each.name!r}, and there is none of that name"
                )
        return list({ObjectRef.of(each.manifest): each for each in found}.values())

    def no_match(self, with_hint: bool) -> str:
        hint = self._nodes(self._selector).hint if self._selector.on_nodes else None
        candidates = self._all_candidates() if with_hint and not hint else None
        return self._selector.no_match(self.kinds, str(self.scope), candidates) + (f"; {hint}" if hint else "")

    def empty_namespaces(self) -> list[str]:
        """Those that were named and hold nothing of these kinds, and so may not exist."""
        named = [name for name in self.scope.namespaces if name != EVERY_NAMESPACE]
        if self.has_matched and len(self.scope.namespaces) == 1:
            return []
        used = {each["metadata"].get("namespace") for each in self._all_candidates()}
        return [name for name in named if name not in used]

    def is_excluded(self, manifest: Manifest) -> bool:
        for index, exclusion in enumerate(self._component.exclude):
            if self._excludes(exclusion, manifest):
                self._excluded_by.add(index)
                return True
        return False

    def uncovered(self, is_covered: Callable[[Manifest], bool]) -> Iterator[Uncovered]:
        """The pods that the selection matches and that have no workload of the kinds that it searches."""
        selector = self._selector
        if selector.kinds or selector.name:
            return
        pods = self._lineage.pods()
        if pods is None and selector.is_all:
            self._shared.warn(
                f"It is forbidden to list pods in {self.scope}, so pods with no workload were not looked for"
            )
        for pod in pods or ():
            if not selector.matches(pod) or is_terminating(pod):
                continue
            chain = [pod, *self._lineage.owners(pod)]
            if selector.on_nodes and not self._nodes(selector).holds(pod):
                continue
            if (
                not any(map(is_covered, chain))
                and not any(map(self.is_excluded, chain))
                and (reason := why_uncovered(chain, self.kinds, selector.is_all, self._following.left_alone))
            ):
                yield Uncovered(
                    pod["metadata"]["namespace"], pod["metadata"]["name"], pod["spec"].get("nodeName"), reason
                )

    def _excludes(self, exclusion: Selector, manifest: Manifest) -> bool:
        scope = Scope(exclusion.namespaces or [EVERY_NAMESPACE, *self.scope.namespaces], exclusion.namespace_selector)
        kinds = (str(self._inventory.kind(text)) for text in exclusion.kinds)
        return (
            exclusion.matches(manifest)
            and (not exclusion.kinds or str(kind_of(manifest)) in kinds)
            and self._inventory.covers(scope, manifest["metadata"].get("namespace"))
            and self._is_on_nodes(exclusion, manifest)
        )

    def _candidates(self) -> list[Manifest]:
        """All of the right kinds and namespaces; for a name, only those that have it."""
        name = self._selector.name
        if not name:
            return self._all_candidates()
        key = repr((self.kinds, self.scope))
        if key not in self._shared.indexes:
            index = self._shared.indexes[key] = {}
            for each in self._all_candidates():
                index.setdefault(each["metadata"]["name"], []).append(each)
        return [*self._shared.indexes[key].get(name, ()), *self._got_by_name(name)]

    def _all_candidates(self) -> list[Manifest]:
        found = {}
        for kind in self.kinds:
            listed, forbidden = self._inventory.listing(kind, self.scope)
            found.update({ObjectRef.of(each): each for each in listed})
            if forbidden and (not self._selector.name or forbidden == [EVERY_NAMESPACE]):
                self._report_forbidden(kind, forbidden)
        kinds = {(each.group, each.kind) for each in self.kinds}
        for ref, each in self._shared.defined.items():
            if ref[:2] in kinds and self._inventory.covers(self.scope, ref.namespace):
                found[ref] = each
        return list(found.values())

    def _got_by_name(self, name: str) -> Iterator[Manifest]:
        """Credentials may cover one object by name and still not allow a list."""
        for kind in self.kinds:
            forbidden = self._inventory.listing(kind, self.scope).forbidden
            for namespace in (each for each in forbidden if each != EVERY_NAMESPACE):
                with tolerating(403):
                    yield from filter(None, [self._inventory.reader.get(kind, namespace, name)])
                    continue
                self._report_forbidden(kind, [namespace])

    def _report_forbidden(self, kind: ServedKind, namespaces: list[str]) -> None:
        place = "across the cluster" if namespaces == [EVERY_NAMESPACE] else f"in namespace {abridged(namespaces, 100)}"
        if self._selector.kinds and not self.scope.is_wide:
            raise PodspecError(f"it is forbidden to list {kind.kind}s {place}; grant get and list")
        self._shared.warn(f"Skipping {kind.kind}s: it is forbidden to list them {place}")

    def _is_on_nodes(self, selector: Selector, manifest: Manifest) -> bool:
        if not selector.on_nodes or self._nodes(selector).holds(manifest):
            return True
        # What has been moved stays selected, so that a second run changes nothing and an undo finds it.
        return selector is self._selector and selector_text(selector.on_nodes) in self._shared.moved_from(manifest)

    def _nodes(self, selector: Selector) -> OnNodes:
        key = selector_text(selector.on_nodes or {})
        if key not in self._on_nodes:
            self._on_nodes[key] = OnNodes(selector.on_nodes or {}, self._inventory, self._lineage)
        return self._on_nodes[key]

    def _operators_pods(self) -> list[Manifest]:
        """Some operators make pods or ReplicaSets with no workload in between. Such a pod stands for one."""
        found = []
        for pod in self._lineage.pods() or ():
            chain = self._lineage.owners(pod)
            is_direct = not any(is_workload(each) and each["kind"] != "ReplicaSet" for each in chain)
            if (
                is_direct
                and any(map(is_custom, chain))
                and (not self._selector.on_nodes or self._nodes(self._selector).holds(pod))
            ):
                found.append(pod)
        return found

    def _resources_moved_already(self) -> Iterator[Found]:
        """Their record is on the resource, and not on the workloads that led to it."""
        text = selector_text(self._selector.on_nodes or {})
        for each in (*self._all_candidates(), *(self._lineage.pods() or ())):
            for owner in filter(is_custom, self._lineage.owners(each)):
                if text in self._shared.moved_from(owner) and not self.is_excluded(owner):
                    self.has_matched = True
                    yield Found(owner, is_followed=True)

    def _as_owned(self, manifest: Manifest) -> list[Found]:
        mode, is_pod = self._component.owned, manifest["kind"] == "Pod" and not self._selector.kinds
        resources = list(filter(is_custom, self._lineage.owners(manifest))) if mode != "patch" or is_pod else []
        if not resources:
            return [Found(manifest)]
        followed = None if any(map(self.is_excluded, resources)) else self._following.target(resources)
        return [Found(followed, is_followed=True)] if followed else []

    def _owners_of_excluded(self) -> set[ObjectRef]:
        excluded = filter(self.is_excluded, self._all_candidates()) if self._component.exclude else ()
        return {ObjectRef.of(owner) for each in excluded for owner in self._lineage.owners(each)}
