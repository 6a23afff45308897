"""The subjects `definition` and `src`: manifests that are yet to be applied."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ...._cluster.errors import ApiError
from ...._errors import PodspecError, Warn
from ...._findings.finding import Code, Finding, FindingKind, Stops
from ...._layers.settings import Settings
from ...._objects.kinds import KINDS, dig, display_name, is_workload
from ...._objects.manifests import read_manifests
from ...._objects.reference import Manifest
from ...._predict.candidate import Candidate
from ...._predict.findings.registry import operator_findings
from ...._predict.manifest import COMPANIONS, checked_placement_fields
from ...._predict.predict import check_kind
from ...._sources.context import Context
from ...._sources.registry import is_custom, source_of
from ...._sources.source import ExpectedWorkload
from ...._wording import first_lines
from ..answer import Skipped
from ..reading import ClusterReading
from ..request import Request
from .fields import unknown_fields
from .files import Given, read_path

_NO_SCHEMA = "no schema tells whether it holds pods; add its CRD to the manifests"


class Entry(NamedTuple):
    """A manifest for the predictor, and what a workload's row gains."""

    manifest: Manifest
    fields: dict[str, Any] = {}
    findings: Sequence[Finding] = ()


def given_entries(request: Request, reading: ClusterReading, warn: Warn) -> tuple[list[Entry], list[Skipped]]:
    """Raises for all the faults at once, so that one run of a gate names them."""
    label = f"{request.wanted.prefix}src"
    defined = read_manifests(request.definition, f"{request.wanted.prefix}definition", warn)
    folders = [read_path(path, label, warn) for path in request.paths]
    reader = _Reader(request, reading, [*defined, *(each.manifest for one in folders for each in one.given)], warn)
    entries = [entry for each in defined for entry in reader.entries(Given(each))]
    faults = [fault for folder in folders for fault in folder.faults]
    found: list[list[Entry]] = []
    for folder in folders:
        found.append([])
        reader.skipped += folder.skipped
        for given in folder.given:
            try:
                found[-1] += reader.entries(given)
            except _PlacedError as error:
                faults += error.args
            except ApiError:
                raise
            except PodspecError as error:
                faults.append(f"{given.place()}: {error}")
    if faults:
        raise PodspecError("\n".join(first_lines(faults, "{} more faults follow.")))
    counts = [sum(is_workload(each.manifest) for each in own) for own in found]
    for path, folder, count in zip(request.paths, folders, counts):
        # A file that is named beside others may hold only a quota or a Service.
        if not count and not (any(counts) and folder.given and os.path.isfile(path)):
            unjudged = [each for each in reader.skipped if each.kind and (each.file or "").startswith(path)]
            mend = f"{unjudged[0].label}: {unjudged[0].reason}" if unjudged else "check the path"
            raise PodspecError(f"{label}: {path} holds no workload that can be judged; {mend}")
    return entries + _distinct([each for own in found for each in own], request.namespace, warn), reader.skipped


def parts_of(resource: Manifest, workloads: list[ExpectedWorkload], **fields: Any) -> list[Entry]:
    """A custom resource's rows bear its own name, and the part's."""
    names = {"kind": resource["kind"], "name": resource["metadata"]["name"]}
    return [
        Entry(
            each.manifest,
            {**fields, **names, "part": each.part},
            operator_findings(Candidate(each.manifest, False, each.staying, each.operator_crash)),
        )
        for each in workloads
    ]


class _PlacedError(PodspecError):
    """Each of its arguments is a fault that names its line."""


