"""Works out which settings each object gets."""

from __future__ import annotations

from collections.abc import Sequence

from ..._checkout.authorship import reminder
from ..._checkout.destination import Destination
from ..._checkout.release import Release
from ..._cluster.access import ClusterAccess
from ..._errors import PodspecError, Warn
from ..._layers.settings import Settings
from ..._objects.kinds import dig
from ..._plan.manifest_edit import named_manifest
from ..._selection.checkout import Checkout, select_in_checkout
from ..._selection.selected import SelectedObject
from ..._sources.bundle import warn_of_unknown
from ..._sources.context import Context
from ..._wording import abridged, sentences
from .request import Request
from .subjects import Subject

_ADD_CRD = "Put their CRDs under the path, or run with a preflight against a cluster that has them."
_NOT_INSTALLED = (
    "the cluster shows no such release, so its workloads are not known; run again once Flux has deployed it"
)


def settings_of_subjects(
    access: ClusterAccess,
    request: Request,
    context: Context,
    destinations: Sequence[Destination],
    releases: Sequence[Release],
    subjects: Sequence[Subject],
    remarks: Sequence[str],
) -> list[Settings | None]:
    """Return the settings of each subject, or None if it gets none. `remarks` tell of what is out of reach."""
    if missing := [release.name for release in releases if not release.is_installed]:
        remarks = [*remarks, f"{abridged(missing, 5)}: {_NOT_INSTALLED}"]
    if not any(subject.source.has_pods for subject in subjects):
        _refuse_unknown(subjects, remarks)
        problem = f"{request.prefix}path: {request.path} holds no workload that can be set"
        raise PodspecError(sentences(problem, *remarks) if remarks else f"{problem}; check the path")
    checkout = _checkout(access, request, destinations, releases, subjects)
    selected, unmatched = select_in_checkout(checkout, request.selection, context, access.warn)
    for release, item in zip(releases, selected[len(subjects) :]):
        if item and not release.is_installed and _is_asked_for_by_kind(item):
            raise PodspecError(f"{release.name}: {_NOT_INSTALLED}")
    if unmatched:
        raise PodspecError("\n".join([*unmatched, *remarks]))
    for remark in remarks:
        access.warn(remark)
    _check_unknown([pair for pair in zip(subjects, selected) if pair[0].source.is_unknown], access.warn)
    return [
        item.settings_over(request.defaults) if item and subject.source.has_pods else None
        for subject, item in zip(subjects, selected)
    ]


def _checkout(
    access: ClusterAccess,
    request: Request,
    destinations: Sequence[Destination],
    releases: Sequence[Release],
    subjects: Sequence[Subject],
) -> Checkout:
    positions = {release: position for position, release in enumerate(releases, len(subjects))}
    reminders = set().union(
        *(destination.reminders for destination in destinations), *(release.reminders for release in releases)
    )
    resources = [named_manifest(release.item.beneath, release.live.own_namespace) for release in releases]
    return Checkout(
        [*(subject.named for subject in subjects), *resources],
        {index: positions[subject.release] for index, subject in enumerate(subjects) if subject.release},
        _namespace_labels(access, request, destinations, subjects),
        access.reader,
        lambda text, ref: reminder(text, ref) in reminders,
        has_plain_files=not all(subject.keeps_original for subject in subjects),
    )


def _is_asked_for_by_kind(item: SelectedObject) -> bool:
    return any(match.component.selector.kinds and not match.is_followed for match in item.matches)


def _check_unknown(unknown: Sequence[tuple[Subject, SelectedObject | None]], warn: Warn) -> None:
    """Raise for a resource that is asked for by its kind and has no schema. `all` passes over such resources."""
    _refuse_unknown([subject for subject, item in unknown if item and _is_asked_for_by_kind(item)], ())
    passed_over = [subject for subject, item in unknown if item]
    warn_of_unknown([item.named for item in passed_over], [item.source for item in passed_over], _ADD_CRD, warn)


def _refuse_unknown(subjects: Sequence[Subject], remarks: Sequence[str]) -> None:
    if subjects:
        names = abridged(str(subject.ref) for subject in subjects)
        raise PodspecError(sentences(*remarks, f"No schema tells whether these hold pods: {names}", _ADD_CRD))


def _namespace_labels(
    access: ClusterAccess, request: Request, destinations: Sequence[Destination], subjects: Sequence[Subject]
) -> dict[str, dict[str, str]]:
    """Return what a `namespace_selector` needs. The cluster is asked only if the files lack a namespace."""
    if not any(selector.namespace_selector for item in request.selection.components for selector in item.selectors):
        return {}
    namespaces = [
        item.beneath
        for destination in destinations
        for item in destination.items
        if item.beneath["kind"] == "Namespace"
    ]
    defined = {dig(namespace, "metadata", "name") for namespace in namespaces}
    if any(subject.namespace not in defined for subject in subjects):
        listed = access.reader.list_objects("Namespace")
        if listed is None:
            raise PodspecError("namespace_selector needs the right to list namespaces; grant it, or name them")
        namespaces = [*listed, *namespaces]
    names = [str(dig(namespace, "metadata", "name")) for namespace in namespaces]
    return {
        name: {"kubernetes.io/metadata.name": name, **(dig(namespace, "metadata", "labels") or {})}
        for name, namespace in zip(names, namespaces)
    }
