"""The edit of a manifest that something else will write: Helm, or whoever applies a folder that is being checked."""

from __future__ import annotations

from .._cluster.errors import ApiError, tolerating
from .._errors import Warn
from .._layers.settings import Settings
from .._objects.reference import Manifest, ObjectRef
from .._record.record import SPELLING
from .._record.spelling import in_live_spelling
from .._report.rows import Action, Row
from .._schema.changes import changes_between
from .._sources.context import Context
from .._sources.registry import is_custom, source_of
from .edit import Edit
from .patches import without_server_fields


def manifest_edit(
    manifest: Manifest, namespace: str, settings: Settings | None, context: Context, is_bundled: bool, warn: Warn
) -> Edit:
    """Return an edit with no write, whose result is the manifest with the settings merged in.

    `namespace` is for a manifest that names none. A setting that has no place is an error, as it is for `apply`.
    """
    named = named_manifest(manifest, namespace)
    if is_custom(manifest):
        base, live = named, _stored_resource(named, context)
    else:
        # A workload with only a generateName replaces nothing, so it must not be given that as its name.
        metadata = manifest.get("metadata") or {}
        base, live = {**manifest, "metadata": {**metadata, "namespace": metadata.get("namespace") or namespace}}, None
    source = source_of(live or base, context, is_bundled)
    result, changes = base, []
    if settings and not settings.is_empty:
        result = source.merge(base, settings, warn)
        if not is_custom(result) and source.has_pods:
            result = source.put(result, in_live_spelling(source.shape, source.get(base), source.get(result)))
        if is_custom(result) and result != base and (stored := _as_the_server_would_store(result, live, context)):
            source.check_stored(base, result, stored, settings, warn)
        changes = list(changes_between(source.shape, source.get(base), source.get(result)))
    row = Row.of(named, Action.CHANGED if live else Action.CREATED)
    setting_changes = [change for change in changes if change.path[0] != SPELLING]
    return Edit(row, result, source=source, live=live, setting_changes=setting_changes)


def named_manifest(manifest: Manifest, namespace: str) -> Manifest:
    """Return a copy of the manifest that surely has a name and a namespace. `namespace` is for one that names none."""
    metadata = manifest.get("metadata") or {}
    names = {
        "name": str(metadata.get("name") or metadata.get("generateName") or "unnamed"),
        "namespace": str(metadata.get("namespace") or namespace),
    }
    return {**manifest, "metadata": {**metadata, **names}}


def _stored_resource(resource: Manifest, context: Context) -> Manifest | None:
    """Return the custom resource as it is stored, which leads to the workloads that its operator has made."""
    if context.reader.is_live:
        # Its CRD may come with it, or these credentials may not read it.
        with tolerating(403, 404):
            return context.reader.get_object(ObjectRef.of(resource), resource["apiVersion"])
    return None


def _as_the_server_would_store(resource: Manifest, live: Manifest | None, context: Context) -> Manifest | None:
    """Return a custom resource after a dry run, which shows the fields that its CRD drops, or None if none can tell."""
    reader = context.reader
    if not reader.is_live:
        return None
    comes_with_own_crd = context.schema(resource) is not reader.schema(resource["apiVersion"], resource["kind"])
    if comes_with_own_crd:
        return None
    try:
        return reader.api.dry_run(without_server_fields(resource), create=not live)
    except ApiError as error:
        if error.is_transient:
            raise
        # These credentials may only read, or the resource may need others that are applied together with it.
        return None
