"""Finds the places under the task's path that can be written to, and says why the others cannot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._checkout.authorship import owner_key
from ..._checkout.destination import Destination, Item
from ..._checkout.overlay import Overlay
from ..._checkout.plain_files import PlainFiles
from ..._deployers.argo_cd import NO_POST_RENDERER, has_helm_source
from ..._errors import PodspecError, Warn
from ..._manifest_files.survey import survey
from ..._objects.kinds import dig, display_name, is_workload
from ..._objects.reference import ObjectRef
from ..._wording import abridged, first_lines
from .request import Request


def open_destinations(request: Request, warn: Warn) -> tuple[list[Destination], list[str]]:
    """Return the destinations, and a remark about each kind of thing under the path whose pods are out of reach."""
    found = survey(request.path, f"{request.prefix}path")
    if found.faults:
        raise PodspecError("\n".join(first_lines(found.faults, "{} more faults follow.")))
    key = owner_key(request.selection.owner)
    destinations: list[Destination] = [Overlay(kustomization, key, warn) for kustomization in found.kustomizations]
    if not request.is_undo:
        _refuse_alternatives(destinations, request)
    if found.plain_files:
        destinations.append(PlainFiles(found.plain_files, found.plain_files == [request.path], key, warn))
    items = [item for destination in destinations for item in destination.items]
    return destinations, list(_remarks(found.chart_folders, items))


def _refuse_alternatives(overlays: Sequence[Destination], request: Request) -> None:
    """Raise for a path with the overlays of several clusters, since the preflight can speak for only one."""
    files: dict[ObjectRef, str] = {}
    for item in (item for overlay in overlays for item in overlay.items if is_workload(item.beneath)):
        first_file = files.setdefault(ObjectRef.of(item.beneath), item.file)
        if first_file != item.file:
            raise PodspecError(
                f"{request.prefix}path: both {first_file} and {item.file} render {display_name(item.beneath)}; give "
                "the folder that this cluster's deployer builds"
            )


def _remarks(chart_folders: Sequence[str], items: Sequence[Item]) -> Iterator[str]:
    if chart_folders:
        yield (
            f"{abridged(chart_folders, 5)}: a Helm chart's templates are not edited. {NO_POST_RENDERER}. Under Flux, "
            "give the path of the HelmRelease. Under plain Helm, deploy the chart with the podspec.core.helm role"
        )
    of_argo = [item.beneath for item in items if item.beneath["apiVersion"].startswith("argoproj.io/")]
    of_charts = [
        display_name(manifest)
        for manifest in of_argo
        if has_helm_source(dig(manifest, "spec", "template") if manifest["kind"] == "ApplicationSet" else manifest)
    ]
    if of_charts:
        yield f"{abridged(of_charts, 5)}: {NO_POST_RENDERER}"
