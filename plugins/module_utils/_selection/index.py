"""Finds objects by name, namespace and labels, without looking at all the others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from .._objects.reference import Manifest
from .._schema.selectors import requirements_of
from .selector import Selector

# An object's name and namespace are indexed like labels, under keys that no label can have.
NAME = "(name)"
NAMESPACE = "(namespace)"
# No name or label is longer than this, and the spellings of a word take quadratic space.
_LONGEST_WORD = 320

_Positions = list[int]


class Index:
    """A list of objects that many selectors can search, each in the time that its own matches take."""

    def __init__(self, manifests: Iterable[Manifest]) -> None:
        self.manifests = list(manifests)
        self._spellings: dict[str | None, dict[str, list[str]]] = {}

    def matching(self, selector: Selector, namespaces: Collection[str] | None = None) -> list[Manifest]:
        """Return the objects that have the selector's name and labels, in the order in which they were given."""
        return [self.manifests[position] for position in self.positions(selector, namespaces)]

    def positions(self, selector: Selector, namespaces: Collection[str] | None = None) -> list[int]:
        """Return the places in `manifests` of the objects that `matching` returns."""
        shortlists = list(self._shortlists(selector, namespaces))
        if shortlists:
            shortest = min(shortlists, key=lambda shortlist: sum(map(len, shortlist)))
            positions: Sequence[int] = sorted({position for group in shortest for position in group})
        else:
            positions = range(len(self.manifests))
        if namespaces is not None:
            positions = [position for position in positions if self._namespace_at(position) in namespaces]
        return [position for position in positions if selector.matches(self.manifests[position])]

    def words(self, key: str | None) -> Collection[str]:
        """Return the values that the objects have for a label, NAME or NAMESPACE. For None, return the keys."""
        return self._by_key.keys() if key is None else self._by_key.get(key, {}).keys()

    def similar_words(self, key: str | None, word: str) -> Iterator[str]:
        """Yield those of `words(key)` that differ from the word by their case, or by one slip of the finger."""
        if key not in self._spellings:
            self._spellings[key] = defaultdict(list)
            for known_word in self.words(key):
                for spelling in _spellings_of(known_word):
                    self._spellings[key][spelling].append(known_word)
        for spelling in _spellings_of(word):
            yield from self._spellings[key].get(spelling, ())

    def _shortlists(self, selector: Selector, namespaces: Collection[str] | None) -> Iterator[list[_Positions]]:
        """Yield groups of positions for each requirement that can be looked up. Every match is in each shortlist."""
        if selector.name is not None:
            yield self._having(NAME, [selector.name])
        # Looking up more namespaces than there are objects would take longer than going through the objects.
        if namespaces is not None and len(namespaces) <= len(self.manifests):
            yield self._having(NAMESPACE, namespaces)
        for requirement in requirements_of(selector.labels or {}):
            if requirement["operator"] == "In":
                yield self._having(requirement["key"], requirement["values"])
            elif requirement["operator"] in ("Exists", "Gt", "Lt"):
                yield [self._with_label.get(requirement["key"], [])]

    def _having(self, key: str, values: Iterable[str]) -> list[_Positions]:
        by_value = self._by_key.get(key, {})
        return [by_value.get(value, []) for value in values]

    def _namespace_at(self, position: int) -> str | None:
        return self.manifests[position]["metadata"].get("namespace")

    @cached_property
    def _by_key(self) -> dict[str, dict[str, _Positions]]:
        index: dict[str, dict[str, _Positions]] = {}
        for position, manifest in enumerate(self.manifests):
            metadata = manifest["metadata"]
            fields = {**(metadata.get("labels") or {}), NAME: metadata["name"], NAMESPACE: metadata.get("namespace")}
            for key, value in fields.items():
                if value is not None:
                    index.setdefault(str(key), {}).setdefault(str(value), []).append(position)
        return index

    @cached_property
    def _with_label(self) -> dict[str, _Positions]:
        index = defaultdict(list)
        for position, manifest in enumerate(self.manifests):
            for key in manifest["metadata"].get("labels") or {}:
                index[key].append(position)
        return index


def _spellings_of(word: str) -> list[str]:
    """Return the word, and the word without each one of its letters.

    Two words share one of these if a letter was dropped, added, changed, or swapped with its neighbour.
    """
    word = word[:_LONGEST_WORD].lower()
    return [word, *(word[:position] + word[position + 1 :] for position in range(len(word)))]
