"""A report as GitHub-flavoured Markdown that fits in one comment on a pull request."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html import escape

from .._wording import abridged, counted
from .document import Cell, Document, Remark, SharedDiff, Table, Tone

# GitHub counts characters. Counting bytes keeps the limit in every other way of counting too.
COMMENT_LIMIT = 65_536

_ROOM_FOR_THE_CLOSING_LINE = 600
_LONGEST_TEXT = 2_000
_MOST_NAMES = 10
_MOST_LINES_OF_A_DIFF = 200
# Our messages put options between backticks, and offer entries for `accept`. Any other run of characters is a word.
_CODE_OR_WORD = re.compile(r"(?<!\S)(?:`([^`]+)`|(\{code: [^{}]+\}))([.,;:]?)(?!\S)|\S+")
# Such a word is no markup, link, mention or emoji. An underscore between letters is no emphasis.
_PLAIN_WORD = re.compile(r"""[("']*(?:[^\W_]|(?<=[^\W_])_(?=[^\W_])|[-/=%+'()●✓→])*[)"'.,;:?]*""")
_STARTS_A_BLOCK = re.compile(r"[-+=]|\d+[.)]")


def markdown_of(document: Document) -> str:
    """Return the summary, the findings, the folded diffs and the folded tables, as far as they fit."""
    comment = _Comment()
    mark = "❌" if document.has_failed else "⚠️" if document.remarks else "✅"
    comment.add(f"{mark} **{_prose(document.title)}**: {_prose(document.summary)}\n")
    for line in document.opening_lines:
        comment.add(f"\n{_prose(line)}\n")
    # Findings and notes must leave room for the diffs.
    share = 0.3 if document.diffs else 0.6
    comment.add_section("finding", "\n### Findings\n\n", list(map(_remark_item, document.remarks)), share=share)
    comment.add_section("note", "\n### Notes\n\n", [f"- {_prose(note)}\n" for note in document.notes], share=0.2)
    comment.add_section("diff", "\n### Changes\n", list(map(_folded_diff, document.diffs)))
    for table in document.tables:
        opening = f"\n<details><summary>{escape(table.title)} ({len(table.rows)})</summary>\n\n{_table_head(table)}"
        lines = list(map(_table_line, table.rows))
        comment.add_section("line", opening, lines, closing="\n</details>\n", place=f" of the table {table.title}")
    return comment.text()


class _Comment:
    """Collects pieces of Markdown while there is room, and remembers what found none."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._room = COMMENT_LIMIT - _ROOM_FOR_THE_CLOSING_LINE
        self._left_out: list[str] = []

    def add(self, piece: str) -> None:
        self._pieces.append(piece)
        self._room -= _size(piece)

    def add_section(
        self, noun: str, opening: str, items: Sequence[str], closing: str = "", share: float = 1, place: str = ""
    ) -> None:
        """Add as many of the first items as fit in this share of the room that is left."""
        room, kept = self._room * share - _size(opening + closing), []
        for item in items:
            room -= _size(item)
            if room < 0:
                break
            kept.append(item)
        if kept:
            self.add("".join([opening, *kept, closing]))
        if len(kept) < len(items):
            self._left_out.append(f"{len(items) - len(kept)} of {counted(len(items), noun)}{place}")

    def text(self) -> str:
        if not self._left_out:
            return "".join(self._pieces)
        closing = (
            f"Left out to fit in a comment: {', '.join(self._left_out)}. A report that ends in `.html` has it all."
        )
        return "".join([*self._pieces, f"\n{closing}\n"])


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _remark_item(remark: Remark) -> str:
    mark = "❌" if remark.tone is Tone.STOP else "⚠️"
    return f"- {mark} **{_prose(remark.heading)}** {_names(remark.subjects)}: {_prose(remark.message)}\n"


def _folded_diff(diff: SharedDiff) -> str:
    lines = list(map(_shortened, diff.lines[:_MOST_LINES_OF_A_DIFF]))
    body = "\n".join(lines).strip("\n")
    fence = _backticks_beyond(body, at_least=3)
    first, *others = diff.subjects
    title = f"<code>{escape(_one_line(first))}</code>" + (
        f" and {len(others)} more with the same change" if others else ""
    )
    parts = [f"<details><summary>{title}</summary>", f"{fence}diff\n{body}\n{fence}"]
    if len(diff.lines) > len(lines):
        parts.append(f"Left out: {counted(len(diff.lines) - len(lines), 'more line')}.")
    if others:
        parts.append(f"Also for {_names(others)}.")
    return "\n" + "\n\n".join([*parts, "</details>\n"])


def _table_head(table: Table) -> str:
    legend = f"{_prose(table.legend)}\n\n" if table.legend else ""
    return f"{legend}{_table_line([Cell(heading) for heading in table.headings])}|{'---|' * len(table.headings)}\n"


def _table_line(cells: Sequence[Cell]) -> str:
    texts = [_prose(f"{cell.text} {cell.detail}").replace("|", "\\|") for cell in cells]
    return f"| {' | '.join(texts)} |\n"


def _names(names: Sequence[str]) -> str:
    return abridged(map(_code, names), _MOST_NAMES)


def _prose(text: str) -> str:
    """Return the text in one line, with every word that Markdown or a code host would act on in a code span.

    A backslash would not do, since it stops neither a mention nor a link.
    """

    def as_text(match: re.Match[str]) -> str:
        if code := match[1] or match[2]:
            return _code(code) + match[3]
        word = match[0]
        starts_a_block = match.start() == 0 and _STARTS_A_BLOCK.match(word)
        if _PLAIN_WORD.fullmatch(word) and not starts_a_block:
            return word
        stem = word.rstrip(".,;") or word
        return _code(stem) + word[len(stem) :]

    return _CODE_OR_WORD.sub(as_text, _one_line(text))


def _code(text: str) -> str:
    text = _one_line(text)
    ticks = _backticks_beyond(text, at_least=1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _backticks_beyond(text: str, at_least: int) -> str:
    """Return a run of backticks that is longer than any in the text."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def _one_line(text: str) -> str:
    return _shortened(" ".join(text.split()))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]} (the rest is left out)"
