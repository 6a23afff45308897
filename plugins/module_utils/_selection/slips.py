"""Finds the mistyped words in a selector, where such a word would make a run change more than was meant.

In `tier!=bd` the slip rules out nothing, so the workloads with `tier=db` are selected. A word that no object has is
often meant, though, as in `!canary`. So it counts as a slip only if an object has a word that is nearly the same.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from .._schema.selectors import requirements_of
from .index import NAME, NAMESPACE, Index
from .label_selector import LabelSelector

RULING_OUT = ("NotIn", "DoesNotExist")
ASKING_FOR = ("In", "Exists")


class Slip(NamedTuple):
    """A word that no object has, and the word that was probably meant."""

    # The label, NAME or NAMESPACE of which the word is a value. None means that the word is a label's key.
    key: str | None
    typed: str
    meant: str

    def __str__(self) -> str:
        if self.key is None:
            return f"nothing has the label {self.typed}; did you mean {self.meant}?"
        if self.key == NAME:
            return f"nothing is named {self.typed!r}; did you mean {self.meant}?"
        if self.key == NAMESPACE:
            return f"nothing is in namespace {self.typed!r}; did you mean {self.meant}?"
        return f"nothing has the label {self.key}={self.typed}; did you mean {self.key}={self.meant}?"


def slips_in_selector(
    selector: LabelSelector | None, operators: Collection[str], searched: Index, at_risk: Index | None = None
) -> Iterator[Slip]:
    """Yield the slips in the requirements that have one of these operators. `slips_in_words` tells what counts."""
    for requirement in requirements_of(selector or {}):
        if requirement["operator"] in operators:
            yield from slips_in_words(None, [requirement["key"]], searched, at_risk)
            yield from slips_in_words(requirement["key"], requirement.get("values") or (), searched, at_risk)


def slips_in_words(
    key: str | None, words: Collection[str], searched: Index, at_risk: Index | None = None
) -> Iterator[Slip]:
    """Yield a slip for each word that no searched object has, and that is nearly the word of an object at risk.

    Without `at_risk`, all the searched objects are. Empty text is what an unset variable leaves of any word.
    """
    at_risk = at_risk or searched
    listed = set(words)
    for word in words:
        if word in searched.words(key):
            continue
        similar: Iterable[str] = at_risk.similar_words(key, word) if word else at_risk.words(key)
        meant = next((candidate for candidate in similar if candidate not in listed), None)
        if meant is not None:
            yield Slip(key, word, meant)
