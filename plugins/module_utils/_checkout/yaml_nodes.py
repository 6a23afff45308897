"""Finds where each key and value stands in a YAML or JSON text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from .._errors import PodspecError
from .._text_enum import TextEnum
from .._yaml import NULLS, yaml_loader

with suppress(ImportError):  # No manifest can have been read without it, unless from JSON.
    import yaml

# JSON may escape an emoji as two halves, which YAML refuses. Only their place matters here.
_ESCAPED_HALF = re.compile(r"\\u[dD][89a-fA-F]")
_KEEPS_BLANK_LINES = re.compile(r"[|>][0-9]?\+")


class Form(TextEnum):
    """What a node is."""

    SCALAR = "scalar"
    MAPPING = "mapping"
    LIST = "list"
    ALIAS = "alias"


@dataclass(eq=False)
class Node:
    """A value, from its first character to its last. The comments that follow it are no part of it."""

    form: Form
    start: int
    end: int
    line: int
    # These are a list's entries, or a mapping's keys and values in turn.
    children: list[Node] = field(default_factory=list)
    is_flow: bool = False
    # A scalar has its text, and the quote or the `|` or `>` that it starts with.
    text: str = ""
    style: str = ""
    # An alias on this line stands for the node, which therefore cannot change by itself.
    aliased_on_line: int | None = None

    @property
    def is_block(self) -> bool:
        """Whether it is a mapping or a list whose entries have lines of their own."""
        return bool(self.children) and not self.is_flow

    @property
    def pairs(self) -> list[tuple[Node, Node]]:
        """A mapping's keys, each with its value."""
        return list(zip(self.children[::2], self.children[1::2]))

    def child(self, step: str | int) -> Node | None:
        """Return a list's entry, or the value of a mapping's own key. Of two equal keys the last one counts."""
        if isinstance(step, int):
            return self.children[step] if self.form is Form.LIST else None
        return next((value for key, value in reversed(self.pairs) if key.text == step), None)

    def walk(self) -> Iterator[Node]:
        """Yield the node, and all that it holds."""
        yield self
        for child in self.children:
            yield from child.walk()


def document_nodes(text: str) -> list[Node]:
    """Return a node for each document that `parse_documents` has found in the text."""
    try:
        events = yaml.parse(_ESCAPED_HALF.sub(r"\\u00", text), yaml_loader())
        anchored: dict[str, Node] = {}
        nodes = [_node(event, events, text, anchored) for event in events if isinstance(event, yaml.NodeEvent)]
    except yaml.YAMLError:
        raise PodspecError("it is JSON that YAML cannot read, so it cannot be edited; convert it to YAML") from None
    return [node for node in nodes if node.form is not Form.SCALAR or node.style or node.text not in NULLS]


def _node(event: Any, events: Iterator[Any], text: str, anchored: dict[str, Node]) -> Node:
    """Return the node that starts with this event. PyYAML's own nodes hide aliases, and refuse an anchor's reuse."""
    node = Node(Form.SCALAR, event.start_mark.index, _end_of(event), event.start_mark.line + 1)
    if isinstance(event, yaml.AliasEvent):
        node.form = Form.ALIAS
        anchored[str(event.anchor)].aliased_on_line = node.line
        return node
    if isinstance(event, yaml.ScalarEvent):
        node.text, node.style = event.value, event.style or ""
        if node.style in ("|", ">"):
            written = text[node.start : node.end]
            kept = written.removesuffix("\n") if _KEEPS_BLANK_LINES.match(written) else written.rstrip()
            node.end = node.start + len(kept)
    else:
        node.form = Form.MAPPING if isinstance(event, yaml.MappingStartEvent) else Form.LIST
        node.is_flow = bool(event.flow_style)
        for inner in events:
            if isinstance(inner, yaml.CollectionEndEvent):
                node.end = _end_of(inner) if node.is_flow else node.children[-1].end
                break
            node.children.append(_node(inner, events, text, anchored))
    if event.anchor:
        anchored[event.anchor] = node
    return node


def _end_of(event: Any) -> int:
    return event.end_mark.index
