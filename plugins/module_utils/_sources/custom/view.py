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
from .paths import ANY_ENTRY, overlaid, value_in, with_value

Spec = dict[str, Any]
# What each field means, by the field's name.
Values = dict[str, Any]
# What the view holds under SPELLING, by the name of a field or a block.
_Spellings = dict[str, Any]


class View(PodSource):
    """Turns a custom resource into its view, and a view back into the resource.

    Under `spec`, the view has each field's value at the field's own path. Under SPELLING, it has what an undo needs to
    restore the resource to the letter:

    - For a field, the pair of its raw content and, if that is empty, the value that the field inherits.
    - For a block around fields, the block's other content. From this the undo record knows which blocks the collection
      made, which defaults the API server put into them, and whether someone has made use of them since.
    """

    def __init__(self, live: Manifest, layout_of: Callable[[Manifest], Layout]) -> None:
        self.layout_of, self._live = layout_of, live
        self.shape = Shape("struct", fields={"spec": _shape_of_spec(layout_of(live).fields), SPELLING: ANY})

    def get(self, manifest: Manifest) -> Any:
        """Return the resource's view."""
        fields, spec = self.layout_of(manifest).fields, _spec_of(manifest)
        values, spellings = values_of(fields, spec), _other_content_of_blocks(fields, spec)
        view_spec: Any = {}
        for field in fields:
            # The view lists an entry even while the entry holds no value, so that no undo makes or removes one.
            entry = _entry_around(field.path)
            if entry and ANY_ENTRY not in entry:
                view_spec = with_value(view_spec, (*entry, "name"), value_in(entry[-1], ("name",)))
            view_spec = with_value(view_spec, field.path, values.get(field.name))
            raw = field.form.raw(spec, field.path)
            is_explicitly_empty = raw is not None and is_empty(raw)
            if field.form is not PLAIN or field.fallback or is_explicitly_empty:
                spellings[field.name] = [raw, None if raw else values.get(field.name)]
        return {"spec": view_spec, SPELLING: spellings}

    def put(self, manifest: Manifest, view: Any) -> Manifest:
        """Return a copy of the resource that has this view, without the blocks that the view no longer needs."""
        layout, spellings = self.layout_of(manifest), view.get(SPELLING) or {}
        values = {field.name: value_in(view.get("spec"), field.path) for field in layout.fields}
        spec = self._write_values(layout, _spec_of(manifest), values, spellings)
        for block in reversed(_blocks_around(layout.fields)):
            if path_text(block) not in spellings and _is_unneeded(block, layout.fields, spec, values, spellings):
                spec = with_value(spec, block, None)
        return _with_spec(manifest, spec)

    def with_values(self, manifest: Manifest, values: Values) -> Manifest:
        """Return a copy of the resource in which these fields have these values."""
        return _with_spec(manifest, self._write_values(self.layout_of(manifest), _spec_of(manifest), values, {}))

    def _write_values(self, layout: Layout, spec: Spec, values: Values, spellings: _Spellings) -> Spec:
        for field in layout.fields:
            if field.name not in values:
                continue
            value = None if is_empty(values[field.name]) else values[field.name]
            if value == _read_if_readable(field, spec) and not _must_be_spelled_out(field, spec, spellings):
                continue
            # This raises for a field that cannot be read, since overwriting the field would lose its content.
            read_field(field, spec)
            spec = _with_seeded_blocks(layout, field, spec)
            raw = self._raw_for(field, spec, value, spellings.get(field.name))
            if raw is None and _is_required_list(layout, field):
                raw = []
            spec = field.form.with_raw(spec, field.path, raw)
        return spec

    def _raw_for(self, field: Field, spec: Spec, value: Any, recorded_spelling: Any) -> Any:
        """Return raw content that means the value: the live content if it does, else the recorded one, else new."""
        form = field.form
        live_raw = form.raw(_spec_of(self._live), field.path)
        if _would_mean(field, spec, live_raw, value):
            return live_raw
        if _can_reuse(field, spec, recorded_spelling, value):
            return recorded_spelling[0]
        if value is None:
            can_be_absent = field.merges_default or _is_scalar(field) or _would_mean(field, spec, None, None)
            return None if can_be_absent else form.explicit_empty(field.shape)
        path, former = (field.path, live_raw) if live_raw else _raw_in_force(field, spec)
        return Where(form.place(path)).call(form.write, field.shape, value, former)


def values_of(fields: Iterable[Field], spec: Spec) -> Values:
    """Return the values of the fields that have one. A field that cannot be read is left out, and is no error yet."""
    values = {field.name: _read_if_readable(field, spec) for field in fields}
    return {name: value for name, value in values.items() if value is not None}


def read_field(field: Field, spec: Spec) -> Any:
    """Return the value that the operator takes from a field, its fallback or its default, or None for no value."""
    path, raw = _raw_in_force(field, spec)
    try:
        value = field.default if raw is None and field.default else field.form.read(field.shape, raw)
    except PodspecError as error:
        place = field.form.place(path)
        raise PodspecError(f"{place} cannot be read: {error}. Fix it or remove it in the resource") from None
    if field.fallback and path != field.path and value:
        value = with_value(None, field.fallback.under, value)
        # The operator lays no default requests under a fallback, so Kubernetes takes a missing request from its limit.
        limits = value_in(value, ("limits",))
        if field.merges_default and raw and limits:
            value = overlaid({"requests": limits}, value)
    if field.merges_default:
        value = overlaid(field.default, value or {})
    return None if is_empty(value) else value


