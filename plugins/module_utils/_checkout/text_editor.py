"""Changes values in a YAML or JSON text, and leaves every other character as it is."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any, NamedTuple

from .._errors import PodspecError
from .._objects.unknown_fields import Steps
from .entries import identities, name_of
from .yaml_nodes import Form, Node, document_nodes
from .yaml_text import Style, block_lines, flow_text, indented, is_inline, scalar_text, value_lines

_DASH = re.compile(r"^[ \t]*-", re.MULTILINE)
_COMMENT_LINE = re.compile(r"( *)#.*\n")
_INDENTATION = re.compile(r"[ \t]*")
_SPELL_OUT = "write the value out in full there, or put the settings in a kustomization"


class UnsafeEditError(PodspecError):
    """An edit would change more than was meant. The message starts with the line."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


class _Entry(NamedTuple):
    """An entry of a mapping or a list, from its key or its dash to the end of its value."""

    start: int
    value: Node
    key: Node | None = None


class _Plan(NamedTuple):
    """What becomes of a collection's entries."""

    # These entries stay, each with its old and its new value, by its position.
    staying: dict[int, tuple[Any, Any]]
    # Each of these is a mapping or a list of new entries, by the position of the entry that it follows, or by -1.
    added: dict[int, Any]


class TextEditor:
    """Collects the edits of one text."""

    def __init__(self, text: str) -> None:
        self._line_end = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
        # With a line end after the last line too, every edit of lines is alike.
        self._lacks_last_line_end = not text.endswith("\n")
        self._text = text + self._line_end if self._lacks_last_line_end else text
        self.documents = document_nodes(self._text)
        self._splices: list[_Splice] = []
        self._is_json = False
        self._is_json_by_document: dict[int, bool] = {}

    def change(self, document_index: int, steps: Steps, before: dict[str, Any], after: dict[str, Any]) -> None:
        """Edit the mapping that the steps lead to in a document, so that it reads as `after` and not `before`."""
        node = self.documents[document_index]
        if document_index not in self._is_json_by_document:
            self._is_json_by_document[document_index] = node.is_flow and all(key.style == '"' for key in _keys_in(node))
        self._is_json = self._is_json_by_document[document_index]
        for step in steps:
            _refuse_shared(node)
            child = node.child(step)
            if child is None:
                raise UnsafeEditError(node.line, f"the object comes through an alias; {_SPELL_OUT}")
            node = child
        _refuse_shared(node)
        self._edit_collection(node, self._plan_mapping(node, before, after))

    def text(self) -> str:
        """Return the text with all the edits."""
        pieces, position = [], 0
        # Of two insertions at one place, the inner one was made first, and the sort keeps that order.
        for start, end, text in sorted(self._splices, key=lambda splice: splice[:2]):
            pieces += [self._text[position:start], text]
            position = max(position, end)
        edited = "".join([*pieces, self._text[position:]])
        return edited.removesuffix(self._line_end) if self._lacks_last_line_end else edited

    def _plan_mapping(self, node: Node, before: dict[str, Any], after: dict[str, Any]) -> _Plan:
        keys = [key for key, _value in node.pairs]
        positions = {key.text: position for position, key in enumerate(keys)}
        if "<<" in positions:
            for name in before:
                if name not in after or (name not in positions and before[name] != after[name]):
                    raise UnsafeEditError(keys[positions["<<"]].line, f"{name} may come through `<<`; {_SPELL_OUT}")
        staying = {}
        for position, key in enumerate(keys):
            if key.text not in before or (key.text in after and positions[key.text] != position):
                staying[position] = None, None
            elif key.text in after:
                staying[position] = before[key.text], after[key.text]
        added = {name: value for name, value in after.items() if name not in before}
        return _Plan(staying, {len(keys) - 1: added} if added else {})

    def _plan_list(self, before: list[Any], after: list[Any]) -> _Plan:
        plan = _Plan({}, {})
        last_staying = -1
        matcher = SequenceMatcher(None, identities(before), identities(after), autojunk=False)
        for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            for position, value in enumerate(after[new_start:new_end], old_start):
                if position < old_end and (tag == "equal" or _can_become(before[position], value)):
                    plan.staying[position] = before[position], value
                    last_staying = position
                else:
                    plan.added.setdefault(last_staying, []).append(value)
        return plan

    def _edit_collection(self, node: Node, plan: _Plan) -> None:
        entries = self._entries(node)
        for position, entry in enumerate(entries):
            if position in plan.staying:
                self._edit_value(node, entry, *plan.staying[position])
            else:
                _refuse_losing_anchors(entry.value)
        if node.is_flow:
            self._add_and_remove_in_flow(node, entries, plan)
        else:
            self._add_and_remove_lines(entries, plan)

    def _edit_value(self, parent: Node, entry: _Entry, before: Any, after: Any) -> None:
        if before == after:
            return
        node, plan = entry.value, None
        # A scalar's alias can give way to a value of its own, and nothing else changes.
        if node.form is not Form.ALIAS or isinstance(before, (dict, list)):
            _refuse_shared(node)
        if node.children and after and type(before) is type(after):
            plan = self._plan_list(before, after) if node.form is Form.LIST else self._plan_mapping(node, before, after)
        if plan and (plan.staying or node.is_block):
            self._edit_collection(node, plan)
            return
        _refuse_losing_anchors(node)
        if parent.is_flow or (node.is_flow and node.children):
            self._replace_inline(node, self._flow_text(after, parent, entry.start))
        elif is_inline(after) and not node.is_block:
            is_quoted = node.style in ("'", '"')
            self._replace_inline(node, scalar_text(after, node.style if is_quoted else self._style.quote, is_quoted))
        else:
            self._replace_block(entry, after)

    def _replace_inline(self, node: Node, text: str) -> None:
        self._splices.append(_Splice(node.start, node.end, text if node.start < node.end else f" {text}"))

    def _replace_block(self, entry: _Entry, value: Any) -> None:
        """Replace the value of a block mapping's key, where the old or the new value has lines of its own."""
        node = entry.value
        colon = self._text.index(":", entry.key.end if entry.key else entry.start) + 1
        after_colon, lines = value_lines(value, self._style)
        self._splices.append(_Splice(colon, colon if node.is_block else node.end, after_colon))
        if node.is_block:
            self._splices.append(_Splice(self._line_start(self._entries(node)[0].start), self._next_line(node.end), ""))
        self._insert_lines(self._next_line(node.end), lines, self._column(entry.start))

    def _add_and_remove_lines(self, entries: Sequence[_Entry], plan: _Plan) -> None:
        column = self._column(entries[0].start)
        for previous, added in plan.added.items():
            if previous < 0:
                place = self._line_start(entries[0].start)
            else:
                place = self._past_inner_comments(self._next_line(entries[previous].value.end), column)
            self._insert_lines(place, block_lines(added, self._style), column)
        for position, entry in enumerate(entries):
            if position in plan.staying:
                continue
            line_start, next_line = self._line_start(entry.start), self._next_line(entry.value.end)
            if not self._text[line_start : entry.start].strip():
                self._splices.append(_Splice(line_start, next_line, ""))
            elif position + 1 in plan.staying:
                # The key shares its line with a list's dash, and the next key moves up to take its place.
                self._splices.append(_Splice(entry.start, entries[position + 1].start, ""))
            else:
                self._splices.append(_Splice(entry.start - 1, next_line, self._line_end))

    def _add_and_remove_in_flow(self, node: Node, entries: Sequence[_Entry], plan: _Plan) -> None:
        first = entries[0].start
        separator = f",{self._line_end}{self._indentation(first)}" if _is_spread(node) else ", "
        for previous, added in plan.added.items():
            if isinstance(added, dict):
                texts = [
                    f"{self._flow_text(key, node, first)}: {self._flow_text(added[key], node, first)}" for key in added
                ]
            else:
                texts = [self._flow_text(value, node, first) for value in added]
            place = first if previous < 0 else entries[previous].value.end
            joined = separator.join([*texts, ""] if previous < 0 else ["", *texts])
            self._splices.append(_Splice(place, place, joined))
        last_staying = max(plan.staying)
        for position in range(last_staying):
            if position not in plan.staying:
                self._splices.append(_Splice(entries[position].start, entries[position + 1].start, ""))
        if last_staying < len(entries) - 1:
            self._splices.append(_Splice(entries[last_staying].value.end, entries[-1].value.end, ""))

    def _flow_text(self, value: Any, parent: Node, entry_start: int) -> str:
        if not self._is_json:
            return flow_text(value, self._style.quote)
        if not _is_spread(parent):
            return json.dumps(value)
        indentation = self._indentation(entry_start)
        one_level = indentation.removeprefix(self._indentation(parent.start))
        return json.dumps(value, indent=one_level).replace("\n", self._line_end + indentation)

    def _insert_lines(self, place: int, lines: Iterable[str], column: int) -> None:
        text = "".join(line + self._line_end for line in indented(list(lines), column))
        self._splices.append(_Splice(place, place, text))

    def _entries(self, node: Node) -> list[_Entry]:
        if node.form is Form.MAPPING:
            return [_Entry(key.start, value, key) for key, value in node.pairs]
        if node.is_flow:
            return [_Entry(child.start, child) for child in node.children]
        entries: list[_Entry] = []
        for child in node.children:
            dash = _DASH.search(self._text, entries[-1].value.end if entries else self._line_start(node.start))
            is_at_start = not entries and self._text[node.start] == "-"
            entries.append(_Entry(dash.end() - 1 if dash and not is_at_start else node.start, child))
        return entries

    def _past_inner_comments(self, place: int, column: int) -> int:
        """Pass over the comments that are indented further than a new entry, since they belong to the one before."""
        while (comment := _COMMENT_LINE.match(self._text, place)) and len(comment[1]) > column:
            place = comment.end()
        return place

    def _line_start(self, position: int) -> int:
        return self._text.rfind("\n", 0, position) + 1

    def _next_line(self, position: int) -> int:
        return self._text.index("\n", position) + 1

    def _column(self, position: int) -> int:
        return position - self._line_start(position)

    def _indentation(self, position: int) -> str:
        match = _INDENTATION.match(self._text, self._line_start(position))
        return match[0] if match else ""

    @cached_property
    def _style(self) -> Style:
        """The file's own way, as its first nested mapping, its first list and its first quoted text show it."""
        found: dict[str, Any] = {}
        for node in (node for document in self.documents for node in document.walk()):
            if node.style in ("'", '"'):
                found.setdefault("quote", node.style)
            for key, value in node.pairs if node.form is Form.MAPPING else ():
                name = "indent" if value.form is Form.MAPPING else "dash_indent"
                if value.is_block and name not in found:
                    found[name] = self._column(self._entries(value)[0].start) - self._column(key.start)
            if len(found) == len(Style._fields):
                break
        return Style(**found)


def _keys_in(document: Node) -> Iterator[Node]:
    return (key for node in document.walk() if node.form is Form.MAPPING for key, _value in node.pairs)


def _is_spread(node: Node) -> bool:
    """Return whether a flow collection gives each entry a line of its own."""
    return node.is_flow and node.children[0].line > node.line


def _can_become(old: Any, new: Any) -> bool:
    """Return whether a list's entry is best edited into another. One with a name goes whole, with its comments."""
    if isinstance(old, dict) and isinstance(new, dict):
        return bool(old.keys() & new.keys()) and not name_of(old)
    return not isinstance(old, (dict, list)) and is_inline(new)


def _refuse_shared(node: Node) -> None:
    if node.form is Form.ALIAS:
        raise UnsafeEditError(node.line, f"the value is an alias, which is shared with its anchor; {_SPELL_OUT}")
    _refuse_anchor(node)


def _refuse_losing_anchors(node: Node) -> None:
    for inner in node.walk():
        _refuse_anchor(inner)


def _refuse_anchor(node: Node) -> None:
    if node.aliased_on_line:
        problem = f"the value has an anchor, so the alias on line {node.aliased_on_line} would change too"
        raise UnsafeEditError(node.line, f"{problem}; {_SPELL_OUT}")
