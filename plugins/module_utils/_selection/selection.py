"""The one selection: all that a task's components select, live or in definitions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from .._cluster.errors import ApiError
from .._cluster.kinds import BUILT_IN_KINDS, ServedKind
from .._cluster.reader import ClusterReader
from .._cluster.views import METADATA, WHOLE, View
from .._errors import PodspecError, Warn
from .._objects.kinds import is_workload
from .._objects.reference import Manifest, ObjectRef
from .._sources.context import Context
from .._sources.registry import is_custom, source_of
from .catalog import BRIEF_PODS, Catalog, distinct_kinds
from .components import Component, Owned
from .definitions import read_definitions
from .exclusions import Exclusions
from .hints import hint_for_component, no_match
from .index import NAMESPACE, Index
from .kinds import UnknownKindError, kind_of
from .mistakes import ExclusionCheck, mistyped_before_prune, mistyped_negations, owned_workload
from .namespaces import Scope, missing_namespace
from .nodes import LASTING_TAINTS
from .prune import has_settings_of, objects_in, recorded_objects_of_other_kinds, without_excluded
from .request import SelectionRequest
from .search import Search, Target
from .selected import Match, SelectedObject
from .selector import EVERY_NAMESPACE, Selector
from .uncovered import Uncovered, uncovered_pods

__all__ = ["SelectedObject", "Selection", "SelectionRequest", "checked_selection"]

# Looking for the nearest name takes as long as there are names, and nobody reads more hints than this.
_MOST_HINTS = 10
_EVERYWHERE = Scope([EVERY_NAMESPACE])


class Selection:
    """The objects that a task is about.

    A mistake that would select more than was meant raises. One that selects less is only listed in `unmatched`, since
    an undo need not stop for an object that is gone.

    Attributes:
        selected: The objects that the components select or define.
        unmatched: A message for each component that matches nothing, and for each namespace that does not exist.
        pruned: If the task prunes, the objects that have its owner's settings and are neither selected nor excluded.
        context: What surrounds the selected custom resources.
    """

    def __init__(
        self, reader: ClusterReader, warn: Warn, request: SelectionRequest, context: Context | None = None
    ) -> None:
        self._request = request
        self._warn = warn
        self._searches: dict[str, Search] = {}
        self._resources_above: dict[ObjectRef, Sequence[Manifest]] = {}
        self.unmatched: list[str] = []
        # Definitions come first, so that a name or a selector finds a workload that does not exist yet.
        self.selected, self._defined_by_label = read_definitions(reader, request.components, self._scope_of)
        definitions = [item.manifest for item in self.selected.values()]
        self.context = context or Context(reader, definitions)
        self._catalog = self._new_catalog(reader, definitions)
        self._exclusion_check = ExclusionCheck(self._catalog)
        self._select()
        self.pruned = self._prune() if request.prunes else []
        if mistakes := list(islice(self._mistakes(), _MOST_HINTS)):
            raise PodspecError("\n".join([*self.unmatched, *mistakes]))

    def uncovered(self, is_worth_listing: Callable[[Component], bool]) -> list[Uncovered]:
        """Return the pods that no setting reaches, of the components for which it is worth listing pods."""
        by_name = {}
        for search in self._searches.values():
            if is_worth_listing(search.component):
                for pod in uncovered_pods(search, self.selected, self._warn):
                    by_name[pod.namespace, pod.name] = pod
        return [by_name[name] for name in sorted(by_name)]

    def unselected_with_settings(self) -> list[Manifest]:
        """Return the objects of the searched kinds and namespaces that have the owner's settings and no component."""
        return self._unselected_among(objects_in(self._catalog, self._searched_kinds(), self._searched_scopes()))

    def _select(self) -> None:
        new_refs = [item.ref for item in self.selected.values() if not item.live]
        self._check_namespaces("the definition", [ref.namespace for ref in new_refs if ref.namespace])
        self._catalog.read_ahead(self._lists_needed())
        excluded_definitions = set(self.selected)
        for position, component in enumerate(self._request.components):
            with _errors_labelled(component):
                if component.definition is None:
                    self._search(position, component)
                else:
                    excluded_definitions -= self._set_definitions(position, component)
        for ref in excluded_definitions:
            if self.selected[ref].matches:
                continue
            if self._request.is_undo:
                del self.selected[ref]
            else:
                self.selected[ref] = self.selected[ref]._replace(takes_defaults=False)

    def _lists_needed(self) -> Iterator[tuple[ServedKind, Scope, View]]:
        """Yield the lists that the searches are sure to read."""
        for component in self._request.components:
            if component.definition is not None:
                continue
            # The search itself reports a component's mistake, with the component's label.
            with _ignoring_mistakes():
                scope, selector = self._scope_of(component), component.selector
                yield from ((kind, scope, WHOLE) for kind in self._kinds_of(component))
                if selector.node_selectors or (selector.is_all and not selector.kinds):
                    yield BUILT_IN_KINDS["Pod"], scope, BRIEF_PODS
                if selector.node_selectors:
                    yield BUILT_IN_KINDS["Node"], _EVERYWHERE, METADATA
                if selector.pinned_to:
                    yield BUILT_IN_KINDS["Node"], _EVERYWHERE, LASTING_TAINTS
                if selector.namespace_selector:
                    yield BUILT_IN_KINDS["Namespace"], _EVERYWHERE, METADATA

    def _search(self, position: int, component: Component) -> None:
        scope = self._scope_of(component)
        try:
            kinds = self._kinds_of(component)
        except UnknownKindError as error:
            if not component.is_optional:
                self.unmatched.append(f"{component.label}: {self._unknown_kind(error)}")
            return
        search = self._searches[component.label] = Search(self._catalog, component, kinds, scope, self._warn)
        targets = search.run(self._request)
        self._exclusion_check.add_search(search)
        for target in targets:
            self._add(target, Match(position, component, target.is_followed, target.parts_left_alone))
        if component.settings.parts and targets and not any(is_custom(target.manifest) for target in targets):
            raise PodspecError("parts are for custom resources, and it selects none; for a workload, use settings")
        if component.is_optional:
            return
        # A namespace that holds a candidate exists, so most runs need not ask.
        in_use = search.candidates.words(NAMESPACE)
        is_certain = search.has_matched and len(scope.namespaces) == 1
        to_check = [] if is_certain else [name for name in scope.named if name not in in_use]
        if self._check_namespaces(component.label, to_check) and not self._has_matched(search):
            self.unmatched.append(f"{component.label}: {self._no_match(search, self._wants_hint)}")

    def _add(self, target: Target, match: Match) -> None:
        manifest, ref = target.manifest, self._ref_of(target.manifest)
        item = self.selected.setdefault(ref, SelectedObject(ref, manifest["apiVersion"], [], live=manifest))
        item.matches.append(match)
        if target.resources_above:
            self._resources_above[ref] = target.resources_above

    def _set_definitions(self, position: int, component: Component) -> set[ObjectRef]:
        """Give a component's settings to its own definitions, and return those of them that it does not exclude."""
        items = [self.selected[ref] for ref in self._defined_by_label.get(component.label, ())]
        scope = Scope(sorted({item.ref.namespace for item in items if item.ref.namespace}))
        exclusions = Exclusions(self._catalog, component.exclude, scope)
        are_excluded = exclusions.are_excluded([[item.manifest, item.live or item.manifest] for item in items])
        self._exclusion_check.add(component, exclusions, [item.manifest for item in items])
        included = {item.ref for item, is_excluded in zip(items, are_excluded) if not is_excluded}
        if component.settings.is_empty:
            return included
        kinds = component.selector.kinds
        of_kinds = [item for item in items if not kinds or any(map(kind_of(item.manifest).is_called, kinds))]
        settable = [item for item in of_kinds if source_of(item.manifest, self.context).has_pods]
        if not settable and not component.is_optional:
            self.unmatched.append(
                f"{component.label}: the definition holds no {' or '.join(kinds) or 'workload'} to set"
            )
        for item in settable:
            if item.ref in included:
                item.matches.append(Match(position, component))
        return included

    def _check_namespaces(self, label: str, names: Iterable[str]) -> bool:
        """Note the namespaces that do not exist in `unmatched`, and return whether all exist."""
        missing = [name for name in dict.fromkeys(names) if not self._catalog.has_namespace(name)]
        for name in missing:
            problem = missing_namespace(self._catalog.reader, name) if self._wants_hint else None
            self.unmatched.append(f"{label}: {problem or f'there is no namespace {name!r}'}")
        return not missing

    @property
    def _wants_hint(self) -> bool:
        return len(self.unmatched) < _MOST_HINTS

    def _prune(self) -> list[Manifest]:
        request, catalog = self._request, self._catalog
        if not request.namespaces and not request.components:
            prefix = request.prefix
            raise PodspecError(f"{prefix}prune has nowhere to look; set {prefix}namespace, to '*' for all")
        if not request.components:
            for name in Scope(request.namespaces).named:
                if problem := missing_namespace(catalog.reader, name):
                    self._warn(f"{request.prefix}namespace: {problem}")
        kinds, scopes = self._searched_kinds(), self._searched_scopes()
        manifests = objects_in(catalog, kinds, scopes)
        manifests += recorded_objects_of_other_kinds(catalog, kinds, scopes, request.is_undo, self._warn)
        # What any component excludes is never pruned, wherever that component searches.
        everywhere = Scope(sorted({name for scope in scopes for name in scope.namespaces}), with_system=True)
        entries = [entry for component in request.components for entry in component.exclude]
        exclusions = Exclusions(catalog, entries, everywhere)
        remaining = without_excluded(catalog, manifests, exclusions, everywhere)
        self._exclusion_check.add_prune(exclusions, manifests)
        protected = {ref for search in self._searches.values() for ref in search.following.protected}
        return [manifest for manifest in self._unselected_among(remaining) if ObjectRef.of(manifest) not in protected]

    def _unselected_among(self, manifests: Iterable[Manifest]) -> list[Manifest]:
        unselected = [manifest for manifest in manifests if ObjectRef.of(manifest) not in self.selected]
        return [manifest for manifest in unselected if has_settings_of(self._request.owner, manifest)]

    def _searched_kinds(self) -> list[ServedKind]:
        kinds = [kind for search in self._searches.values() for kind in search.kinds]
        return distinct_kinds([*Selector().default_kinds, *kinds])

    def _searched_scopes(self) -> list[Scope]:
        scopes = [search.scope for search in self._searches.values()]
        if self._request.namespaces:
            scopes.append(Scope(self._request.namespaces, with_system=self._request.is_undo))
        return list({repr(scope): scope for scope in scopes}.values())

    def _mistakes(self) -> Iterator[str]:
        """Yield a message for each mistake that would make the run change more than was meant."""
        pruned = Index(self.pruned)
        for component in self._request.components:
            search = self._searches.get(component.label)
            with _errors_labelled(component):
                if search:
                    yield from mistyped_negations(search)
                if search and self.pruned and not self._request.is_undo:
                    yield from mistyped_before_prune(search, pruned)
                yield from self._exclusion_check.mistakes(component)
        for ref, resources in self._resources_above.items():
            item = self.selected[ref]
            if self._is_patched_behind_its_operator(item, resources):
                yield owned_workload(item.matches[0].component, ref, ObjectRef.of(resources[-1]))

    def _is_patched_behind_its_operator(self, item: SelectedObject, resources: Sequence[Manifest]) -> bool:
        """Return whether a workload gets settings that its resources do not get, without the user's `owned: patch`."""
        if item.definition or not is_workload(item.manifest) or not self._gets_settings(item):
            return False
        if any(match.component.owned is Owned.PATCH for match in item.matches):
            return False
        selected_resources = [self.selected[ref] for ref in map(ObjectRef.of, resources) if ref in self.selected]
        return not any(resource.definition or self._gets_settings(resource) for resource in selected_resources)

    def _gets_settings(self, item: SelectedObject) -> bool:
        return self._request.has_defaults or not item.settings_over([]).is_empty

    # A Helm chart and a checkout differ from a cluster in the methods below, and in `_check_namespaces`.

    def _new_catalog(self, reader: ClusterReader, definitions: list[Manifest]) -> Catalog:
        return Catalog(reader, self.context, definitions)

    def _has_matched(self, search: Search) -> bool:
        return search.has_matched

    def _scope_of(self, component: Component) -> Scope:
        selector, request = component.selector, self._request
        namespaces = selector.namespaces or ([EVERY_NAMESPACE] if selector.namespace_selector else request.namespaces)
        if not namespaces:
            raise PodspecError(f"no namespace; set {request.prefix}namespace, or the component's own")
        # An undo that passed over the cluster's own namespaces would leave settings behind in silence.
        return Scope(namespaces, selector.namespace_selector, with_system=request.is_undo)

    def _kinds_of(self, component: Component) -> list[ServedKind]:
        return self._catalog.kinds(component.selector.kinds) or component.selector.default_kinds

    def _ref_of(self, manifest: Manifest) -> ObjectRef:
        return ObjectRef.of(manifest)

    def _unknown_kind(self, error: UnknownKindError) -> str:
        return str(error)

    def _no_match(self, search: Search, with_hint: bool) -> str:
        selector = search.component.selector
        problem = no_match(selector, search.kinds, str(search.scope))
        return f"{problem}; {hint_for_component(selector, search.candidates, self._catalog)}" if with_hint else problem


def checked_selection(reader: ClusterReader, warn: Warn, request: SelectionRequest) -> Selection:
    """Return the selection, or raise if a component matches nothing.

    An undo goes ahead without an object that is gone, unless a mistyped name could make it prune all the others.
    """
    selection = Selection(reader, warn, request)
    if selection.unmatched and (selection.pruned or not request.is_undo):
        raise PodspecError("\n".join(selection.unmatched))
    for problem in selection.unmatched:
        warn(problem)
    return selection


@contextmanager
def _errors_labelled(component: Component) -> Iterator[None]:
    """Put the component's label in front of an error, unless the error is the API server's."""
    try:
        yield
    except ApiError:
        raise
    except PodspecError as error:
        raise PodspecError(f"{component.label}: {error}") from None


@contextmanager
def _ignoring_mistakes() -> Iterator[None]:
    """Suppress an error, unless it is the API server's."""
    try:
        yield
    except ApiError:
        raise
    except PodspecError:
        pass
