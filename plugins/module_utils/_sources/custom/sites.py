"""Turns the sites of a kind's schema into the layout of one object, which tells which entries and blocks there are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..._layers.layers import METADATA_KEYS
from ..._objects.reference import Manifest
from ..._schema.changes import Path, is_within, path_text
from ..._schema.shapes import POD_SPEC
from .forms import PLAIN
from .layout import MAIN_CONTAINER, TOP_PART, Fallback, Field, Layout, Part, Slot
from .paths import ANY_ENTRY, entry_names, value_in

_CONTAINERS = ("spec", "containers")

_Spec = dict[str, Any]


class Site(NamedTuple):
    """A place in a kind's schema that holds a pod's settings. In an object it becomes a part, or one for each entry.

    Its paths may hold ANY_ENTRY. Its slots name no part yet, and call the main container MAIN_CONTAINER.
    """

    # The path of the block that holds the pod's settings, or of the pod template.
    path: Path
    fields: Sequence[Field]
    # The blocks at these depths of `path` may start new pods by being there.
    switch_depths: Sequence[int] = ()
    # The schema requires these lists in their block, even if they are empty.
    required_lists: Sequence[Path] = ()
    # The pod has no block of its own, and its fields have this prefix instead.
    field_prefix: str = ""
    # The field `containers` lists all of the pod's containers, and not only sidecars beside the operator's own.
    lists_all_containers: bool = False
    # The schema cannot tell whether this is a pod, so the site counts only in an object that has containers there.
    is_guess: bool = False


class Hints(NamedTuple):
    """What a schema cannot tell about an operator."""

    # These sites take the place of those in the schema.
    sites: Sequence[Site] = ()
    # The name of the container that the operator makes.
    main_container: str = ""
    # An inner part takes these pod fields from its outer part while it has no value of its own.
    inherited_fields: Sequence[str] = ()
    # While this field is set, the resource takes its pods from another object.
    reference_field: str = ""


def template_site(path: Path, is_guess: bool = False) -> Site:
    """Return the site of a whole pod template that has no schema. Every block above the template may start pods."""
    pod_paths = [*(("metadata", key) for key in METADATA_KEYS), *(("spec", key) for key in POD_SPEC.fields)]
    fields = [Field((*path, *pod_path), PLAIN, (Slot("", pod_path),)) for pod_path in pod_paths]
    return Site(path, fields, switch_depths=range(1, len(path)), lists_all_containers=True, is_guess=is_guess)


def layout_from(sites: Sequence[Site], hints: Hints, manifest: Manifest) -> Layout:
    """Return the layout that these sites have in the manifest."""
    spec = manifest.get("spec") or {}
    # Among several sites, `replicas` cannot be told to belong to any one.
    replicas = spec.get("replicas", 1) if len(sites) == 1 else 1
    parts: list[Part] = []
    part_paths: list[Path] = []
    fields: list[Field] = []
    seeds: dict[str, dict[str, Any]] = {}
    for site in sites:
        for path, name in _instances(spec, site.path):
            if site.is_guess and not value_in(spec, (*path, *_CONTAINERS)):
                continue
            outer = _outer_part(path, parts, part_paths)
            part = _part(site, path, name, hints, spec)._replace(outer=outer, replicas=replicas)
            fields += _part_fields(site, path, part, fields, hints, spec)
            for pattern in site.required_lists:
                list_path = _with_entries(pattern, path)
                seeds.setdefault(path_text(list_path[:-1]), {})[str(list_path[-1])] = []
            parts.append(part)
            part_paths.append(path)
    return Layout(parts, fields, seeds)


def _instances(spec: _Spec, pattern: Path, path: Path = (), name: str = "") -> Iterator[tuple[Path, str]]:
    """Yield each path that the pattern stands for in the spec, with its name. ANY_ENTRY stays where no entry is."""
    if not pattern:
        yield path, name
        return
    step, rest = pattern[0], pattern[1:]
    if isinstance(step, str):
        yield from _instances(spec, rest, (*path, step), f"{name}.{step}" if name else step)
        return
    holder = value_in(spec, path)
    for entry in entry_names(holder) or [ANY_ENTRY["name"]]:
        entry_name = f"{name}.{entry}" if isinstance(holder, dict) else f"{name}[{entry}]"
        yield from _instances(spec, rest, (*path, {"name": entry}), entry_name)


def _with_entries(pattern: Path, path: Path) -> Path:
    """Return the pattern with each ANY_ENTRY replaced by the entry that the path has at that depth."""
    return tuple(path[depth] if step == ANY_ENTRY else step for depth, step in enumerate(pattern))


def _outer_part(path: Path, parts: Sequence[Part], part_paths: Sequence[Path]) -> str:
    """Return the name of the nearest part whose block lies around the path, or empty text."""
    for part, part_path in zip(reversed(parts), reversed(part_paths)):
        if is_within(path, part_path) and path != part_path:
            return part.name
    return ""


def _part(site: Site, path: Path, name: str, hints: Hints, spec: _Spec) -> Part:
    main_container = _main_container(site, path, hints, spec)
    missing_depths = [depth for depth in site.switch_depths if value_in(spec, path[:depth]) is None]
    return Part(
        ".".join(filter(None, (name, site.field_prefix))) or TOP_PART,
        containers=[main_container] if main_container else [],
        main_container=main_container,
        missing_block=path_text(path[: max(missing_depths, default=0)]),
        obstacle=_obstacle(path, hints, spec),
        selector=_selector(path, spec),
    )


def _main_container(site: Site, path: Path, hints: Hints, spec: _Spec) -> str:
    """Return the name of the container that the operator makes, or empty text if the resource lists them all."""
    if hints.main_container:
        return hints.main_container
    list_paths = [_with_entries(field.path, path) for field in site.fields if field.slots[0].path == _CONTAINERS]
    are_all_listed = site.lists_all_containers and any(value_in(spec, list_path) for list_path in list_paths)
    return "" if are_all_listed else MAIN_CONTAINER


def _part_fields(
    site: Site, path: Path, part: Part, earlier_fields: Sequence[Field], hints: Hints, spec: _Spec
) -> list[Field]:
    """Return the site's fields as the fields of one part. `earlier_fields` include those of its outer part."""
    fields = [_for_part(field, path, part) for field in site.fields]
    container_lists = [value_in(spec, field.path) for field in fields if field.slots[0].path == _CONTAINERS]
    outer_paths = {
        path_text(field.slots[0].path): field.path for field in earlier_fields if field.slots[0].part == part.outer
    }
    result = []
    for field in fields:
        pod_path = field.slots[0].path
        if len(pod_path) > 2 and pod_path[:2] == _CONTAINERS:
            # The operator lays a listed container over the one that it makes, so the list has the last word.
            is_listed = any(value_in(containers, pod_path[2:]) for containers in container_lists)
            result.append(field._replace(is_ignored=is_listed or not part.main_container))
        elif pod_path[1] in hints.inherited_fields and path_text(pod_path) in outer_paths:
            result.append(field._replace(fallback=Fallback(outer_paths[path_text(pod_path)])))
        else:
            result.append(field)
    return result


def _for_part(field: Field, path: Path, part: Part) -> Field:
    """Return a site's field with the part's entries in its path, and the part's names in its slot."""
    pod_path = tuple(
        {"name": part.main_container} if step == {"name": MAIN_CONTAINER} else step for step in field.slots[0].path
    )
    return field._replace(path=_with_entries(field.path, path), slots=(Slot(part.name, pod_path),))


def _selector(path: Path, spec: _Spec) -> dict[str, Any]:
    """Return the label selector that stands beside a pod template, or an empty one."""
    selector = value_in(spec, (*path[:-1], "selector")) if path[-1:] == ("template",) else None
    return selector if isinstance(selector, dict) else {}


def _obstacle(path: Path, hints: Hints, spec: _Spec) -> str:
    """Return why the part at this path cannot be set, or empty text."""
    if ANY_ENTRY in path:
        return f"{path_text(('spec', *path[: path.index(ANY_ENTRY)]))} has no entry; add one first"
    if spec.get(hints.reference_field):
        return f"spec.{hints.reference_field} takes the pods from another object; select that one"
    return ""
