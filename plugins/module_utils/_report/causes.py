"""Gathers what is said of many objects by its cause, so that each cause is read once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from .._wording import abridged

_MOST_LABELS_IN_A_LINE = 8
_ROOM_FOR_LABELS = 320
_REPLICA_COUNTS = re.compile(r"\b\d+ of \d+ replicas")
# A warning about one object, or about a few, starts with their kinds and names.
_ABOUT_OBJECTS = re.compile(
    r"([A-Z]\w+ (?:[^\s/]+/)?([^\s/:,]+)(?:, [A-Z]\w+ \S+)*(?: and \d+ more)?): (.+)", re.DOTALL
)


class Saying(NamedTuple):
    """What is said of one object."""

    label: str
    # The object's bare name, which the text may hold.
    name: str
    text: str


class Cause(NamedTuple):
    """What is said alike of some objects."""

    labels: Sequence[str]
    text: str

    def __str__(self) -> str:
        lengths = accumulate(map(len, self.labels[:_MOST_LABELS_IN_A_LINE]))
        count = sum(length <= _ROOM_FOR_LABELS for length in lengths)
        return f"{abridged(self.labels, max(count, 1))}: {self.text}"


def by_cause(sayings: Iterable[Saying]) -> list[Cause]:
    """Join the texts that are equal, or differ only in the object's own name and its counts of replicas."""
    by_text = defaultdict(list)
    for saying in dict.fromkeys(sayings):
        by_text[saying.text].append(saying)
    by_pattern = defaultdict(list)
    for text, alike in by_text.items():
        pattern = _REPLICA_COUNTS.sub("too few replicas", text)
        if len({saying.name for saying in alike}) == 1 and alike[0].name in pattern:
            pattern = re.sub(rf"(?<![\w-]){re.escape(alike[0].name)}(?![\w-])", "<name>", pattern)
        by_pattern[pattern].append(alike)
    causes = []
    for pattern, groups in by_pattern.items():
        labels = list(dict.fromkeys(saying.label for alike in groups for saying in alike))
        # Two texts about one object, or about only a few, are worth more than the line that joining would save.
        if len(groups) > 2 and len(labels) >= len(groups):
            causes.append(Cause(labels, pattern))
        else:
            causes += [Cause([saying.label for saying in alike], alike[0].text) for alike in groups]
    return causes


def joined_warnings(warnings: Iterable[str]) -> list[str]:
    """Return the warnings, with those that say the same of different objects in one."""
    others, sayings = [], []
    for warning in dict.fromkeys(warnings):
        match = _ABOUT_OBJECTS.fullmatch(warning)
        if match and "," not in match[1]:
            sayings.append(Saying(match[1], match[2], match[3]))
        else:
            others.append(warning)
    return [*others, *map(str, by_cause(sayings))]


def without_objects(warning: str) -> str:
    """Return what a warning says, without the objects that it starts with."""
    match = _ABOUT_OBJECTS.fullmatch(warning)
    return match[3] if match else warning
