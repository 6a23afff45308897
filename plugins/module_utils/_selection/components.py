"""A component: settings, and the workloads that they are for."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._errors import PodspecError, Warn, abridged, nearest, suggestion, type_name
from .._layers.layers import Layer, is_empty, read_layers
from .._layers.scalars import as_text
from .._layers.settings import read_parts
from .._layers.where import Where
from .._objects.kinds import KINDS, dig, is_workload, pod_template
from .._objects.manifests import read_manifests
from .._schema.labels import selector_matches
from .._schema.shapes import fold
from .._text import parse_documents, resolved
from .label_selector import read_label_selector

SEARCHED_KINDS = ("Deployment", "StatefulSet", "DaemonSet", "CronJob")
_KEYS = {fold(key): key for key in ("settings", "parts", "kind", "namespace", "name", "label_selector", "definition")}
_SELECTING_KEYS = ("name", "label_selector", "definition")


class Component(NamedTuple):
    label: str
    layers: list[Layer]
    kind: str | None
    namespace: str | None
    name: str | None
    selector: dict[str, Any] | None
    definition: list[dict[str, Any]] | None
    parts: dict[str, list[Layer]]

    @property
    def kinds(self) -> tuple[str, ...]:
        return (self.kind,) if self.kind else SEARCHED_KINDS

    def selects(self, manifest: dict[str, Any]) -> bool:
        """By kind, and by name or labels. The caller minds the namespace."""
        if manifest.get("kind") not in self.kinds or not is_workload(manifest):
            return False
        if self.selector is not None:
            return selector_matches(self.selector, dig(manifest, "metadata", "labels") or {})
        return dig(manifest, "metadata", "name") == self.name

    def no_match(self, candidates: list[dict[str, Any]], place: str) -> str:
        """Says that nothing among the candidates matched, and what might have been meant."""
        candidates = [each for each in candidates if each.get("kind") in self.kinds and is_workload(each)]
        names = [str(dig(each, "metadata", "name")) for each in candidates]
        what = f"is named {self.name!r}" if self.name else "has labels that match label_selector"
        hint = f"there are {abridged(names)}" if names else "there are none at all"
        if guess := self.name and nearest(self.name, names):
            hint = f"did you mean {guess}?"
        for name, candidate in zip(names, candidates):
            if self.selector and selector_matches(
                self.selector, dig(pod_template(candidate), "metadata", "labels") or {}
            ):
                hint = f"the pods of {name} do, but the selector is for the workload's own labels"
        return f"{self.label}: no {' or '.join(self.kinds)} in {place} {what}; {hint}"


def read_components(value: Any, variable: str, warn: Warn, ignore: Any = (), settings: bool = True) -> list[Component]:
    """With `settings` false the layers are not read, so that a mistake in them cannot block an undo."""
    if isinstance(value, str):
        value = next(iter(Where(variable).attempt(parse_documents, value)), None)
    if is_empty(value):
        return []
    if not isinstance(value, list):
        raise PodspecError(f"{variable}: expected a list of components, got {type_name(value)}; start each with -")
    return [_component(each, Where(f"{variable}[{index}]"), warn, ignore, settings) for index, each in enumerate(value)]


def _component(given: Any, where: Where, warn: Warn, ignore: Any, settings: bool) -> Component:
    if not isinstance(given, dict):
        raise where.error(f"expected a mapping such as {{name: web, settings: ...}}, got {type_name(given)}")
    for key in given:
        if fold(str(key)) not in _KEYS:
            raise where.error(
                f"unknown key {key!r}; {suggestion(str(key), _KEYS.values())} (pod fields go in settings)"
            )
    fields = {_KEYS[fold(key)]: value for key, value in given.items() if not is_empty(value)}
    if len(chosen := [key for key in _SELECTING_KEYS if key in fields]) != 1:
        raise where.error(f"give exactly one of {', '.join(_SELECTING_KEYS)}; got {' and '.join(chosen) or 'none'}")
    kind, namespace, name = (
        where.key(key).attempt(as_text, fields[key]).strip() if key in fields else None
        for key in ("kind", "namespace", "name")
    )
    selector, definition = fields.get("label_selector"), fields.get("definition")
    return Component(
        label=where.layer,
        layers=read_layers(fields.get("settings"), f"{where.layer}.settings", warn, ignore) if settings else [],
        kind=kind and _kind(kind, where.key("kind")),
        namespace=namespace,
        name=name,
        selector=None if selector is None else read_label_selector(selector, where.key("label_selector"), warn),
        definition=None if definition is None else _definition(definition, f"{where.layer}.definition"),
        parts=read_parts(fields.get("parts"), f"{where.layer}.parts", warn, ignore) if settings else {},
    )


def _kind(text: str, where: Where) -> str:
    for kind in KINDS:
        if fold(text) in (fold(kind), f"{fold(kind)}s"):
            return kind
    raise where.error(f"{text!r} is not a kind that holds pods; {suggestion(text, KINDS)}")


def _definition(value: Any, label: str) -> list[dict[str, Any]]:
    manifests = read_manifests(resolved(value), label)
    for index, manifest in enumerate(manifests):
        for path in (("apiVersion",), ("kind",), ("metadata", "name")):
            if not dig(manifest, *path) or not isinstance(dig(manifest, *path), str):
                raise PodspecError(f"{label}: manifest {index + 1} has no {'.'.join(path)}; add it, as text")
    return manifests
