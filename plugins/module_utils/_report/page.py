"""A report as one HTML page that loads nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timezone

from .document import Cell, Document, Remark, SharedDiff, Table, Tone
from .markup import Html, table, tag, with_code

_HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 14px/1.4 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 84em; margin: 2em auto;
       padding: 0 1em; print-color-adjust: exact; -webkit-print-color-adjust: exact }
h1 { font-size: 1.6em; margin: 0 } h2 { font-size: 1.15em; margin: 1.5em 0 .3em; break-after: avoid }
p { margin: .3em 0; color: #4d5766 } small { display: block; color: #4d5766 }
table { border-collapse: collapse; width: 100% } tr { break-inside: avoid }
th, td { text-align: left; vertical-align: top; padding: .25em .6em; border-bottom: 1px solid #dde1e7 }
thead th { position: sticky; top: 0; z-index: 1; background: #eef1f5 }
.text { overflow-wrap: anywhere; min-width: 14em } .stop, .warn, .fine { white-space: nowrap; font-weight: 600 }
.stop { color: #b3261e } .warn { color: #8a5a00 } .fine { color: #1b6e3c }
.can { background: #e2f3e7 } .going { color: #4d5766; background: #f6f6f6 }
.bar { display: block; height: .4em; background: #dde1e7; min-width: 6em }
.bar span { display: block; height: 100%; background: #3b6fb6 } .bar .full { background: #b3261e }
summary { cursor: pointer; padding: .25em 0; overflow-wrap: anywhere } td details { margin-top: .2em }
details details { margin: 0 0 .8em 1em }
pre { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; font-size: .92em } pre span { display: block }
.added { background: #e2f3e7 } .removed { background: #fbe7e5 } p.stop, p.warn, p.fine { white-space: normal }
td div { padding-left: 1em; text-indent: -1em } .names { width: 48% }
li { overflow-wrap: anywhere } section { overflow-x: auto } @media (min-width: 60em) { section { overflow: visible } }
@media print { body { font-size: 9pt; margin: 0; max-width: none } thead th { position: static } }
</style>
"""
_NEARLY_FULL = 0.9
_MOST_NAMES_UNFOLDED = 6
_MOST_DIFF_LINES_UNFOLDED = 30
_CLASSES_OF_SIGNS = {"+": "added", "-": "removed"}


def page_of(document: Document) -> str:
    """Return a page with the summary, the findings, the folded diffs and the tables."""
    tone = Tone.STOP if document.has_failed else Tone.WARN if document.remarks else Tone.FINE
    elements = [
        tag("title", document.title),
        tag("h1", document.title),
        tag("p", document.summary, css_class=tone),
        tag("p", f"{datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC"),
        *(tag("p", line) for line in document.opening_lines),
        tag("h2", "Findings"),
        _remarks_table(document.remarks) if document.remarks else tag("p", "None."),
    ]
    if document.notes:
        elements += [tag("h2", "Notes"), tag("ul", *(tag("li", *with_code(note)) for note in document.notes))]
    if document.diffs:
        is_open = sum(len(diff.lines) for diff in document.diffs) <= _MOST_DIFF_LINES_UNFOLDED
        elements += [tag("h2", "Changes"), *(_diff(diff, is_open) for diff in document.diffs)]
    return _HEAD + "\n".join([*elements, *map(_section, document.tables)]) + "\n</html>\n"


def _remarks_table(remarks: Sequence[Remark]) -> Html:
    lines = [
        [
            tag("td", remark.heading, css_class=remark.tone),
            tag("td", *_names(remark.subjects), css_class="text names"),
            tag("td", *with_code(remark.message), css_class=Tone.TEXT),
        ]
        for remark in remarks
    ]
    return tag("section", table(["Finding", "Objects", "What, and the fix"], lines))


def _names(names: Sequence[str]) -> list[Html]:
    """Return the first names, with the others folded."""
    lines = [tag("div", name) for name in names]
    first, others = lines[:_MOST_NAMES_UNFOLDED], lines[_MOST_NAMES_UNFOLDED:]
    return [*first, _folded(f"{len(others)} more", others)] if others else first


def _diff(diff: SharedDiff, is_open: bool) -> Html:
    first, *others = diff.subjects
    title = f"{first} and {len(others)} more with the same change" if others else first
    lines = [tag("span", f"{line}\n", css_class=_CLASSES_OF_SIGNS.get(line[:1], "")) for line in diff.lines]
    also = [_folded("The others", [tag("div", name) for name in others])] if others else []
    return _folded(title, [tag("pre", *lines), *also], is_open)


def _folded(title: str, content: Sequence[Html], is_open: bool = False) -> Html:
    return Html(f"<details{' open' if is_open else ''}>{tag('summary', title)}{''.join(content)}</details>")


def _section(content: Table) -> Html:
    legend = [tag("p", content.legend)] if content.legend else []
    lines = [map(_cell, cells) for cells in content.rows]
    return tag("section", tag("h2", content.title), *legend, table(content.headings, lines))


def _cell(cell: Cell) -> Html:
    children = [cell.text, tag("small", cell.detail)] if cell.detail else [cell.text]
    if cell.share is not None:
        css_class = "full" if cell.share > _NEARLY_FULL else ""
        filling = Html(f'<span class="{css_class}" style="width:{min(cell.share, 1):.0%}"></span>')
        children.append(tag("span", filling, css_class="bar"))
    return tag("td", *children, css_class=cell.tone)
