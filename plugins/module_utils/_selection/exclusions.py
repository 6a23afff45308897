"""`exclude`: which objects its entries leave out, and which entries leave out nothing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._objects.reference import Manifest
from .catalog import Catalog
from .components import Exclusion
from .index import Index
from .kinds import UnknownKindError, kind_of
from .namespaces import Scope
from .selector import EVERY_NAMESPACE

# Objects that are left out together if one of them is excluded, such as a workload and the resources that own it.
Group = Sequence[Manifest]


class Exclusions:
    """Applies entries of `exclude`, and remembers those that have excluded something."""

    def __init__(self, catalog: Catalog, entries: Iterable[Exclusion], scope: Scope) -> None:
        """`scope` is where the objects are that the entries will be applied to."""
        self._catalog = catalog
        self._scope = scope
        # Many components may repeat one entry.
        self._entries = {repr(entry.selector): entry for entry in entries}
        self._keys_in_use: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._entries)

    def are_excluded(self, groups: Sequence[Group]) -> list[bool]:
        """Return, for each group, whether an entry matches one of its objects."""
        excluded = [False] * len(groups)
        if not self._entries:
            return excluded
        members = Index(manifest for group in groups for manifest in group)
        group_numbers = [number for number, group in enumerate(groups) for _manifest in group]
        for key, entry in self._entries.items():
            for position in self._positions_matching(entry, members):
                excluded[group_numbers[position]] = True
                self._keys_in_use.add(key)
        return excluded

    def has_excluded(self, entry: Exclusion) -> bool:
        """Return whether the entry has matched any of the objects that `are_excluded` was asked about."""
        return repr(entry.selector) in self._keys_in_use

    def _positions_matching(self, entry: Exclusion, members: Index) -> list[int]:
        selector = entry.selector
        scope = Scope(selector.namespaces or [EVERY_NAMESPACE], selector.namespace_selector, with_system=True)
        positions = members.positions(selector, self._catalog.namespaces_in(scope))
        if selector.kinds:
            kinds = self._known_kinds(selector.kinds)
            positions = [position for position in positions if str(kind_of(members.manifests[position])) in kinds]
        for key, labels in selector.node_selectors.items():
            if positions:
                test = self._catalog.node_test(key, labels, self._scope)
                positions = [position for position in positions if test.holds(members.manifests[position])]
        return positions

    def _known_kinds(self, texts: Sequence[str]) -> set[str]:
        """Return the kinds that the words stand for. An unknown word is reported with the entry's other mistakes."""
        kinds: set[str] = set()
        for text in texts:
            try:
                kinds.update(map(str, self._catalog.kinds([text])))
            except UnknownKindError:
                continue
        return kinds
