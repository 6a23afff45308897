"""A kind's parts, before any object says which entries and blocks there are."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..._layers.layers import METADATA_KEYS
from ..._objects.reference import Manifest
from ..._schema.changes import Path, is_within, path_text
from ..._schema.shapes import POD_SPEC
from .forms import PLAIN
from .layout import MAIN, TOP, Fallback, Field, Layout, Part, Slot
from .paths import EACH, entry_names, value_in

_CONTAINERS = ("spec", "containers")


class Site(NamedTuple):
    """Its paths may hold EACH. Its slots name no part yet, and call the main container MAIN."""

    path: Path  # The block that holds the pod's settings, or its pod template.
    fields: Sequence[Field]
    switches: Sequence[int] = ()  # The lengths of the prefixes of `path` whose being there may switch a component on.
    required: Sequence[Path] = ()  # Lists that their block must have, if only empty.
    suffix: str = ""  # For a pod whose fields have a prefix, in place of a block.
    lists_all_containers: bool = False  # Rather than sidecars, beside a container that the operator makes.
    is_guess: bool = False  # Only the object can tell: it counts where it has containers.


class Hints(NamedTuple):
    """What a schema cannot tell about an operator."""

    sites: Sequence[Site] = ()  # In place of those in its schema.
    main: str = ""  # The name of the container that it makes.
    inherited: Sequence[str] = ()  # Pod fields that an inner part takes from the top while it has none.
    unless: str = ""  # With this field set, the pods are another object's.


def template_site(path: Path, is_guess: bool = False) -> Site:
    """A whole pod template that has no schema. Every block but the last may be a switch."""
    slots = [*(("metadata", key) for key in METADATA_KEYS), *(("spec", key) for key in POD_SPEC.fields)]
    fields = [Field((*path, *slot), PLAIN, (Slot("", slot),)) for slot in slots]
    return Site(path, fields, range(1, len(path)), lists_all_containers=True, is_guess=is_guess)


def layout_from(sites: Sequence[Site], hints: Hints, manifest: Manifest) -> Layout:
    spec = manifest.get("spec") or {}
    parts: list[Part] = []
    fields: list[Field] = []
    seeds: dict[str, dict[str, Any]] = {}
    names: list[tuple[Path, str]] = []
    for site in sites:
        for path, name in _instances(spec, site.path, (), ""):
            if site.is_guess and not value_in(spec, (*path, *_CONTAINERS)):
                continue
            name = ".".join(filter(None, (name, site.suffix))) or TOP
            outer = next((other for around, other in names[::-1] if is_within(path, around) and path != around), "")
            main = _main_container(site, path, hints, spec)
            own = [_placed(field, path, name, main) for field in site.fields]
            inherited = {path_text(each.slots[0].path): each.path for each in fields if each.slots[0].part == outer}
            fields += [_related(field, own, inherited, hints, spec) for field in own]
            missing = [depth for depth in site.switches if value_in(spec, path[:depth]) is None]
            parts.append(
                Part(
                    name,
                    containers=[main] if main else [],
                    main_container=main,
                    missing_block=path_text(path[: max(missing, default=0)]),
                    obstacle=_obstacle(path, hints, spec),
                    outer=outer,
                    selector=_selector(path, spec),
                    replicas=spec.get("replicas", 1) if len(sites) == 1 else 1,
                )
            )
            for each in (_filled(each, path) for each in site.required):
                seeds.setdefault(path_text(each[:-1]), {})[str(each[-1])] = []
            names.append((path, name))
    return Layout(parts, fields, seeds)


def _instances(spec: Any, pattern: Path, path: Path, name: str) -> Iterator[tuple[Path, str]]:
    """Each path that the pattern stands for, with its name. Where there are no entries, EACH stays."""
    if not pattern:
        yield path, name
    elif isinstance(step := pattern[0], str):
        yield from _instances(spec, pattern[1:], (*path, step), f"{name}.{step}" if name else step)
    else:
        holder = value_in(spec, path)
        for entry in entry_names(holder) or [EACH["name"]]:
            label = f"{name}.{entry}" if isinstance(holder, dict) else f"{name}[{entry}]"
            yield from _instances(spec, pattern[1:], (*path, {"name": entry}), label)


def _filled(pattern: Path, path: Path) -> Path:
    return tuple(path[depth] if step == EACH else step for depth, step in enumerate(pattern))


def _main_container(site: Site, path: Path, hints: Hints, spec: dict[str, Any]) -> str:
    lists = (field.path for field in site.fields if field.slots[0].path == _CONTAINERS)
    is_listed = site.lists_all_containers and any(value_in(spec, _filled(each, path)) for each in lists)
    return hints.main or ("" if is_listed else MAIN)


def _placed(field: Field, path: Path, part: str, main: str) -> Field:
    slot = tuple({"name": main} if step == {"name": MAIN} else step for step in field.slots[0].path)
    return field._replace(path=_filled(field.path, path), slots=(Slot(part, slot),))


def _related(field: Field, own: list[Field], outer: Mapping[str, Path], hints: Hints, spec: dict[str, Any]) -> Field:
    slot = field.slots[0].path
    if slot[2:3] and slot[:2] == _CONTAINERS:
        # A container that is listed is laid over the one that the operator makes.
        lists = [value_in(spec, each.path) for each in own if each.slots[0].path == _CONTAINERS]
        return field._replace(is_ignored=slot[2] == {"name": ""} or any(value_in(each, slot[2:]) for each in lists))
    fallback = outer.get(path_text(slot)) if slot[1] in hints.inherited else None
    return field._replace(fallback=Fallback(fallback)) if fallback else field


def _selector(path: Path, spec: dict[str, Any]) -> dict[str, Any]:
    selector = value_in(spec, (*path[:-1], "selector")) if path[-1:] == ("template",) else None
    return selector if isinstance(selector, dict) else {}


def _obstacle(path: Path, hints: Hints, spec: dict[str, Any]) -> str:
    if EACH in path:
        return f"{path_text(('spec', *path[: path.index(EACH)]))} has no entry; add one first"
    if spec.get(hints.unless):
        return f"spec.{hints.unless} takes the pods from another object; select that one"
    return ""
