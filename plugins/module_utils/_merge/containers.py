"""Finds the containers that a layer is for: the main container, those that it names, or all of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._layers.directives import REPLACE, is_deletion
from .._layers.layers import CONTAINER_LISTS, MAIN_CONTAINER_KEYS, Layer
from .._layers.where import Where
from .._objects.kinds import dig
from .._schema.shapes import PATCH
from .._wording import nearest

EVERY_CONTAINER = "*"
# This layer key names the main container when nothing else does. Users cannot give it; it comes from the undo record.
FALLBACK_CONTAINER = "$container"

_DEFAULT_CONTAINER_ANNOTATION = "kubectl.kubernetes.io/default-container"


def containers_of(template: dict[str, Any], list_name: str) -> list[dict[str, Any]]:
    """Return the template's `containers` or `initContainers`, after checking that each has a name."""
    containers = dig(template, "spec", list_name) or []
    if isinstance(containers, list) and all(isinstance(entry, dict) and entry.get("name") for entry in containers):
        return containers
    raise Where("the target", list_name).error("expected a list of containers, each with a name")


def container_names(template: dict[str, Any], list_name: str) -> list[str]:
    """Return the names of the template's `containers` or `initContainers`."""
    return [container["name"] for container in containers_of(template, list_name)]


def default_container(template: dict[str, Any]) -> str | None:
    """Return the main container if the pod itself shows it, as its only container or by kubectl's annotation."""
    return _default_among(container_names(template, "containers"), template)


def main_container(template: dict[str, Any], layers: Sequence[Layer], index: int) -> str:
    """Return the container that gets the `env`, `resources` and similar keys of `layers[index]`.

    It is the first of these that exists:

    1. The nearest `container` key in this layer or an earlier one.
    2. The pod's only container, or the one that kubectl's annotation names.
    3. The only container that the layers have not added.
    4. The nearest `container` key in a later layer.
    5. The container that an earlier run used.
    """
    layer = layers[index]
    names = _names_after(template, layer, "containers")
    container_keys = [other.settings.get("container") for other in layers]
    original_names = [name for name in names if not _comes_from_layers(template, layers, name)]
    fallbacks = [other.settings.get(FALLBACK_CONTAINER) for other in layers]
    candidates = [
        *reversed(container_keys[: index + 1]),
        _default_among(names, template),
        original_names[0] if len(original_names) == 1 else None,
        *container_keys[index + 1 :],
        *(name for name in fallbacks if name in names),
    ]
    where = Where(layer.name, "container")
    main_name = next((name for name in candidates if name), None)
    if main_name is None:
        raise where.error(
            f"the pod's containers are {', '.join(names) or 'missing'}; name the one that "
            f"{' and '.join(layer.main_container_patch) or 'the settings'} should go to with `container: NAME`"
        )
    known_names = [*names, *_names_after(template, layer, "initContainers")]
    if main_name not in known_names and main_name != EVERY_CONTAINER:
        raise where.error(_no_such_container(main_name, known_names))
    return main_name


def for_present_containers(layers: Sequence[Layer], template: dict[str, Any]) -> list[Layer]:
    """Return recorded layers without their settings for containers that the pod has lost and that they do not add."""
    present = {EVERY_CONTAINER, *container_names(template, "initContainers"), *container_names(template, "containers")}
    main_name = None
    kept_layers = []
    for layer in layers:
        spec = _without_lost_containers(layer.settings.get("spec", {}), present)
        settings = _without_lost_containers({**layer.settings, "spec": spec}, present)
        main_name = settings.get("container", main_name)
        is_main_lost = main_name is not None and main_name not in present
        dropped_keys = ("container", *MAIN_CONTAINER_KEYS) if is_main_lost else ()
        kept = {key: value for key, value in settings.items() if value not in ([], {}) and key not in dropped_keys}
        kept_layers.append(Layer(layer.name, kept))
    return kept_layers


def container_patches(template: dict[str, Any], layers: Sequence[Layer], index: int) -> dict[str, list[Any]]:
    """Return the patches of `layers[index]` for `containers` and `initContainers`, with a real name in every entry.

    Later entries win, so those for `*` come first, then the main container's keys, and then named containers.
    """
    layer = layers[index]
    general_entries = [entry for entry in layer.container_entries("containers") if entry.get("name") == EVERY_CONTAINER]
    if any(PATCH in entry for entry in general_entries):
        raise Where(layer.name, "containers[*]").error("every container cannot be removed or replaced; name them")
    if layer.main_container_patch or "container" in layer.settings:
        general_entries.append({**layer.main_container_patch, "name": main_container(template, layers, index)})
    patches = {}
    for list_name in CONTAINER_LISTS:
        entries = []
        for name in _names_after(template, layer, list_name):
            entries += [
                {**entry, "name": name} for entry in general_entries if entry["name"] in (name, EVERY_CONTAINER)
            ]
        entries += _named_entries(template, layer, list_name)
        if entries:
            patches[list_name] = entries
    return patches


