"""All that a run's components select, live or in definitions, each object with its settings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .._cluster.concurrency import at_once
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
from .selector import EVERY_NAMESPACE, kind_of
from .uncovered import Uncovered

# Looking for the nearest name takes as long as there are names, and nobody reads more hints than this.
_MOST_HINTS = 10


class Target(NamedTuple):
    """An object to plan a write for. Without settings, the write is an undo."""

    live: Manifest | None
    definition: Manifest | None = None
    settings: Settings | None = None
    is_bundled: bool = False  # It is one of several definitions, and so was not picked for these settings.

    @property
    def manifest(self) -> Manifest:
        return self.live or self.definition or {}


class Wanted(NamedTuple):
    components: list[Component]
    namespaces: Sequence[str]  # For components that name none.
    owner: str
    prefix: str  # What the user writes before an option's name.


class Pick(NamedTuple):
    """An object that was selected, and by what. Later steps read it again by this, and search no more."""

    ref: ObjectRef
    api_version: str
    components: list[int]  # By position.
    followed: list[int]  # Those of them that matched a workload which it owns.
    definition: Manifest | None = None

    def target(self, live: Manifest | None, components: Sequence[Component]) -> Target:
        settings = stack_settings(components[index].settings for index in self.components)
        on_nodes = (components[index].selector.on_nodes for index in self.components)
        settings = settings._replace(on_nodes=sorted({selector_text(each) for each in on_nodes if each}))
        return Target(
            live, self.definition, settings if is_custom(live or self.definition or {}) else settings._replace(parts={})
        )


class Selection:
    def __init__(self, reader: ClusterReader, warn: Warn, wanted: Wanted) -> None:
        self._reader, self._wanted, self.inventory = reader, wanted, Inventory(reader)
        self.picks: dict[ObjectRef, Pick] = {}
        self.live: dict[ObjectRef, Manifest | None] = {}
        self.unmatched: list[str] = []
        self.searches: list[tuple[Component, Search]] = []
        # Definitions first, so that a name or a selector finds a workload that does not exist yet.
        own = [
            [self._define(each, component) for each in component.definition or ()] for component in wanted.components
        ]
        defined = {ref: pick.definition for ref, pick in self.picks.items() if pick.definition}
        self.context = Context(reader, list(defined.values()))
        self._shared = SharedState(self.inventory, self.context, warn, defined, self._moved_from, {})
        self._check_namespaces({ref.namespace: "the definition" for ref in defined if not self.live[ref]})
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
            for pod in search.uncovered(lambda manifest: ObjectRef.of(manifest) in self.picks)
        )
        return sorted({pod[:2]: pod for pod in found}.values(), key=lambda pod: pod[:2])

    def _search(self, index: int, component: Component) -> None:
        search = Search(self._shared, component, self.scope_of(component))
        self.searches.append((component, search))
        found = search.run()
        for manifest, is_followed in found:
            ref = ObjectRef.of(manifest)
            self.live.setdefault(ref, manifest)
            pick = self.picks.setdefault(ref, Pick(ref, manifest["apiVersion"], [], []))
            pick.components.append(index)
            if is_followed:
                pick.followed.append(index)
        if component.settings.parts and found and not any(is_custom(each.manifest) for each in found):
            raise PodspecError("parts are for custom resources, and it selects none; for a workload, use settings")
        if component.is_optional or self._check_namespaces(dict.fromkeys(search.empty_namespaces(), component.label)):
            return
        if not search.has_matched:
            self._unmatched(component, search.no_match(with_hint=len(self.unmatched) < _MOST_HINTS))

    def _set(self, index: int, component: Component, picks: list[Pick]) -> None:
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
            pick.components.append(index)
        if not chosen and not component.settings.is_empty:
            self._unmatched(component, f"the definition holds no {' or '.join(kinds) or 'workload'} to set")

    def _define(self, manifest: Manifest, component: Component) -> Pick:
        metadata = {key: value for key, value in manifest["metadata"].items() if key != "namespace"}
        try:
            kind = self._reader.find_kind(manifest["kind"], manifest["apiVersion"])
            if kind is None:
                raise NotServedError(manifest["kind"], manifest["apiVersion"])
            if kind.is_namespaced:
                metadata["namespace"] = manifest["metadata"].get("namespace") or self._only_namespace(component)
            manifest = {**manifest, "metadata": metadata}
            ref = ObjectRef.of(manifest)
            self.live[ref] = self._reader.get(kind, ref.namespace, ref.name)
        except PodspecError as error:
            mend = "; check apiVersion and kind, or apply its CRD first" if isinstance(error, NotServedError) else ""
            raise PodspecError(f"{component.label}: {display_name(manifest)}: {error}{mend}") from None
        pick = self.picks.setdefault(ref, Pick(ref, manifest["apiVersion"], [], [], manifest))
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
        named = (name for name in labels if name and ObjectRef("", "Namespace", None, name) not in self.picks)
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


def read_again(
    reader: ClusterReader, picks: Sequence[Pick], components: Sequence[Component]
) -> list[tuple[Pick, Manifest | None]]:
    """Without those that are gone, or whose labels no longer match. Where their pods run is not asked again."""
    found = []
    for pick, live in zip(picks, at_once(lambda each: reader.get_object(each.ref, each.api_version), picks)):
        if isinstance(live, PodspecError):
            raise live
        manifest = pick.definition or live
        still = [at for at in pick.components if at in pick.followed or components[at].selector.matches(manifest or {})]
        if manifest and (still or pick.definition or not pick.components):
            found.append((pick._replace(components=still), live))
    return found
