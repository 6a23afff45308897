"""What a report says, before it is laid out as HTML or as Markdown."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._text_enum import TextEnum


class Tone(TextEnum):
    """What a cell means at a glance. The values are the page's CSS classes."""

    PLAIN = ""
    # The text may be long, and may be broken anywhere.
    TEXT = "text"
    FINE = "fine"
    WARN = "warn"
    STOP = "stop"
    CAN_RUN = "can"
    GOING = "going"


class Cell(NamedTuple):
    """One cell of a table."""

    text: str
    tone: Tone = Tone.PLAIN
    # This is shown in small print below the text.
    detail: str = ""
    # The page draws this fraction as a bar.
    share: float | None = None


class Table(NamedTuple):
    """A table with its title."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    legend: str = ""


class Remark(NamedTuple):
    """A finding or a problem, with all the objects that it is about."""

    heading: str
    tone: Tone
    subjects: Sequence[str]
    message: str


class SharedDiff(NamedTuple):
    """The lines of a diff, with all the objects that get exactly these changes."""

    subjects: Sequence[str]
    lines: Sequence[str]


class Document(NamedTuple):
    """A whole report. All of its text is plain, and none is markup."""

    title: str
    summary: str
    has_failed: bool = False
    opening_lines: Sequence[str] = ()
    remarks: Sequence[Remark] = ()
    notes: Sequence[str] = ()
    diffs: Sequence[SharedDiff] = ()
    tables: Sequence[Table] = ()
