"""Many reads and edits of one value by path, each in constant time however long its lists are."""

from __future__ import annotations

from collections import Counter
from functools import reduce
from typing import Any

from .._schema.changes import Path, Step
from .._schema.shapes import Shape


class Document:
    """The value that it is given never changes. None stands for "absent"."""

    def __init__(self, shape: Shape, value: Any) -> None:
        self.shape = shape
        self._root = value

    def get(self, path: Path = ()) -> Any:
        value = self._root = _opened(self.shape, self._root)
        for step in path:
            value = value.child(step) if isinstance(value, _Node) else None
        return _closed(value)

    def set(self, path: Path, value: Any) -> None:
        self._root = _updated(self.shape, self._root, path, value)

    def shape_at(self, path: Path) -> Shape:
        return reduce(_child_shape, path, self.shape)


class _Node:
    """A mapping by key, or a keyed list by identity. Duplicates in a list make one child, which is a list."""

    def __init__(self, shape: Shape, value: Any) -> None:
        self.shape, self.is_list = shape, isinstance(value, list)
        self.children: dict[Any, Any] = shape.grouped(value) if self.is_list else dict(value)
        self._order = list(map(shape.identity, value)) if self.is_list else []

    def key(self, step: Step) -> Any:
        return step if isinstance(step, str) else self.shape.identity(step)

    def child(self, step: Step) -> Any:
        key = self.key(step)
        if isinstance(self.children.get(key), dict) or not self.is_list:
            child = _opened(_child_shape(self.shape, step), self.children.get(key))
            if child is not None:
                self.children[key] = child
        return self.children.get(key)

    def value(self) -> Any:
        children = {key: _closed(child) for key, child in self.children.items()}
        if not self.is_list:
            return children
        waiting = {key: child[::-1] if isinstance(child, list) else [child] for key, child in children.items()}
        places, entries = Counter(self._order), []
        for key in [*self._order, *(key for key in waiting if key not in places)]:
            places[key] -= 1
            # An identity's last place takes all the duplicates that are left.
            while waiting.get(key):
                entries.append(waiting[key].pop())
                if places[key] > 0:
                    break
        return entries


def _child_shape(shape: Shape, step: Step) -> Shape:
    return shape.child(step) if isinstance(step, str) else shape.item


def _opened(shape: Shape, value: Any) -> Any:
    return _Node(shape, value) if isinstance(value, dict) or shape.is_keyed_list(value) else value


def _closed(value: Any) -> Any:
    return value.value() if isinstance(value, _Node) else value


def _updated(shape: Shape, value: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    step = path[0]
    # A missing holder is made anew, but never a container, a probe or anything else that a part would not complete.
    is_makeable = value is None and not (shape.required or shape.one_of)
    node = _opened(shape, ({} if isinstance(step, str) else []) if is_makeable else value)
    if not isinstance(node, _Node) or node.is_list == isinstance(step, str):
        return value
    old = node.child(step)
    child = _updated(_child_shape(shape, step), old, path[1:], new)
    has_rival = old is None and not node.is_list and step in shape.one_of and shape.one_of & node.children.keys()
    if has_rival or (old is None and child is None):
        return value
    if child is None:
        del node.children[node.key(step)]
    else:
        node.children[node.key(step)] = child
    return node
