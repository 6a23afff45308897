"""Builds HTML in which text stays text: whatever is not marked as `Html` is escaped."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape


class Html(str):
    """Markup that is safe to put into a page as it is."""

    __slots__ = ()


def tag(name: str, *children: str, css_class: str = "") -> Html:
    """Return an element with these children. Those that are plain text are escaped."""
    content = "".join(child if isinstance(child, Html) else escape(child) for child in children)
    attributes = f' class="{css_class}"' if css_class else ""
    return Html(f"<{name}{attributes}>{content}</{name}>")


def with_code(text: str) -> list[str]:
    """Return the pieces of a message, in which what stands between backticks is code."""
    pieces = re.split(r"`([^`]+)`", text)
    return [tag("code", piece) if position % 2 else piece for position, piece in enumerate(pieces)]


def table(headings: Iterable[str], rows: Iterable[Iterable[Html]]) -> Html:
    """Return a table with these headings. Each row is given as its cells."""
    head = tag("tr", *(tag("th", heading) for heading in headings))
    body = [Html(tag("tr", *cells) + "\n") for cells in rows]
    return tag("table", tag("thead", head), tag("tbody", *body))
