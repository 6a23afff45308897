"""Finds the mistakes in a component that would make a run change more than was meant. Each of them stops the run."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from .._objects.reference import Manifest, ObjectRef
from .._schema.selectors import requirements_of
from .._wording import sentences
from .catalog import Catalog
from .components import Component, Exclusion
from .exclusions import Exclusions
from .hints import hint_for_exclusion
from .index import NAME, NAMESPACE, Index
from .kinds import UnknownKindError
from .label_selector import LabelSelector
from .namespaces import Scope, missing_namespace
from .search import Search
from .selector import Selector
from .slips import ASKING_FOR, RULING_OUT, Slip, slips_in_selector, slips_in_words


def mistyped_negations(search: Search) -> Iterator[str]:
    """Yield a message for each slip in a requirement such as `tier!=db`, which then rules out nothing."""
    for key, slip in _slips(search.component.selector, RULING_OUT, search.candidates, search.catalog):
        yield f"{search.component.label}: {key}: {slip} As typed, that rules out nothing; correct it, or remove it"


def mistyped_before_prune(search: Search, pruned: Index) -> Iterator[str]:
    """Yield a message for each slip that leaves an object unselected, which `prune` would then restore."""
    selector = search.component.selector
    slips = [
        *slips_in_words(NAME, [selector.name] if selector.name else [], search.candidates, pruned),
        *slips_in_selector(selector.labels, ASKING_FOR, search.candidates, pruned),
    ]
    # A lone value that is mistyped matches nothing, which is reported anyway, and may name a pool that is gone.
    if selector.namespace_selector:
        slips += slips_in_selector(_alternatives(selector.namespace_selector), ASKING_FOR, search.catalog.namespaces)
    for labels in selector.node_selectors.values():
        slips += slips_in_selector(_alternatives(labels), ASKING_FOR, search.catalog.nodes)
    for slip in slips:
        yield f"{search.component.label}: {slip} As typed, prune would restore that; correct it, or remove it"


def owned_workload(component: Component, workload: ObjectRef, resource: ObjectRef) -> str:
    """Return the message for a workload that a custom resource owns, if the component does not say what to do."""
    return (
        f"{component.label}: {resource} owns {workload}, and its operator would take a patch back. Add owned: follow "
        "to set that resource instead, or owned: patch to patch the workload anyway"
    )


class ExclusionCheck:
    """Finds the entries of `exclude` that may not protect what they were meant to."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._by_label: dict[str, _Applied] = {}
        self._before_prune: _Applied | None = None

    def add(self, component: Component, exclusions: Exclusions, manifests: Sequence[Manifest]) -> None:
        """Note that a component's exclusions have been applied to these objects."""
        self._by_label[component.label] = _Applied(exclusions, Index(manifests))

    def add_search(self, search: Search) -> None:
        """Note a search that has run. If it matches nothing, its exclusions have nothing to protect."""
        if not search.has_matched or not search.exclusions:
            return
        if not all(map(search.exclusions.has_excluded, search.component.exclude)):
            # An entry may be there to keep pods off the list of uncovered ones. The pods of a workload that could be
            # selected do not count, since an entry that matches only those would not protect the workload.
            chains = [chain for chain in search.pod_chains() or () if not search.has_searched_kind(chain)]
            search.exclusions.are_excluded(chains)
        self.add(search.component, search.exclusions, search.named_objects)

    def add_prune(self, exclusions: Exclusions, manifests: Sequence[Manifest]) -> None:
        """Note that the exclusions of all components have been applied to the objects that `prune` looks at."""
        self._before_prune = _Applied(exclusions, Index(manifests))

    def mistakes(self, component: Component) -> Iterator[str]:
        """Yield a message for each of the component's entries that is not optional and seems to be mistaken."""
        uses = [applied for applied in (self._before_prune, self._by_label.get(component.label)) if applied]
        for entry in component.exclude if uses else ():
            if not entry.is_optional and (problem := self._problem(entry, uses)):
                yield f"{entry.label}: {sentences(problem)} If it need not match, add optional: true to the entry"

    def _problem(self, entry: Exclusion, uses: list[_Applied]) -> str | None:
        selector, objects = entry.selector, uses[0].objects
        if problem := _unknown_word(selector, self._catalog):
            return problem
        if not any(applied.exclusions.has_excluded(entry) for applied in uses):
            return f"it excludes nothing; {hint_for_exclusion(selector, objects, self._catalog)}"
        # An entry may list several values, so one can be mistyped although the entry excludes something.
        return _mistyped_alternative(selector, objects, self._catalog)


class _Applied(NamedTuple):
    """Exclusions, and the objects that they have been applied to."""

    exclusions: Exclusions
    objects: Index


def _alternatives(selector: LabelSelector) -> LabelSelector:
    """Return the selector with only those of its requirements that list several values."""
    requirements = requirements_of(selector)
    return {"matchExpressions": [entry for entry in requirements if len(entry.get("values") or ()) > 1]}


def _unknown_word(selector: Selector, catalog: Catalog) -> str | None:
    try:
        catalog.kinds(selector.kinds)
    except UnknownKindError as error:
        return f"there is no kind {error.text!r}; {error.hint}"
    for name in Scope(selector.namespaces).named:
        if not catalog.has_namespace(name):
            return missing_namespace(catalog.reader, name)
    return None


def _mistyped_alternative(selector: Selector, objects: Index, catalog: Catalog) -> str | None:
    for key, slip in _slips(selector, ASKING_FOR, objects, catalog):
        return f"{key}: {slip}"
    # Credentials that may not look namespaces up leave only the objects to compare the names with.
    if not catalog.knows_namespaces:
        for slip in slips_in_words(NAMESPACE, Scope(selector.namespaces).named, objects):
            return str(slip)
    return None


def _slips(
    selector: Selector, operators: Collection[str], objects: Index, catalog: Catalog
) -> Iterator[tuple[str, Slip]]:
    """Yield the slips in the selector's label selectors, each with the key that holds it."""
    label_selectors = [("label_selector", selector.labels, objects)]
    if selector.namespace_selector:
        label_selectors.append(("namespace_selector", selector.namespace_selector, catalog.namespaces))
    label_selectors += [(key, labels, catalog.nodes) for key, labels in selector.node_selectors.items()]
    for key, label_selector, searched in label_selectors:
        for slip in slips_in_selector(label_selector, operators, searched):
            yield key, slip
