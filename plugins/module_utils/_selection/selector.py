"""The keys that say which objects are meant, in a component or in an entry of its `exclude`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._cluster.kinds import WORKLOAD_KINDS, ServedKind
from .._errors import Warn
from .._layers.layers import is_empty
from .._layers.reader import LayerReader
from .._layers.scalars import as_text, read_scalar
from .._layers.where import Where
from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._schema.selectors import selector_matches
from .._schema.shapes import shape_of
from .label_selector import LabelSelector, read_label_selector

SELECTOR_KEYS = ("kind", "namespace", "namespace_selector", "name", "label_selector", "all", "on_nodes", "pinned_to")
EVERY_NAMESPACE = "*"


class Selector(NamedTuple):
    """A description of objects. An object must meet every key that is given."""

    # The kinds are as the user typed them, since only a cluster or a chart can tell what they stand for.
    kinds: Sequence[str] = ()
    namespaces: Sequence[str] = ()
    namespace_selector: LabelSelector | None = None
    name: str | None = None
    labels: LabelSelector | None = None
    is_all: bool = False
    on_nodes: LabelSelector | None = None
    pinned_to: LabelSelector | None = None

    @property
    def node_selectors(self) -> dict[str, LabelSelector]:
        """The label selectors that are for nodes, by the key that holds them."""
        by_key = {"on_nodes": self.on_nodes, "pinned_to": self.pinned_to}
        return {key: selector for key, selector in by_key.items() if selector}

    @property
    def default_kinds(self) -> list[ServedKind]:
        """The kinds to search if none is named. A DaemonSet belongs on its nodes, so `all` does not mean it."""
        kinds = ("Deployment", "StatefulSet", "DeploymentConfig" if self.is_all else "DaemonSet", "CronJob")
        return [WORKLOAD_KINDS[kind] for kind in kinds]

    def matches(self, manifest: Manifest) -> bool:
        """Return whether the object's name and labels match. The other keys need a cluster or a chart."""
        has_name = self.name in (None, dig(manifest, "metadata", "name"))
        return has_name and selector_matches(self.labels or {}, dig(manifest, "metadata", "labels") or {})


def read_selector(fields: Mapping[str, Any], where: Where, warn: Warn) -> Selector:
    """Return the selector that the SELECTOR_KEYS among these fields make."""

    def label_selector(key: str) -> LabelSelector | None:
        return read_label_selector(fields[key], where.key(key), warn, may_compare=True) if key in fields else None

    for key in ("kind", "namespace"):
        if key in fields:
            _refuse_empty_names(fields[key], where.key(key), warn)
    return Selector(
        kinds=read_names(fields.get("kind"), where.key("kind"), warn),
        namespaces=read_namespaces(fields.get("namespace"), where.key("namespace"), warn),
        namespace_selector=label_selector("namespace_selector"),
        name=where.key("name").call(as_text, fields["name"]).strip() if "name" in fields else None,
        labels=label_selector("label_selector"),
        is_all=where.key("all").call(read_scalar, shape_of("boolean"), fields.get("all", False)),
        on_nodes=label_selector("on_nodes"),
        pinned_to=label_selector("pinned_to"),
    )


def read_names(value: Any, where: Where, warn: Warn) -> tuple[str, ...]:
    """Return the distinct names in one name, a list, or a text with commas as kubectl takes it."""
    names: list[str] = []
    for text in _texts_in(value, where, warn):
        names += text.replace(",", " ").split()
    return tuple(dict.fromkeys(names))


def read_namespaces(value: Any, where: Where, warn: Warn) -> tuple[str, ...]:
    """Return the names of namespaces, among which `*` may stand."""
    names = read_names(value, where, warn)
    for name in names:
        if name != EVERY_NAMESPACE and set(name) & set("*?"):
            raise where.error(f"{name[:80]!r} is a pattern; list the names, give '*' alone, or use namespace_selector")
    return names


def _texts_in(value: Any, where: Where, warn: Warn) -> list[str]:
    """Return the entries of a list, or a single value, as texts. Null becomes empty text."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "- ")):
        value = LayerReader(warn).parsed(str(value), where)
    entries = value if isinstance(value, list) else [value]
    return ["" if entry is None else where.call(as_text, entry) for entry in entries]


def _refuse_empty_names(value: Any, where: Where, warn: Warn) -> None:
    names = ",".join(_texts_in(value, where, warn)).split(",")
    if any(map(is_empty, names)):
        raise where.error("one of its names is empty; give that name, or remove its place in the list")