def _read_if_readable(field: Field, spec: Spec) -> Any:
    with suppress(PodspecError):
        return read_field(field, spec)
    return None


def _raw_in_force(field: Field, spec: Spec) -> tuple[Path, Any]:
    """Return the path and the raw content that the operator reads: the field's own, or its fallback's."""
    raw, fallback = field.form.raw(spec, field.path), field.fallback
    if raw or not fallback:
        return field.path, raw
    if fallback.hidden_by and value_in(spec, fallback.hidden_by) is not None:
        return field.path, raw
    return fallback.path, value_in(spec if fallback.other_spec is None else fallback.other_spec, fallback.path)


def _would_mean(field: Field, spec: Spec, raw: Any, value: Any) -> bool:
    """Tell whether the field would have this value if it held this raw content."""
    with suppress(PodspecError):
        return bool(read_field(field, field.form.with_raw(spec, field.path, raw)) == value)
    return False


def _can_reuse(field: Field, spec: Spec, spelling: Any, value: Any) -> bool:
    """Tell whether the raw content in a recorded spelling still stands for the value."""
    if not isinstance(spelling, list) or len(spelling) != 2:
        return False
    raw, inherited_value = spelling
    # A field that inherited its value goes back to inheriting, whatever its fallback has become since.
    can_inherit = field.fallback is not None and field.fallback.hidden_by in ((), field.path)
    goes_back_to_inheriting = can_inherit and not raw and value == inherited_value
    return (goes_back_to_inheriting or _would_mean(field, spec, raw, value)) and field.form.can_restore(raw)


def _must_be_spelled_out(field: Field, spec: Spec, spellings: _Spellings) -> bool:
    """Tell whether the view gives content of its own to a field that would inherit the same from another resource."""
    inherits = field.fallback and field.fallback.other_spec is not None and field.form.raw(spec, field.path) is None
    spelling = spellings.get(field.name)
    return bool(inherits and isinstance(spelling, list) and spelling and spelling[0])


def _with_seeded_blocks(layout: Layout, field: Field, spec: Spec) -> Spec:
    """Make those missing blocks around the field that must have content from the start."""
    for block in _blocks_around([field]):
        if value_in(spec, block) is None and path_text(block) in layout.seeds:
            spec = with_value(spec, block, layout.seeds[path_text(block)])
    return spec


def _is_required_list(layout: Layout, field: Field) -> bool:
    seed = layout.seeds.get(path_text(field.path[:-1]), {})
    return bool(seed.get(str(field.path[-1])) == [])


def _is_scalar(field: Field) -> bool:
    return field.shape.kind not in ("struct", "map", "list")


def _spec_of(manifest: Manifest) -> Spec:
    return manifest.get("spec") or {}


def _with_spec(manifest: Manifest, spec: Spec) -> Manifest:
    return manifest if spec == _spec_of(manifest) else {**manifest, "spec": spec}


def _entry_around(path: Path) -> Path:
    """Return the start of the path up to its last entry of a list or a mapping, or an empty path if it has none."""
    entry_depths = [depth for depth, step in enumerate(path, 1) if isinstance(step, dict)]
    return path[: max(entry_depths, default=0)]


def _blocks_around(fields: Iterable[Field]) -> list[Path]:
    """Return the paths of the mappings that writing these fields may have to make, the outer ones first."""
    blocks = {}
    for field in fields:
        for depth in range(len(_entry_around(field.path)) + 1, len(field.path)):
            blocks[path_text(field.path[:depth])] = field.path[:depth]
    return list(blocks.values())


def _other_content_of_blocks(fields: Iterable[Field], spec: Spec) -> _Spellings:
    """Return each block that the spec has, by name, without the fields and the blocks inside it."""
    blocks = _blocks_around(fields)
    known_names = {*map(path_text, blocks), *(field.name for field in fields)}
    contents = {}
    for block in blocks:
        content = value_in(spec, block)
        if isinstance(content, dict):
            other_keys = [key for key in content if path_text((*block, key)) not in known_names]
            contents[path_text(block)] = {key: content[key] for key in other_keys}
    return contents


def _is_unneeded(block: Path, fields: Iterable[Field], spec: Spec, values: Values, spellings: _Spellings) -> bool:
    """Tell whether a block that the collection made can go without changing what any field means."""
    if value_in(spec, block) is None:
        return False
    inner_fields = [field for field in fields if is_within(field.path, block)]
    inner_blocks = [path for path in _blocks_around(inner_fields) if is_within(path, block)]
    if any(path_text(path) in spellings for path in inner_blocks):
        return False
    spec_without_block = with_value(spec, block, None)
    for field in inner_fields:
        value = values[field.name]
        was_inherited = spellings.get(field.name) == [None, value]
        if not was_inherited and (value or None) != _read_if_readable(field, spec_without_block):
            return False
    return True


def _shape_of_spec(fields: Iterable[Field]) -> Shape:
    """Return the shape of the view's `spec`, which has each field's shape at the field's path."""
    spec_shape = Shape("struct")
    for field in fields:
        shape = spec_shape
        for step, next_step in zip(field.path, field.path[1:]):
            if isinstance(step, str):
                shape = shape.fields.setdefault(step, Shape("struct") if isinstance(next_step, str) else _named_list())
            else:
                shape = shape.item
        shape.fields[str(field.path[-1])] = field.shape
    return spec_shape


def _named_list() -> Shape:
    return Shape("list", element=Shape("struct"), keys={"name": None})
