"""An unknown field in a file is a fault, as it is for `kubectl apply`, unless `accept` names its workload."""

from __future__ import annotations

from collections.abc import Sequence

from ..._cluster.reader import ClusterReader
from ..._findings.finding import Code
from ..._findings.refusal import Stop, accept_offer
from ..._manifest_files.file import LocatedManifest
from ..._objects.kinds import display_name
from ..._objects.reference import ObjectRef
from ..._objects.unknown_fields import UnknownField
from ..._plan.accept import with_selected_objects
from ..._plan.manifest_edit import named_manifest
from ..._report.causes import Saying, by_cause
from .findings.unknown_field import unknown_field
from .request import Request


def unknown_field_faults(
    misspelt: Sequence[tuple[LocatedManifest, Sequence[UnknownField]]], reader: ClusterReader, request: Request
) -> tuple[list[str], set[int]]:
    """Return a line for each cause among the faults, and the ids of the located manifests that have one."""
    named = [named_manifest(located.manifest, request.default_namespace) for located, _fields in misspelt]
    check = with_selected_objects(request.check, reader, {ObjectRef.of(manifest): manifest for manifest in named})
    sayings, stops, refused = [], [], set()
    for ref, (located, fields) in zip(map(ObjectRef.of, named), misspelt):
        if not check.accepts(Code.UNKNOWN_FIELD, ref):
            refused.add(id(located))
            stops.append(Stop(ref, unknown_field(fields)))
            for field in fields:
                place = f"{located.location.describe(field.steps)}: {display_name(located.manifest)}"
                sayings.append(Saying(place, ref.name, field.message))
    lines = list(map(str, by_cause(sayings)))
    return [*lines, f"To pass anyway, {accept_offer(stops, check)}."] if stops else [], refused
