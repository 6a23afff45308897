"""All that a run's components select, live or in definitions, each object with its settings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .._cluster.errors import ApiError, NotServedError
from .._cluster.reader import ClusterReader
from .._errors import PodspecError, Warn
from .._layers.settings import Settings, stack_settings
from .._objects.kinds import display_name
from .._objects.reference import Manifest, ObjectRef
from .._record.annotation import read_record
from .._record.owners import matches_owner
from .._record.record import Owner
from .._sources.context import Context
from .._sources.registry import is_custom, source_of
from .components import Component
from .inventory import Inventory, Scope, UnknownKindError
from .nodes import selector_text
from .search import Search, SharedState
from .selector import EVERY_NAMESPACE, Selector, kind_of
from .uncovered import Uncovered

# Looking for the nearest name takes as long as there are names, and nobody reads more hints than this.
_MOST_HINTS = 10


class SelectionRequest(NamedTuple):
    """The options that say which objects a task is about."""

    components: list[Component]
    # These are for the components that name none.
    namespaces: Sequence[str]
    owner: str
    # What the user writes before an option's name.
    prefix: str


class Match(NamedTuple):
    """A component that selects an object."""

    position: int
    component: Component
    # The component has matched a workload that the object owns, and not the object itself.
    is_followed: bool = False


class SelectedObject(NamedTuple):
    """An object that a task is about: live, defined, or both."""

    ref: ObjectRef
    api_version: str
    matches: list[Match]
    live: Manifest | None = None
    definition: Manifest | None = None

    @property
    def manifest(self) -> Manifest:
        """Its definition, or else the live object."""
        return self.definition or self.live or {}

    @property
    def settings(self) -> Settings:
        """The settings of its components, stacked in their order."""
        components = [match.component for match in self.matches]
        on_nodes = {
            selector_text(component.selector.on_nodes) for component in components if component.selector.on_nodes
        }
        settings = stack_settings(component.settings for component in components)._replace(on_nodes=sorted(on_nodes))
        return settings if is_custom(self.manifest) else settings._replace(parts={})

    @property
    def selectors(self) -> list[Selector]:
        """The selectors that have matched its own name and labels."""
        return [match.component.selector for match in self.matches if not match.is_followed]


class Selection:
    def __init__(self, reader: ClusterReader, warn: Warn, wanted: SelectionRequest) -> None:
        self._reader, self._wanted, self.inventory = reader, wanted, Inventory(reader)
        self.selected: dict[ObjectRef, SelectedObject] = {}
        self.unmatched: list[str] = []
        self.searches: list[tuple[Component, Search]] = []
        # Definitions first, so that a name or a selector finds a workload that does not exist yet.
        own = [
            [self._define(each, component) for each in component.definition or ()] for component in wanted.components
        ]
        defined = {ref: pick.definition for ref, pick in self.selected.items() if pick.definition}
        self.context = Context(reader, list(defined.values()))
        self._shared = SharedState(self.inventory, self.context, warn, defined, self._moved_from, {})
        self._check_namespaces({ref.namespace: "the definition" for ref in defined if not self.selected[ref].live})
        for index, component in enumerate(wanted.components):
            try:
                if component.definition is None:
                    self._search(index, component)
                else:
                    self._set(index, component, own[index])
            except UnknownKindError as error:
                self._unmatched(component, str(error))
            except ApiError:
                raise
            except PodspecError as error:
                raise PodspecError(f"{component.label}: {error}") from None

    def scope_of(self, component: Component) -> Scope:
        selector = component.selector
        namespaces = selector.namespaces or (
            [EVERY_NAMESPACE] if selector.namespace_selector else self._wanted.namespaces
        )
        if not namespaces:
            raise PodspecError(f"no namespace; set {self._wanted.prefix}namespace, or the component's own")
        return Scope(namespaces, selector.namespace_selector)

    def uncovered(self, is_worth_it: Callable[[Component], bool]) -> list[Uncovered]:
        found = (
            pod
            for component, search in self.searches
            if is_worth_it(component)
            for pod in search.uncovered(lambda manifest: ObjectRef.of(manifest) in self.selected)
        )
        return sorted({pod[:2]: pod for pod in found}.values(), key=lambda pod: pod[:2])

    def _search(self, index: int, component: Component) -> None:
        search = Search(self._shared, component, self.scope_of(component))
        self.searches.append((component, search))
        found = search.run()
        for manifest, is_followed in found:
            ref = ObjectRef.of(manifest)
            pick = self.selected.setdefault(ref, SelectedObject(ref, manifest["apiVersion"], [], manifest))
            pick.matches.append(Match(index, component, is_followed))
        if component.settings.parts and found and not any(is_custom(each.manifest) for each in found):
            raise PodspecError("parts are for custom resources, and it selects none; for a workload, use settings")
        if component.is_optional or self._check_namespaces(dict.fromkeys(search.empty_namespaces(), component.label)):
            return
        if not search.has_matched:
            self._unmatched(component, search.no_match(with_hint=len(self.unmatched) < _MOST_HINTS))

    def _set(self, index: int, component: Component, picks: list[SelectedObject]) -> None:
        """Gives a component's settings to its own definitions."""
        kinds = component.selector.kinds
        search = Search(
            self._shared,
            component._replace(selector=component.selector._replace(kinds=())),
            Scope([pick.ref.namespace or "" for pick in picks]),
        )
        chosen = [
            pick
            for pick in picks
            if pick.definition
            and not component.settings.is_empty
            and (not kinds or any(map(kind_of(pick.definition).is_called, kinds)))
            and source_of(pick.definition, self.context).has_pods
        ]
        for pick in (each for each in chosen if not search.is_excluded(each.definition or {})):
            pick.matches.append(Match(index, component))
        if not chosen and not component.settings.is_empty:
            self._unmatched(component, f"the definition holds no {' or '.join(kinds) or 'workload'} to set")

    def _define(self, manifest: Manifest, component: Component) -> SelectedObject:
        metadata = {key: value for key, value in manifest["metadata"].items() if key != "namespace"}
        try:
            kind = self._reader.find_kind(manifest["kind"], manifest["apiVersion"])
            if kind is None:
                raise NotServedError(manifest["kind"], manifest["apiVersion"])
            if kind.is_namespaced:
                metadata["namespace"] = manifest["metadata"].get("namespace") or self._only_namespace(component)
            manifest = {**manifest, "metadata": metadata}
            ref = ObjectRef.of(manifest)
            live = self._reader.get(kind, ref.namespace, ref.name)
        except PodspecError as error:
            mend = "; check apiVersion and kind, or apply its CRD first" if isinstance(error, NotServedError) else ""
            raise PodspecError(f"{component.label}: {display_name(manifest)}: {error}{mend}") from None
        pick = self.selected.setdefault(ref, SelectedObject(ref, manifest["apiVersion"], [], live, manifest))
        if pick.definition != manifest:
            raise PodspecError(f"{component.label}: {ref} is defined twice, differently; keep one")
        return pick

    def _only_namespace(self, component: Component) -> str:
        scope = self.scope_of(component)
        if scope.is_wide or len(scope.namespaces) > 1:
            raise PodspecError("it names no namespace, and several are searched; give it one, or the component")
        return scope.namespaces[0]

    def _check_namespaces(self, labels: dict[str | None, str]) -> bool:
        """True if one of them does not exist, and no definition makes it."""
        named = (name for name in labels if name and ObjectRef("", "Namespace", None, name) not in self.selected)
        missing = [
            f"{labels[name]}: {problem}" for name in named if (problem := self.inventory.missing_namespace(name))
        ]
        self.unmatched += missing
        return bool(missing)

    def _unmatched(self, component: Component, problem: str) -> None:
        if not component.is_optional:
            self.unmatched.append(f"{component.label}: {problem}")

    def _moved_from(self, manifest: Manifest) -> list[str]:
        owners = (each for each in read_record(manifest).owners if matches_owner(each, Owner(self._wanted.owner)))
        return [text for owner in owners for text in owner.settings.on_nodes]
