"""Finds the objects that one component means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._cluster.errors import tolerating
from .._cluster.kinds import ServedKind
from .._errors import PodspecError, Warn
from .._objects.kinds import is_workload
from .._objects.reference import Manifest, ObjectRef
from .._record.annotation import read_record
from .._record.owners import matches_owner
from .._record.record import Owner
from .._sources.registry import is_custom
from .._wording import abridged
from .catalog import Catalog
from .components import Component, Owned
from .exclusions import Exclusions
from .following import Following, leaves_out_daemon_sets
from .index import Index
from .kinds import kind_of
from .namespaces import Scope
from .nodes import recorded_text
from .request import SelectionRequest
from .selector import EVERY_NAMESPACE, Selector

# An object, followed by its owners or by some of them, from the nearest to the topmost.
Chain = list[Manifest]


class Target(NamedTuple):
    """An object that a component's settings go to."""

    manifest: Manifest
    # The component has matched a workload that the object owns, and not the object itself.
    is_followed: bool = False
    # The custom resources that own the object, from the nearest to the topmost.
    resources_above: Sequence[Manifest] = ()
    # The settings do not go to these parts of a custom resource, since they would reach a DaemonSet.
    parts_left_alone: Sequence[str] = ()


class Search:
    """One component's search among the objects of some kinds in a scope."""

    def __init__(
        self, catalog: Catalog, component: Component, kinds: Sequence[ServedKind], scope: Scope, warn: Warn
    ) -> None:
        self.catalog = catalog
        self.component = component
        self.kinds = kinds
        self.scope = scope
        self.exclusions = Exclusions(catalog, component.exclude, scope)
        self.following = Following(component, catalog.context, warn)
        self._selector = component.selector
        self._warn = warn
        # `run` fills in the objects that have the component's name and labels, and the resources that own them.
        self.named_objects: list[Manifest] = []
        # An object that is excluded, or that is left alone, counts as a match too.
        self.has_matched = False

    @property
    def candidates(self) -> Index:
        """All the objects of the searched kinds in the scope."""
        return self.catalog.candidates(self.kinds, self.scope).objects

    def run(self, request: SelectionRequest) -> list[Target]:
        """Return the objects that the component's settings go to."""
        matches = [*self.candidates.matching(self._selector), *self._unlisted_matches(), *self._operators_pods()]
        chains = [self._with_resources_above(manifest) for manifest in matches]
        self.named_objects = [manifest for chain in chains for manifest in chain]
        # Exclusions come before `on_nodes`, so that an entry still counts once its workload has left the nodes.
        are_excluded = self.exclusions.are_excluded(chains)
        remaining = []
        owners_of_excluded: set[ObjectRef] = set()
        for chain, is_excluded in zip(chains, are_excluded):
            is_on_nodes = self._is_on_nodes(chain, request.owner)
            self.has_matched = self.has_matched or is_on_nodes
            if is_excluded:
                owners_of_excluded.update(map(ObjectRef.of, chain[1:]))
            elif is_on_nodes:
                remaining.append(chain)
        if chains and not self.has_matched:
            self.has_matched = self._may_find_nothing_pinned(request)
        targets = self._targets(remaining, owners_of_excluded)
        return targets if request.is_undo else self._without_daemon_set_parts(targets)

    def pod_chains(self) -> list[Chain] | None:
        """Return the pods that have the component's labels, each with all its owners.

        A component with a name or a kind means no pods of its own. None means that pods cannot be listed.
        """
        if self._selector.kinds or self._selector.name:
            return []
        pods, ownership = self.catalog.pods(self.scope), self.catalog.ownership(self.scope)
        if pods is None:
            return None
        return [[pod, *ownership.owners_of(pod)] for pod in pods.matching(self._selector)]

    def has_searched_kind(self, chain: Chain) -> bool:
        """Return whether one of the chain's objects is of a kind that the component searches."""
        return any(kind_of(manifest) in self.kinds for manifest in chain)

    def _unlisted_matches(self) -> Iterator[Manifest]:
        """Yield the objects of the component's name that no list shows, and report the lists that are forbidden.

        Credentials may cover one object by name and still not allow a list.
        """
        name = self._selector.name
        for kind, namespaces in self.catalog.candidates(self.kinds, self.scope).forbidden:
            if not name or namespaces == [EVERY_NAMESPACE]:
                self._report_forbidden(kind, namespaces)
                continue
            for namespace in namespaces:
                with tolerating(403):
                    if manifest := self.catalog.reader.get(kind, namespace, name):
                        yield manifest
                    continue
                self._report_forbidden(kind, [namespace])

    def _report_forbidden(self, kind: ServedKind, namespaces: list[str]) -> None:
        place = "across the cluster" if namespaces == [EVERY_NAMESPACE] else f"in namespace {abridged(namespaces, 100)}"
        if self._selector.kinds and not self.scope.is_wide:
            raise PodspecError(f"it is forbidden to list {kind.kind}s {place}; grant get and list")
        self._warn(f"Skipping {kind.kind}s: it is forbidden to list them {place}")

    def _operators_pods(self) -> Iterator[Manifest]:
        """Yield the pods that `all` means and that an operator makes with no workload but a ReplicaSet in between."""
        if not self._selector.is_all:
            return
        for pod, *owners in self.pod_chains() or ():
            has_workload = any(is_workload(owner) and owner["kind"] != "ReplicaSet" for owner in owners)
            if not has_workload and any(map(is_custom, owners)):
                yield pod

    def _is_operators_pod(self, manifest: Manifest) -> bool:
        """Return whether a match is such a pod, which only stands for its resource and is never patched itself."""
        return manifest["kind"] == "Pod" and not self._selector.kinds

    def _with_resources_above(self, manifest: Manifest) -> Chain:
        if self.component.owned is Owned.PATCH and not self.exclusions and not self._is_operators_pod(manifest):
            return [manifest]
        return [manifest, *self.catalog.resources_above(manifest, self.scope)]

    def _is_on_nodes(self, chain: Chain, owner: str) -> bool:
        """Return whether the chain's first object meets `on_nodes` and `pinned_to`."""
        with_record = chain if self.component.owned is Owned.FOLLOW else chain[:1]
        for key, selector in self._selector.node_selectors.items():
            if self.catalog.node_test(key, selector, self.scope).holds(chain[0]):
                continue
            # What has been moved stays selected, so that a second run changes nothing and an undo finds it.
            if not any(recorded_text(key, selector) in moved_from(manifest, owner) for manifest in with_record):
                return False
        return True

    def _may_find_nothing_pinned(self, request: SelectionRequest) -> bool:
        """Return whether it is an answer, and no mistake, that no workload is pinned: all can leave by themselves."""
        selector = self._selector
        if not (selector.is_all and selector.pinned_to) or request.prunes:
            return False
        return all(self.catalog.nodes.matching(Selector(labels=labels)) for labels in selector.node_selectors.values())

    def _targets(self, chains: list[Chain], owners_of_excluded: set[ObjectRef]) -> list[Target]:
        """Return the matches, with the resources that `owned` leads to in place of their workloads."""
        direct, followed = [], {}
        is_patching = self.component.owned in (None, Owned.PATCH)
        for manifest, *resources in chains:
            if not resources or (is_patching and not self._is_operators_pod(manifest)):
                direct.append(Target(manifest, resources_above=resources))
            elif resource := self.following.resource_to_set(resources):
                followed[ObjectRef.of(resource)] = resource
        for target in direct:
            followed.pop(ObjectRef.of(target.manifest), None)
        to_set = self.following.without_excluded_workloads(list(followed.values()), self.exclusions, owners_of_excluded)
        return [*direct, *(Target(resource, is_followed=True) for resource in to_set)]

    def _without_daemon_set_parts(self, targets: list[Target]) -> list[Target]:
        """Return the targets with the parts that `all` must leave alone. A resource of a named kind is meant whole."""
        if not leaves_out_daemon_sets(self.component):
            return targets
        remaining = []
        for target in targets:
            if not is_custom(target.manifest) or (self._selector.kinds and not target.is_followed):
                remaining.append(target)
            elif (parts := self.following.parts_to_leave_alone(target.manifest)) is not None:
                remaining.append(target._replace(parts_left_alone=parts))
        return remaining


def moved_from(manifest: Manifest, owner: str) -> list[str]:
    """Return the texts of the node selectors by which the owner has selected and set the object."""
    entries = [entry for entry in read_record(manifest).owners if matches_owner(entry, Owner(owner))]
    return [text for entry in entries for text in entry.settings.on_nodes]
