"""Reads and edits one value by path many times, each time without a search through its lists."""

from __future__ import annotations

from collections import Counter
from typing import Any

from .._schema.changes import Path, Step
from .._schema.shapes import Shape


class Document:
    """An editable view of a value. The value that it starts from is never changed, and None stands for "absent"."""

    def __init__(self, shape: Shape, value: Any) -> None:
        self.shape = shape
        self._root = value

    def get(self, path: Path = ()) -> Any:
        """Return the plain value at this path, or None. The empty path gives the whole document."""
        self._root = _as_node(self.shape, self._root)
        value = self._root
        for step in path:
            value = value.child(step) if isinstance(value, _Node) else None
        return _as_plain(value)

    def set(self, path: Path, value: Any) -> None:
        """Put the value at this path, or remove what is there if the value is None.

        Nothing happens where the result would be invalid: below a container that is gone, for example, or beside
        another choice of a one-of field.
        """
        self._root = _updated(self.shape, self._root, path, value)

    def shape_at(self, path: Path) -> Shape:
        """Return the shape of what this path leads to."""
        shape = self.shape
        for step in path:
            shape = _child_shape(shape, step)
        return shape


class _Node:
    """A mapping indexed by key, or a keyed list indexed by identity.

    A child becomes a node only when a path leads through it. Duplicates in a list are one child, which is a list.
    """

    def __init__(self, shape: Shape, value: Any) -> None:
        self.shape = shape
        self.is_list = isinstance(value, list)
        self.children: dict[Any, Any] = shape.grouped(value) if self.is_list else dict(value)
        self._first_order = [shape.identity(entry) for entry in value] if self.is_list else []

    def key(self, step: Step) -> Any:
        """Return the key in `children` for one step of a path."""
        return step if isinstance(step, str) else self.shape.identity(step)

    def child(self, step: Step) -> Any:
        """Return the child at this step, as a node if it can be one."""
        key = self.key(step)
        child = self.children.get(key)
        are_duplicates = self.is_list and isinstance(child, list)
        if child is not None and not are_duplicates:
            child = self.children[key] = _as_node(_child_shape(self.shape, step), child)
        return child

    def has_other_choice(self, step: Step) -> bool:
        """Return whether this absent key is a choice of a one-of field that holds another choice already."""
        if self.is_list or step not in self.shape.one_of:
            return False
        return bool(self.shape.one_of & self.children.keys())

    def value(self) -> Any:
        """Return the mapping or the list as plain data."""
        children = {key: _as_plain(child) for key, child in self.children.items()}
        return self._entries(children) if self.is_list else children

    def _entries(self, children: dict[Any, Any]) -> list[Any]:
        """Return the list's entries, each in the place that it first had, and the new ones last."""
        # Each stack holds the entries of one identity, with the first one on top.
        stacks = {key: child[::-1] if isinstance(child, list) else [child] for key, child in children.items()}
        places_left = Counter(self._first_order)
        new_identities = [identity for identity in stacks if identity not in places_left]
        entries = []
        for identity in [*self._first_order, *new_identities]:
            places_left[identity] -= 1
            stack = stacks.get(identity)
            if stack and places_left[identity] > 0:
                entries.append(stack.pop())
            elif stack:
                # The last place of an identity takes all the duplicates that are left.
                entries.extend(reversed(stack))
        return entries


def _child_shape(shape: Shape, step: Step) -> Shape:
    return shape.child(step) if isinstance(step, str) else shape.item


def _as_node(shape: Shape, value: Any) -> Any:
    return _Node(shape, value) if isinstance(value, dict) or shape.is_keyed_list(value) else value


def _as_plain(value: Any) -> Any:
    return value.value() if isinstance(value, _Node) else value


def _updated(shape: Shape, value: Any, path: Path, replacement: Any) -> Any:
    """Return `value` with the replacement at this path, or as it is if the replacement has no valid place there."""
    if not path:
        return replacement
    step = path[0]
    node = _node_to_hold(shape, value, step)
    if node is None:
        return value
    old_child = node.child(step)
    new_child = _updated(_child_shape(shape, step), old_child, path[1:], replacement)
    if old_child is None and (new_child is None or node.has_other_choice(step)):
        return value
    if new_child is None:
        del node.children[node.key(step)]
    else:
        node.children[node.key(step)] = new_child
    return node


def _node_to_hold(shape: Shape, value: Any, step: Step) -> _Node | None:
    """Return `value` as a node that can have a child at this step, or None."""
    needs_list = not isinstance(step, str)
    # A missing mapping or list is created. A container or a probe is not, because one field would not complete it.
    if value is None and not (shape.required or shape.one_of):
        value = [] if needs_list else {}
    node = _as_node(shape, value)
    return node if isinstance(node, _Node) and node.is_list == needs_list else None
