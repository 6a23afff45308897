"""Works out from an edit what its object and its pods must show afterwards."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from .._errors import PodspecError, no_warning
from .._layers.layers import CONTAINER_LISTS, Layer
from .._layers.settings import Settings
from .._merge.amounts import arithmetic_of
from .._merge.stack import apply_layers
from .._objects.kinds import dig, is_workload
from .._predict.comparison import has_new_value, has_old_value, unmet_changes
from .._record.annotation import read_record
from .._record.document import Document
from .._rollouts.expectation import Expectation, PartExpectation
from .._rollouts.reverts import manager_entries
from .._schema.changes import Change, changes_between, path_key
from .._schema.shapes import Shape
from .._sources.custom.layout import MAIN_CONTAINER
from .edit import Asked, Edit

_ANY_POD = {"spec": {"containers": [{"name": MAIN_CONTAINER}]}}


def expectations_of(edits: Sequence[Edit]) -> list[Expectation]:
    """Return an expectation for every edit of an object that has pods."""
    return [_expectation_of(edit) for edit in edits if edit.source.has_pods and not edit.row.problem]


def _expectation_of(edit: Edit) -> Expectation:
    # A rollback asks for nothing but the object as it will be stored.
    asked = edit.asked or Asked(None, edit.result, edit.result)
    versions = (asked.original, edit.live or asked.original, asked.merged, edit.result)
    originals, befores, merged, stored = map(edit.source.pod_templates, versions)
    settings = asked.owner.settings if asked.owner else Settings([])
    is_only_owner = asked.owner is not None and all(
        owner.key == asked.owner.key for owner in read_record(edit.live).owners
    )
    shape, parts = edit.source.template_shape, {}
    for name, template in merged.items():
        of_all_owners = _by_path(_changes(shape, originals.get(name, template), template))
        of_this_run = _by_path(_changes(shape, befores.get(name, template), template))
        own = _by_path(_named_by(settings, template, shape))
        for key, change in of_all_owners.items():
            if asked.owner and (is_only_owner or key in own or key in of_this_run):
                own[key] = change
        # A value that this run replaces must be gone, also where the new value is only a part of it.
        restored = [change for key, change in of_this_run.items() if change != own.get(key)]
        parts[name] = _part_expectation(edit, name, list(own.values()), restored, stored.get(name))
    return Expectation(
        edit.row.ref,
        dig(edit.live, "metadata", "uid"),
        parts,
        shared=[] if is_workload(edit.result) else _changes_by_layers(settings.layers, _ANY_POD, shape),
        earlier_writes=manager_entries(edit.live) if edit.live else (),
    )


def _part_expectation(
    edit: Edit, name: str, settings: Sequence[Change], restored: Sequence[Change], stored: Any
) -> PartExpectation:
    """Sort one part's changes by what the dry run has made of them, and by what its operator will."""
    shape = edit.source.template_shape
    document = Document(shape, stored)
    held, overridden = [], []
    for change in settings:
        if has_new_value(document, change):
            # Where the API server puts a removed value back as its default, only the new value can be expected.
            held.append(change._replace(before=None) if has_old_value(document, change) else change)
        elif is_workload(edit.result) or document.get(change.path) is not None:
            # A field that a CRD prunes has been reported as lost already.
            overridden.append(change)
    restored = [
        change for change in restored if has_new_value(document, change) and not has_old_value(document, change)
    ]
    kept = edit.source.kept_by_operator(edit.result, name, [*held, *restored])
    coverage = edit.row.coverage
    return PartExpectation(
        settings=[change for change in held if change not in kept],
        restored=[change for change in restored if change not in kept],
        overridden=overridden,
        kept_by_operator=kept,
        is_left_out=coverage is not None and name not in coverage.parts,
    )


def _named_by(settings: Settings, template: Any, shape: Shape) -> list[Change]:
    """Return the values that the settings ask for and that the template has, even if it had them from the start."""
    outline = {
        "metadata": {"annotations": _kubectl_annotations(template)},
        "spec": {key: _only_names(template, key) for key in CONTAINER_LISTS if dig(template, "spec", key)},
    }
    stacks = [settings.layers, *([*settings.layers, *own_layers] for own_layers in settings.parts.values())]
    named = [change for layers in stacks for change in _changes_by_layers(layers, outline, shape)]
    lacking = _by_path(unmet_changes(named, template, shape))
    return [change for change in named if path_key(change.path) not in lacking]


def _changes_by_layers(layers: Sequence[Layer], outline: Any, shape: Shape) -> list[Change]:
    # Some layers cannot stand alone, such as one for a container that the outline lacks. They then name nothing.
    with suppress(PodspecError):
        history = apply_layers(outline, layers, no_warning)
        # What a rule gives on the outline is not what it gives on a real pod.
        by_rule = {
            path_key(change.path)
            for _layer, template in history[1:-1]
            for change in _changes(shape, outline, template)
            if arithmetic_of(change.after)
        }
        changes = _changes(shape, outline, history[-1][1])
        return [change for change in changes if change.after is not None and path_key(change.path) not in by_rule]
    return []


def _kubectl_annotations(template: Any) -> dict[str, str]:
    """Return the annotation that names the main container, if the template has it."""
    key = "kubectl.kubernetes.io/default-container"
    name = dig(template, "metadata", "annotations", key)
    return {key: name} if name else {}


def _only_names(template: Any, list_name: str) -> list[dict[str, str]]:
    return [{"name": container["name"]} for container in template["spec"][list_name]]


def _changes(shape: Shape, before: Any, after: Any) -> list[Change]:
    changes = changes_between(shape, _with_containers_of(after, before), _with_containers_of(before, after))
    return [change for change in changes if not change.is_bookkeeping]


def _with_containers_of(other: Any, template: Any) -> Any:
    """Add an empty entry for each of the other template's containers that has no image.

    Such an entry only holds settings for one of the operator's containers, which neither comes nor goes with it.
    """
    spec = dict(template.get("spec") or {})
    for list_name in CONTAINER_LISTS:
        names = {container["name"] for container in spec.get(list_name) or ()}
        for container in dig(other, "spec", list_name) or ():
            if container["name"] not in names and not container.get("image"):
                spec[list_name] = [*(spec.get(list_name) or ()), {"name": container["name"]}]
    return {**template, "spec": spec}


def _by_path(changes: Sequence[Change]) -> dict[str, Change]:
    return {path_key(change.path): change for change in changes}