def check_new_containers(before: dict[str, Any], after: dict[str, Any], layer: Layer) -> None:
    """Refuse a layer that leaves the pod with no container, or with a container that it has left without an image."""
    known_names = [*container_names(before, "containers"), *container_names(before, "initContainers")]
    for list_name in CONTAINER_LISTS:
        where = Where(layer.name, list_name)
        former_images = {container["name"]: container.get("image") for container in containers_of(before, list_name)}
        for container in containers_of(after, list_name):
            if container.get("image"):
                continue
            name = container["name"]
            if former_images.get(name):
                raise where.entry(name).error("it would lose its image; give one")
            # A new name with no image is a typo far more often than it is a new container.
            if name not in former_images:
                raise where.error(f"{_no_such_container(name, known_names)}. To add a container, give its image")
    if containers_of(before, "containers") and not containers_of(after, "containers"):
        raise Where(layer.name, "containers").error("no container would be left; keep at least one")


def _default_among(names: list[str], template: dict[str, Any]) -> str | None:
    if len(names) == 1:
        return names[0]
    annotated_name = dig(template, "metadata", "annotations", _DEFAULT_CONTAINER_ANNOTATION)
    return annotated_name if annotated_name in names else None


def _without_lost_containers(patch: dict[str, Any], present: set[str]) -> dict[str, Any]:
    """Return the patch with only its entries for present containers. Those that it adds are put into `present`."""
    lists = {list_name: patch[list_name] for list_name in CONTAINER_LISTS if patch.get(list_name)}
    for entries in lists.values():
        present.update(entry["name"] for entry in entries if entry.get("image"))
    pruned = dict(patch)
    for list_name, entries in lists.items():
        # An entry without a name is a directive for the whole list.
        pruned[list_name] = [entry for entry in entries if entry.get("name") is None or entry["name"] in present]
    return pruned


def _named_entries(template: dict[str, Any], layer: Layer, list_name: str) -> list[dict[str, Any]]:
    """Return the layer's entries for one list, apart from `*`. An init container may be named under `containers`."""
    init_entries = layer.container_entries("initContainers")
    init_names = {*container_names(template, "initContainers"), *_names_in(init_entries)}
    entries = [entry for entry in layer.container_entries("containers") if entry.get("name") != EVERY_CONTAINER]
    if list_name == "initContainers":
        return init_entries + [entry for entry in entries if entry.get("name") in init_names]
    return [entry for entry in entries if entry.get("name") not in init_names]


def _names_after(template: dict[str, Any], layer: Layer, list_name: str) -> list[str]:
    """Return the names that one list of containers will have once the layer is merged."""
    entries = _named_entries(template, layer, list_name)
    deleted_names = {entry.get("name") for entry in entries if is_deletion(entry)}
    existing_names = [] if REPLACE in entries else container_names(template, list_name)
    kept_names = [name for name in existing_names if name not in deleted_names]
    added_names = _names_in([entry for entry in entries if not is_deletion(entry)])
    return list(dict.fromkeys(kept_names + added_names))


def _names_in(entries: list[dict[str, Any]]) -> list[str]:
    return [entry["name"] for entry in entries if "name" in entry]


def _comes_from_layers(template: dict[str, Any], layers: Sequence[Layer], name: str) -> bool:
    """Return whether the layers add this container, even if an earlier run has added it already.

    A container that is there already counts as theirs if they give its image and every other field that it has.
    """
    existing = next((entry for entry in containers_of(template, "containers") if entry["name"] == name), None)
    if existing is None:
        return True
    all_entries = [entry for layer in layers for entry in layer.container_entries("containers")]
    entries = [entry for entry in all_entries if entry.get("name") in (name, EVERY_CONTAINER)]
    has_their_image = any(entry.get("image", "") == existing.get("image") for entry in entries)
    return has_their_image and set(existing) <= {key for entry in entries for key in entry}


def _no_such_container(name: str, known_names: list[str]) -> str:
    guess = nearest(name, known_names)
    problem = f"there is no container {name!r}; the pod has {', '.join(known_names) or 'none'}"
    return f"{problem} (did you mean {guess}?)" if guess else problem
