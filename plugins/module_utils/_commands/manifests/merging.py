"""Merges each subject's settings, and has the destinations plan the files that give the result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..._checkout.authorship import reminder
from ..._checkout.destination import Desired, Destination, Item
from ..._checkout.files import FileChange
from ..._checkout.json_patch import fields_read_by
from ..._checkout.release import Release
from ..._checkout.substitution import Substitution
from ..._errors import Warn
from ..._layers.settings import Settings
from ..._objects.reference import Manifest
from ..._plan.edit import Edit
from ..._plan.manifest_edit import manifest_edit
from ..._sources.context import Context
from .outcome import Outcome
from .request import Request
from .subjects import Subject, errors_about


class Merged(NamedTuple):
    """A subject with its settings."""

    edit: Edit
    wanted: Desired


def merge_subjects(
    request: Request, context: Context, subjects: Sequence[Subject], all_settings: Sequence[Settings | None], warn: Warn
) -> dict[Item, Merged]:
    """Return the merge of each subject that has settings."""
    option_name = f"{request.prefix}flux_substitutes"
    substitution = Substitution(context.reader, request.path, request.flux_substitutes, option_name)
    selected = [(subject, settings) for subject, settings in zip(subjects, all_settings) if settings]
    merged = {}
    for subject, settings in selected:
        item = subject.item
        with errors_about(item):
            if not subject.keeps_original:
                _refuse_scale(settings)
            written = settings if subject.release else substitution.escaped(settings, subject.named, item.file)
            edit = manifest_edit(item.beneath, subject.namespace, written, context, len(selected) > 1, warn)
        reminders = [reminder(text, subject.ref) for text in settings.on_nodes]
        merged[item] = Merged(edit, Desired(_named_as(item.beneath, edit.result), fields_read_by(settings), reminders))
    return merged


def plan_files(
    destinations: Sequence[Destination],
    releases: Sequence[Release],
    subjects: Sequence[Subject],
    merged: Mapping[Item, Merged],
    is_undo: bool,
    warn: Warn,
) -> tuple[list[FileChange], list[Outcome]]:
    """Return the changes to the files, and what the deployer will then get for each subject."""
    wanted = {item: own.wanted for item, own in merged.items()}

    def wanted_of(items: Sequence[Item]) -> list[Desired]:
        return [wanted.get(item) or Desired(item.beneath) for item in items]

    for release in () if is_undo else releases:
        with errors_about(release.item):
            wanted[release.item] = release.wanted_resource(wanted_of(release.items), warn)
    changes: list[FileChange] = []
    results: dict[Item, tuple[Manifest, Manifest]] = {}
    for destination in destinations:
        planned = destination.plan(wanted_of(destination.items))
        changes += planned.file_changes
        results.update(zip(destination.items, zip(planned.own_results, planned.results)))
    for release in releases:
        with errors_about(release.item):
            own_results = [own.manifest for own in wanted_of(release.items)]
            results.update(zip(release.items, zip(own_results, release.results(results[release.item][1]))))
    return changes, [
        Outcome(subject, merged[subject.item].edit if subject.item in merged else None, *results[subject.item])
        for subject in subjects
        if subject.source.has_pods
    ]


def _refuse_scale(settings: Settings) -> None:
    for layer in settings.all_layers:
        for where, rule in layer.amount_rules():
            if "scale" in rule:
                raise where.error(
                    "a plain file does not keep its former value, so every run would scale it again; give the amount "
                    "itself or at_least and at_most, or list the files in a kustomization"
                )


def _named_as(original: Manifest, merged: Manifest) -> Manifest:
    """Return the merged object without the name or the namespace that it was given only for the merge."""
    own = original.get("metadata") or {}
    metadata = {key: value for key, value in merged["metadata"].items() if key not in ("name", "namespace")}
    metadata.update({key: own[key] for key in ("name", "namespace") if key in own})
    return {**merged, "metadata": metadata} if metadata else {key: merged[key] for key in original}
