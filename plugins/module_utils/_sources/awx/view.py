"""An AWX resource as what its fields mean: parsed, typed, and with what an empty field inherits."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ..._errors import PodspecError, type_name
from ..._layers.layers import is_empty
from ..._layers.where import Where
from ..._objects.kinds import dig
from ..._objects.reference import Manifest
from ..._record.record import SPELLING
from ..._schema.shapes import ANY, Shape
from ..source import PodSource
from .fields import JOB_SETTING, NAMES, PLAIN, PYTHON, TEXT, Field, fields_of
from .forms import check_plain, read_override, read_text, write_override, write_text
from .job_pod import DEFAULT_POD, job_pod, smallest_override

Values = dict[str, Any]  # By field name.

# The operator's template indents this field's first line twice, which only a comment survives.
_FIRST_LINES = {"postgres_extra_volume_mounts": "# Keep a comment on the first line.\n"}


class Resource(PodSource):
    """Reads and writes the fields of one live resource, and of the copies that a plan makes of it."""

    def __init__(self, live: Manifest) -> None:
        self.name: str = live["metadata"]["name"]
        self.fields = fields_of(self.name)
        self._live = live
        shapes = Shape("struct", fields={field.name: field.shape for field in self.fields})
        self.shape = Shape("struct", fields={"spec": shapes, SPELLING: ANY})

    def values(self, manifest: Manifest) -> Values:
        """A field that cannot be read is left out. That is an error only once it has to change."""
        values = {}
        for field in self.fields:
            with suppress(PodspecError):
                values[field.name] = _meaning(field, manifest)
        return {name: value for name, value in values.items() if value is not None}

    def with_values(self, manifest: Manifest, values: Values) -> Manifest:
        return self.put(manifest, {"spec": values})

    def check_readable(self, names: set[Any]) -> None:
        for field in self.fields:
            if field.name in names:
                _meaning(field, self._live)

    def get(self, manifest: Manifest) -> dict[str, Any]:
        # Each spelling goes with what it meant then, so that undo can tell whether it still stands for the value.
        values = self.values(manifest)
        spellings = {
            field.name: [raw, None if raw else values.get(field.name)]
            for field in self.fields
            for raw in [_raw(field, manifest)]
        }
        return {"spec": values, SPELLING: spellings}

    def put(self, manifest: Manifest, view: Any) -> Manifest:
        current = self.values(manifest)
        for field in self.fields:
            value = dig(view, "spec", field.name)
            value = None if is_empty(value) else value
            if value != current.get(field.name):
                manifest = _with_raw(field, manifest, self._spelt(field, value, dig(view, SPELLING, field.name)))
        return manifest

    def _spelt(self, field: Field, value: Any, recorded: Any) -> Any:
        """The live spelling if it will do, else the recorded one, else a new one."""
        live = _raw(field, self._live)
        if _meaning(field, self._live) == value:
            return live
        if field.form == PYTHON and value == DEFAULT_POD and not (recorded and read_override(recorded[0]) is not None):
            return write_override({})  # Without a setting, AWX would keep the override that it has stored.
        if isinstance(recorded, list) and len(recorded) == 2:
            raw, inherited = recorded
            if value == (_meaning(field, _with_raw(field, self._live, raw)) if raw else inherited):
                return raw
        inherited = field.fallback and dig(self._live, "spec", field.fallback)
        if value is None:
            return _nothing(field) if inherited or isinstance(field.default, dict) else None
        if field.form == PYTHON:
            override = smallest_override(value, read_override(live))
            return Where(f"spec.extra_settings[{field.name}]").attempt(write_override, override, live)
        where = Where(f"spec.{field.name if live or not inherited else field.fallback}")
        if field.form == TEXT:
            text = where.attempt(write_text, field.shape, value, live or inherited or "")
            return _FIRST_LINES.get(field.name, "") + text
        if field.form == NAMES and dig(self._live, "spec", "image_pull_secret") is not None:
            raise PodspecError(f"spec.image_pull_secret hides spec.{field.name}; move its value into that list first")
        where.attempt(check_plain, value, _meaning(field, self._live))
        return [entry["name"] for entry in value] if field.form == NAMES else value


def _meaning(field: Field, manifest: Manifest) -> Any:
    name, raw = field.name, _raw(field, manifest)
    if not raw and field.fallback:
        name, raw = field.fallback, dig(manifest, "spec", field.fallback)
    try:
        value = job_pod(read_override(raw) or {}) if field.form == PYTHON else _parsed(field, raw)
    except PodspecError as error:
        place = f"extra_settings[{name}]" if field.form == PYTHON else name
        raise PodspecError(f"spec.{place} cannot be read: {error}. Mend it or remove it in the resource") from None
    return None if is_empty(value) else value


def _parsed(field: Field, raw: Any) -> Any:
    if raw is None or field.form == PLAIN:
        return field.default if raw is None else raw
    if field.form == NAMES:
        return [{"name": name} for name in raw]
    if not isinstance(raw, str):
        raise PodspecError(f"it holds {type_name(raw)}, and this role knows it as YAML text")
    return read_text(field.shape, raw)


def _nothing(field: Field) -> Any:
    """A value that adds nothing to the pod, and yet keeps the operator from using the global field or its default."""
    if field.form == TEXT:
        # Annotations are pasted in among the operator's own.
        return "# none\n" if field.fallback == "annotations" else "[]\n" if field.shape.kind == "list" else "{}\n"
    return {"nodeAffinity": {}} if field.fallback else {}


def _raw(field: Field, manifest: Manifest) -> Any:
    if field.form != PYTHON:
        return dig(manifest, "spec", field.name)
    settings, place = _job_setting(manifest)
    return settings[place].get("value") if place < len(settings) else None


def _with_raw(field: Field, manifest: Manifest, raw: Any) -> Manifest:
    name = field.name
    if field.form == PYTHON:
        settings, place = _job_setting(manifest)
        own = [] if raw is None else [{"setting": JOB_SETTING, "value": raw}]
        name, raw = "extra_settings", [*settings[:place], *own, *settings[place + 1 :]] or None
    spec = {**(manifest.get("spec") or {}), name: raw}
    return {**manifest, "spec": {key: value for key, value in spec.items() if key != name or raw is not None}}


def _job_setting(manifest: Manifest) -> tuple[list[Any], int]:
    """extra_settings, and the place of the override in it. Of duplicates, Python keeps the last."""
    settings = dig(manifest, "spec", "extra_settings") or []
    places = [place for place, each in enumerate(settings) if str(dig(each, "setting")).strip() == JOB_SETTING]
    return settings, places[-1] if places else len(settings)
