"""The subjects `definition` and `src`: manifests that are yet to be applied, as edits that get the defaults."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ..._cluster.access import ClusterAccess
from ..._cluster.errors import ApiError
from ..._errors import PodspecError, Warn
from ..._layers.settings import Settings
from ..._manifest_files.file import LocatedManifest, Location
from ..._manifest_files.folder import PathContent, Unrendered, read_path
from ..._objects.kinds import KINDS, dig, display_name, is_workload
from ..._objects.manifests import read_manifests
from ..._objects.reference import Manifest, ObjectRef
from ..._objects.unknown_fields import UnknownField, unknown_fields
from ..._plan.consequences import Consequence
from ..._plan.edit import Edit
from ..._plan.manifest_edit import manifest_edit, named_manifest
from ..._predict.manifest import COMPANIONS, checked_placement_fields
from ..._predict.predict import check_kind
from ..._report.skipped import Skipped
from ..._schema.versions import TABLE_VERSION, minor_version
from ..._sources.bundle import is_bundle
from ..._sources.context import Context
from ..._sources.registry import is_custom
from ..._wording import abridged, first_lines
from .deploying_kinds import why_its_pods_are_unseen
from .field_faults import unknown_field_faults
from .findings.unknown_field import unknown_field
from .request import Request


class GivenManifests(NamedTuple):
    """What `definition` and `src` hold."""

    edits: list[Edit]
    skipped_files: list[Skipped]
    content_by_path: dict[str, PathContent]

    @property
    def unrendered(self) -> list[Unrendered]:
        """The charts, and the kustomizations that need another program."""
        return [folder for content in self.content_by_path.values() for folder in content.unrendered]


def read_manifest_edits(access: ClusterAccess, request: Request) -> GivenManifests:
    """Return the edits of the manifests. One error names the faults of all the files, so that one run is enough."""
    defined = read_manifests(request.definition, f"{request.prefix}definition", access.warn)
    content_by_path = {path: read_path(path, f"{request.prefix}src", access.warn) for path in request.src}
    contents = content_by_path.values()
    in_files = [located for content in contents for located in content.manifests]
    faults = [fault for content in contents for fault in content.faults]
    context = Context(access.reader, [*defined, *(located.manifest for located in in_files)])

    for manifest in defined:
        check_kind(manifest)
    sound_in_files = []
    misspelt = [(located, fields) for located in in_files if (fields := _unknown_fields(located.manifest, context))]
    field_faults, refused = unknown_field_faults(misspelt, access.reader, request)
    faults += field_faults
    for located in in_files:
        if id(located) not in refused:
            with _noting_fault(located.location, faults):
                _check_whole(located.manifest)
                sound_in_files.append(located)
    sound_in_files = _without_copies(sound_in_files, request.default_namespace, access.warn)

    settings = Settings(request.defaults)
    manifests = [*defined, *(located.manifest for located in sound_in_files)]
    is_bundled = not settings.is_empty and _is_bundle(manifests, request.default_namespace, context)

    def edit_of(manifest: Manifest) -> Edit:
        edit = manifest_edit(manifest, request.default_namespace, settings, context, is_bundled, access.warn)
        return edit._replace(findings=unknown_field(unknown_by_manifest.get(id(manifest), ())))

    unknown_by_manifest = {id(located.manifest): fields for located, fields in misspelt}
    unknown_by_manifest.update({id(manifest): _unknown_fields(manifest, context) for manifest in defined})
    edits = list(map(edit_of, defined))
    for manifest, location in sound_in_files:
        with _noting_fault(location, faults):
            edit = edit_of(manifest)
            edits.append(edit._replace(row=edit.row._replace(file=location.file)))
    if faults:
        raise PodspecError("\n".join(first_lines(faults, "{} more faults follow.")))
    skipped_files = [Skipped(file.reason, file=file.path) for content in contents for file in content.skipped_files]
    return GivenManifests(edits, skipped_files, content_by_path)


def check_paths_hold_workloads(
    given: GivenManifests, workloads: Sequence[Consequence], skipped: Sequence[Skipped], prefix: str
) -> None:
    """Raise for a path of `src` that leads to no workload, because a gate must not pass a mistyped path."""
    # A copy of a workload gets no edit, so the paths are matched by the objects in them and not by their files.
    judged_objects = {_kind_and_name(consequence.edit.result) for consequence in workloads if consequence.edit.row.file}
    for path, content in given.content_by_path.items():
        if any(_kind_and_name(located.manifest) in judged_objects for located in content.manifests):
            continue
        # Each of these gets a row, which says that it was not judged.
        if content.unrendered:
            continue
        # An object that deploys others gets a row, which says that it was not judged.
        if any(why_its_pods_are_unseen(_kind_and_name(located.manifest)) for located in content.manifests):
            continue
        # A file that is named beside others may hold only a quota or a Service.
        if judged_objects and content.manifests and os.path.isfile(os.path.expanduser(path)):
            continue
        files = {located.location.file for located in content.manifests}
        unjudged = [item for item in skipped if item.kind and item.file in files]
        fix = f"{unjudged[0].label}: {unjudged[0].reason}" if unjudged else "check the path"
        raise PodspecError(f"{prefix}src: {path} holds no workload that can be judged; {fix}")


def _kind_and_name(manifest: Manifest) -> ObjectRef:
    return ObjectRef.of(named_manifest(manifest, ""))._replace(namespace=None)


def _is_bundle(manifests: Sequence[Manifest], namespace: str, context: Context) -> bool:
    """Return whether the defaults are for several objects, by the rule that `apply` has for its definitions."""
    # A manifest whose spec is malformed is left to its own edit, whose error names the file.
    well_formed = [manifest for manifest in manifests if isinstance(manifest.get("spec") or {}, dict)]
    return is_bundle([named_manifest(manifest, namespace) for manifest in well_formed], context)


@contextmanager
def _noting_fault(location: Location, faults: list[str]) -> Iterator[None]:
    """Add an error about one manifest to the faults, with its file and line. An error of the cluster is raised."""
    try:
        yield
    except ApiError:
        raise
    except PodspecError as error:
        faults.append(f"{location.describe()}: {error}")


def _unknown_fields(manifest: Manifest, context: Context) -> list[UnknownField]:
    """Return a workload's unknown fields. The cluster's own schema has the last word, wherever there is one."""
    if not is_workload(manifest):
        return []
    fields, version = unknown_fields(manifest), minor_version(context.reader.version)
    # A schema is a large download, and one that is as new as our table has every field of the table.
    if not fields and version >= TABLE_VERSION:
        return []
    if schema := context.reader.schema(KINDS[manifest["kind"]].api_version, manifest["kind"]):
        return unknown_fields(manifest, schema)
    return [field for field in fields if field.is_slip or version <= TABLE_VERSION]


def _check_whole(manifest: Manifest) -> None:
    """Raise if the manifest lacks what the API server would require of it."""
    check_kind(manifest)
    kind = manifest["kind"]
    if is_custom(manifest):
        return
    if is_workload(manifest):
        checked_placement_fields(manifest)
        if not (dig(manifest, "metadata", "name") or dig(manifest, "metadata", "generateName")):
            raise PodspecError(f"the {kind} has no metadata.name; add it")
        path = (*KINDS[kind].template_path, "spec", "containers")
        if not dig(manifest, *path):
            raise PodspecError(f"{display_name(manifest)} has no {'.'.join(path)}; give the whole manifest")
    elif kind in KINDS:
        raise PodspecError(f"{display_name(manifest)} has the wrong apiVersion; write {KINDS[kind].api_version}")
    elif kind in COMPANIONS:
        checked_placement_fields(manifest)


def _without_copies(in_files: Sequence[LocatedManifest], namespace: str, warn: Warn) -> list[LocatedManifest]:
    """Leave out the copies of a workload or a custom resource, because a cluster holds one object of a name."""
    first_by_ref: dict[ObjectRef, LocatedManifest] = {}
    distinct = []
    differing: dict[str, str] = {}
    for located in in_files:
        manifest = located.manifest
        if dig(manifest, "metadata", "name") and (is_workload(manifest) or is_custom(manifest)):
            first = first_by_ref.setdefault(ObjectRef.of(named_manifest(manifest, namespace)), located)
            if first is not located:
                if first.manifest == manifest:
                    continue
                differing.setdefault(display_name(manifest), f"{first.location.file} and {located.location.file}")
        distinct.append(located)
    if differing:
        (name, files), *others = differing.items()
        more = f" So it is with {abridged((name for name, _files in others), 3)}." if others else ""
        warn(f"{name} is defined differently in {files}, and each version has a row.{more}")
    return distinct
