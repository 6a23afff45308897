"""Finds the containers that a layer means: the main one, those it names, or all."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._layers.directives import REPLACE, is_deletion
from .._layers.layers import CONTAINER_LISTS, MAIN_CONTAINER_KEYS, Layer
from .._layers.where import Where
from .._objects.kinds import dig
from .._schema.shapes import PATCH
from .._wording import nearest

DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container"
EVERY_CONTAINER = "*"
# A layer key that users cannot give: the main container where nothing else tells it.
FALLBACK_CONTAINER = "$container"


def containers_of(template: dict[str, Any], list_name: str) -> list[dict[str, Any]]:
    found = dig(template, "spec", list_name) or []
    if not isinstance(found, list) or not all(isinstance(each, dict) and each.get("name") for each in found):
        raise Where("the target", list_name).error("expected a list of containers, each with a name")
    return found


def main_container(template: dict[str, Any], layers: Sequence[Layer], index: int) -> str:
    """The main container for `layers[index]`. A `container` key holds for the layers after it too."""
    chosen = [layer.settings.get("container") for layer in layers]
    names = _names_after(template, layers[index], "containers")
    originals = [name for name in names if not _comes_from_layers(template, layers, name)] or names
    annotated = dig(template, "metadata", "annotations", DEFAULT_CONTAINER)
    candidates = [
        *reversed(chosen[: index + 1]),
        names[0] if len(names) == 1 else None,
        annotated if annotated in names else None,
        originals[0] if len(originals) == 1 else None,
        *chosen[index:],
        *(each for layer in layers if (each := layer.settings.get(FALLBACK_CONTAINER)) in names),
    ]
    where = Where(layers[index].name, "container")
    name = next(filter(None, candidates), None)
    if name is None:
        raise where.error(
            f"the pod's containers are {', '.join(names) or 'missing'}; name the one that "
            f"{' and '.join(layers[index].main_container_patch) or 'the settings'} should go to with `container: NAME`"
        )
    known = [*names, *_names_after(template, layers[index], "initContainers")]
    if name not in known and name != EVERY_CONTAINER:
        raise where.error(_no_such_container(name, known))
    return name


def default_container(template: dict[str, Any]) -> str | None:
    names = [each["name"] for each in containers_of(template, "containers")]
    annotated = dig(template, "metadata", "annotations", DEFAULT_CONTAINER)
    return names[0] if len(names) == 1 else annotated if annotated in names else None


def for_present_containers(layers: Sequence[Layer], template: dict[str, Any]) -> list[Layer]:
    """Without what the layers say of containers that the pod has lost, and that they do not add themselves."""
    present = {each["name"] for list_name in CONTAINER_LISTS for each in containers_of(template, list_name)}
    present |= {EVERY_CONTAINER, None}

    def pruned(patch: dict[str, Any]) -> dict[str, Any]:
        lists = {name: patch[name] for name in CONTAINER_LISTS if patch.get(name)}
        present.update(entry["name"] for entries in lists.values() for entry in entries if entry.get("image"))
        return {**patch, **{name: [each for each in lists[name] if each.get("name") in present] for name in lists}}

    kept, main = [], None
    for layer in layers:
        settings = pruned({**layer.settings, "spec": pruned(layer.settings.get("spec", {}))})
        main = settings.get("container", main)
        gone = () if main in present else ("container", *MAIN_CONTAINER_KEYS)
        kept.append(
            Layer(
                layer.name, {key: value for key, value in settings.items() if value not in ([], {}) and key not in gone}
            )
        )
    return kept


def container_patches(template: dict[str, Any], layers: Sequence[Layer], index: int) -> dict[str, list[Any]]:
    """A patch for each container list. Within it "*" comes first, then the main container's keys, then names."""
    layer = layers[index]
    shared = [entry for entry in layer.container_entries("containers") if entry.get("name") == EVERY_CONTAINER]
    if any(PATCH in entry for entry in shared):
        raise Where(layer.name, "containers[*]").error("every container cannot be removed or replaced; name them")
    if layer.main_container_patch or "container" in layer.settings:
        shared.append({**layer.main_container_patch, "name": main_container(template, layers, index)})
    patches = {}
    for list_name in CONTAINER_LISTS:
        own = _entries(template, layer, list_name)
        general = [
            {**entry, "name": name}
            for name in _names_after(template, layer, list_name)
            for entry in shared
            if entry["name"] in (name, EVERY_CONTAINER)
        ]
        if general or own:
            patches[list_name] = general + own
    return patches


def check_new_containers(before: dict[str, Any], after: dict[str, Any], layer: Layer) -> None:
    """A new name with no image is a typo far more often than a new container."""
    known = [each["name"] for list_name in reversed(CONTAINER_LISTS) for each in containers_of(before, list_name)]
    for list_name in CONTAINER_LISTS:
        images = {each["name"]: each.get("image") for each in containers_of(before, list_name)}
        for container in containers_of(after, list_name):
            if not container.get("image") and images.get(container["name"]):
                raise Where(layer.name, list_name).entry(container["name"]).error("it would lose its image; give one")
            if not container.get("image") and container["name"] not in images:
                problem = _no_such_container(container["name"], known)
                raise Where(layer.name, list_name).error(f"{problem}. To add a container, give its image")
    if containers_of(before, "containers") and not containers_of(after, "containers"):
        raise Where(layer.name, "containers").error("no container would be left; keep at least one")


def _entries(template: dict[str, Any], layer: Layer, list_name: str) -> list[dict[str, Any]]:
    """The layer's entries for one list. Under `containers`, an init container's name finds it."""
    init_entries = layer.container_entries("initContainers")
    init_names = {
        each["name"] for each in (*containers_of(template, "initContainers"), *init_entries) if "name" in each
    }
    found = [
        entry
        for entry in layer.container_entries("containers")
        if entry.get("name") != EVERY_CONTAINER and (entry.get("name") in init_names) == (list_name == "initContainers")
    ]
    return init_entries + found if list_name == "initContainers" else found


def _names_after(template: dict[str, Any], layer: Layer, list_name: str) -> list[str]:
    entries = _entries(template, layer, list_name)
    deleted = {entry.get("name") for entry in entries if is_deletion(entry)}
    existing = [] if REPLACE in entries else containers_of(template, list_name)
    names = [each["name"] for each in existing if each["name"] not in deleted]
    return list(
        dict.fromkeys([*names, *(each["name"] for each in entries if "name" in each and not is_deletion(each))])
    )


def _comes_from_layers(template: dict[str, Any], layers: Sequence[Layer], name: str) -> bool:
    """True for a sidecar that the layers add, even if an earlier run has added it already."""
    existing = next((each for each in containers_of(template, "containers") if each["name"] == name), None)
    entries = [entry for layer in layers for entry in layer.container_entries("containers")]
    given = [entry for entry in entries if entry.get("name") in (name, EVERY_CONTAINER)]
    return existing is None or (
        any(entry.get("image", "") == existing.get("image") for entry in given)
        and set(existing) <= {key for entry in given for key in entry}
    )


def _no_such_container(name: str, known: list[str]) -> str:
    guess = nearest(name, known)
    listing = f"there is no container {name!r}; the pod has {', '.join(known) or 'none'}"
    return f"{listing} (did you mean {guess}?)" if guess else listing
