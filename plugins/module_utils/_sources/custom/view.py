"""A custom resource as what its fields mean: parsed, typed, and with what an empty field inherits."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from ..._errors import PodspecError
from ..._layers.layers import is_empty
from ..._layers.where import Where
from ..._objects.reference import Manifest
from ..._record.record import SPELLING
from ..._schema.changes import Path, is_within, path_text
from ..._schema.shapes import ANY, Shape
from ..source import PodSource
from .forms import PLAIN
from .layout import Field, Layout
from .paths import EACH, overlaid, value_in, with_value

Spec = dict[str, Any]
Values = dict[str, Any]  # By field name.


class View(PodSource):
    """`get` gives each field's meaning at its own path, and under SPELLING what it takes to undo to the letter.

    That is how each field is written, and what else each block around a field holds. So the record also knows which
    blocks we made, with what the API server defaulted into them, and whether someone has made use of them since.
    """

    def __init__(self, live: Manifest, layout_of: Callable[[Manifest], Layout]) -> None:
        self.layout_of, self._live = layout_of, live
        self.shape = Shape("struct", fields={"spec": _shape_around(layout_of(live).fields), SPELLING: ANY})

    def get(self, manifest: Manifest) -> Any:
        fields, spec = self.layout_of(manifest).fields, _spec(manifest)
        values, spellings = values_of(fields, spec), _blocks_in(fields, spec)
        tree: Any = {}
        for field in fields:
            # An entry is there even while it holds nothing, since it is never ours to make or remove.
            if (entry := _entry_around(field.path)) and EACH not in entry:
                tree = with_value(tree, (*entry, "name"), value_in(entry[-1], ("name",)))
            tree = with_value(tree, field.path, values.get(field.name))
            raw = field.form.raw(spec, field.path)
            # Each spelling goes with what it meant then, so that undo can tell whether it still stands for the value.
            if field.form is not PLAIN or field.fallback or (raw is not None and is_empty(raw)):
                spellings[field.name] = [raw, None if raw else values.get(field.name)]
        return {"spec": tree, SPELLING: spellings}

    def put(self, manifest: Manifest, view: Any) -> Manifest:
        layout, spellings = self.layout_of(manifest), view.get(SPELLING) or {}
        values = {field.name: value_in(view.get("spec"), field.path) for field in layout.fields}
        spec = self._written(layout, _spec(manifest), values, spellings)
        for block in reversed(_blocks(layout.fields)):
            if path_text(block) not in spellings and _is_spare(block, layout.fields, spec, values, spellings):
                spec = with_value(spec, block, None)
        return _with_spec(manifest, spec)

    def with_values(self, manifest: Manifest, values: Values) -> Manifest:
        return _with_spec(manifest, self._written(self.layout_of(manifest), _spec(manifest), values, {}))

    def _written(self, layout: Layout, spec: Spec, values: Values, spellings: dict[str, Any]) -> Spec:
        for field in (each for each in layout.fields if each.name in values):
            value = None if is_empty(values[field.name]) else values[field.name]
            if value == _read_if_readable(field, spec):
                continue
            read_field(field, spec)
            for block in _blocks([field]):
                if value_in(spec, block) is None and path_text(block) in layout.seeds:
                    spec = with_value(spec, block, layout.seeds[path_text(block)])
            raw = self._spelt(field, spec, value, spellings.get(field.name))
            if raw is None and layout.seeds.get(path_text(field.path[:-1]), {}).get(str(field.path[-1])) == []:
                raw = []
            spec = field.form.with_raw(spec, field.path, raw)
        return spec

    def _spelt(self, field: Field, spec: Spec, value: Any, recorded: Any) -> Any:
        """The live spelling if it will do, else the recorded one, else a new one."""
        form, fallback = field.form, field.fallback

        def will_do(raw: Any) -> bool:
            with suppress(PodspecError):
                return bool(read_field(field, form.with_raw(spec, field.path, raw)) == value)
            return False

        live = form.raw(_spec(self._live), field.path)
        if will_do(live):
            return live
        if isinstance(recorded, list) and len(recorded) == 2:
            raw, inherited = recorded
            # A field that inherited goes back to that, whatever its fallback has become.
            inherits = not raw and fallback and not fallback.hidden_by and value == inherited
            if (inherits or will_do(raw)) and form.can_restore(raw):
                return raw
        if value is None:
            return None if field.merges_default or will_do(None) or _is_scalar(field) else form.nothing(field.shape)
        path, former = (field.path, live) if live else _raw_in_force(field, spec)
        return Where(form.place(path)).call(form.write, field.shape, value, former)


def values_of(fields: Iterable[Field], spec: Spec) -> Values:
    """A field that cannot be read is left out. That is an error only once it has to change."""
    return {field.name: value for field in fields if (value := _read_if_readable(field, spec)) is not None}


def read_field(field: Field, spec: Spec) -> Any:
    path, raw = _raw_in_force(field, spec)
    try:
        value = field.default if raw is None and field.default else field.form.read(field.shape, raw)
    except PodspecError as error:
        place = field.form.place(path)
        raise PodspecError(f"{place} cannot be read: {error}. Mend it or remove it in the resource") from None
    if field.fallback and path != field.path and value:
        value = with_value(None, field.fallback.under, value)
        # The fallback has no defaults under it, and a request that is missing there is its limit.
        if field.merges_default and raw and (limits := value_in(value, ("limits",))):
            value = overlaid({"requests": limits}, value)
    value = overlaid(field.default, value or {}) if field.merges_default else value
    return None if is_empty(value) else value


def _read_if_readable(field: Field, spec: Spec) -> Any:
    with suppress(PodspecError):
        return read_field(field, spec)
    return None


def _raw_in_force(field: Field, spec: Spec) -> tuple[Path, Any]:
    raw, fallback = field.form.raw(spec, field.path), field.fallback
    if raw or not fallback or (fallback.hidden_by and value_in(spec, fallback.hidden_by) is not None):
        return field.path, raw
    return fallback.path, value_in(spec, fallback.path)


def _is_scalar(field: Field) -> bool:
    return field.shape.kind not in ("struct", "map", "list")


def _spec(manifest: Manifest) -> Spec:
    return manifest.get("spec") or {}


def _with_spec(manifest: Manifest, spec: Spec) -> Manifest:
    return manifest if spec == _spec(manifest) else {**manifest, "spec": spec}


def _entry_around(path: Path) -> Path:
    return path[: max((depth for depth, step in enumerate(path, 1) if isinstance(step, dict)), default=0)]


def _blocks(fields: Iterable[Field]) -> list[Path]:
    """The mappings that writing these fields may have to make, outer ones first."""
    paths = (
        field.path[:depth] for field in fields for depth in range(len(_entry_around(field.path)) + 1, len(field.path))
    )
    return list({path_text(path): path for path in paths}.values())


def _blocks_in(fields: Iterable[Field], spec: Spec) -> dict[str, Any]:
    """The blocks that are there, each without its fields and the blocks within it."""
    blocks = _blocks(fields)
    inner = {path_text(path) for path in (*blocks, *(field.path for field in fields))}
    return {
        path_text(block): {key: item for key, item in content.items() if path_text((*block, key)) not in inner}
        for block in blocks
        if isinstance(content := value_in(spec, block), dict)
    }


def _is_spare(block: Path, fields: Iterable[Field], spec: Spec, values: Values, spellings: dict[str, Any]) -> bool:
    """Whether a block that we made holds nothing that the resource would miss."""
    if value_in(spec, block) is None:
        return False
    inside, without = [field for field in fields if is_within(field.path, block)], with_value(spec, block, None)
    return not any(path_text(each) in spellings for each in _blocks(inside) if is_within(each, block)) and all(
        (values[field.name] or None) == _read_if_readable(field, without)
        or spellings.get(field.name) == [None, values[field.name]]
        for field in inside
    )


def _shape_around(fields: Iterable[Field]) -> Shape:
    top = Shape("struct")
    for field in fields:
        shape = top
        for step, following in zip(field.path, field.path[1:]):
            inner = Shape("struct") if isinstance(following, str) else _list_by_name()
            shape = shape.fields.setdefault(step, inner) if isinstance(step, str) else shape.item
        shape.fields[str(field.path[-1])] = field.shape
    return top


def _list_by_name() -> Shape:
    return Shape("list", element=Shape("struct"), keys={"name": None})