class _Reader:
    def __init__(self, request: Request, reading: ClusterReading, manifests: list[Manifest], warn: Warn) -> None:
        self._request, self._reading, self._manifests, self._warn = request, reading, manifests, warn
        self._live = Context(reading.reader, manifests)
        self.skipped: list[Skipped] = []

    def entries(self, given: Given) -> list[Entry]:
        manifest, fields = given.manifest, {"file": given.file} if given.file else {}
        check_kind(manifest)
        if is_custom(manifest):
            return self._of_resource(given, fields)
        if not is_workload(manifest):
            if given.file and (kind := KINDS.get(manifest["kind"])):
                raise PodspecError(f"{display_name(manifest)} has the wrong apiVersion; write {kind.api_version}")
            if given.file and manifest["kind"] in COMPANIONS:
                checked_placement_fields(manifest)
            return [Entry(manifest, fields)]
        unknown = unknown_fields(manifest)
        if unknown and self._reading.reader.is_live and "/" in (api_version := KINDS[manifest["kind"]].api_version):
            unknown = unknown_fields(manifest, self._live.schema({**manifest, "apiVersion": api_version}))
        if given.file and unknown:
            raise _PlacedError(*(f"{given.place(steps)}: {display_name(manifest)}: {text}" for steps, text in unknown))
        if given.file:
            checked_placement_fields(manifest)
            _check_whole(manifest)
        return [
            Entry(
                self._with_defaults(manifest, self._live),
                fields,
                [FindingKind(Code.UNKNOWN_FIELD, Stops.UNDER_STRICT).finding(each[1]) for each in unknown],
            )
        ]

    def _of_resource(self, given: Given, fields: dict[str, Any]) -> list[Entry]:
        metadata = given.manifest.get("metadata") or {}
        name = str(metadata.get("name") or metadata.get("generateName") or "unnamed")
        namespace = metadata.get("namespace") or self._request.namespace
        manifest = {**given.manifest, "metadata": {**metadata, "name": name, "namespace": namespace}}
        context, stored = self._context_of(manifest)
        source = source_of(manifest, context, is_bundled=True)
        workloads = []
        if source.has_pods:
            # With the stored one, the pods that its operator has made give way to their successors.
            result = self._with_defaults(manifest, context)
            workloads = source_of(stored or manifest, context, is_bundled=True).outcome(result, True, self._warn)
        if source.is_unknown or (source.has_pods and not workloads):
            reason = _NO_SCHEMA if source.is_unknown else "none of its parts is known to run a pod"
            self.skipped.append(Skipped(reason, manifest["kind"], namespace, name, given.file))
        return parts_of(manifest, workloads, **fields)

    def _context_of(self, resource: Manifest) -> tuple[Context, Manifest | None]:
        """Also the resource as it is stored. The cluster is not asked for the schema of a kind that it lacks."""
        if not self._reading.reader.is_live:
            return self._offline, None
        try:
            names = resource["metadata"]["namespace"], resource["metadata"]["name"]
            return self._live, self._reading.reader.get(resource["kind"], *names, resource["apiVersion"])
        except ApiError as error:
            if error.status not in (403, 404):
                raise
            return (self._live if error.status == 403 else self._offline), None

    @cached_property
    def _offline(self) -> Context:
        kind = "CustomResourceDefinition.apiextensions.k8s.io"
        saved = None if self._reading.reader.is_live else self._reading.reader.list_objects(kind)
        return Context(None, [*self._manifests, *(saved or ())])

    def _with_defaults(self, manifest: Manifest, context: Context) -> Manifest:
        if not self._request.defaults:
            return manifest
        return source_of(manifest, context, is_bundled=True).merge(
            manifest, Settings(self._request.defaults), self._warn
        )


def _check_whole(workload: Manifest) -> None:
    if not any(dig(workload, "metadata", key) for key in ("name", "generateName")):
        raise PodspecError(f"the {workload['kind']} has no metadata.name; add it")
    path = (*KINDS[workload["kind"]].template_path, "spec", "containers")
    if not dig(workload, *path):
        raise PodspecError(f"{display_name(workload)} has no {'.'.join(path)}; give the whole manifest")


def _distinct(entries: list[Entry], namespace: str, warn: Warn) -> list[Entry]:
    """A cluster holds one object of a name, so a copy must not count twice."""
    seen: dict[tuple[Any, ...], Entry] = {}
    kept = []
    for entry in entries:
        manifest = entry.manifest
        name = dig(manifest, "metadata", "name")
        first = seen.setdefault((manifest["kind"], dig(manifest, "metadata", "namespace") or namespace, name), entry)
        if first is entry or not name or not is_workload(manifest):
            kept.append(entry)
        elif first.manifest != manifest:
            files = f"{first.fields['file']} and {entry.fields['file']}"
            warn(f"{display_name(manifest)} is defined differently in {files}, and both were judged")
            kept.append(entry)
    return kept
