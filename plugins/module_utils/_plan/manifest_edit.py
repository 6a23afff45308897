"""The edit of a manifest that something else will write: Helm, or whoever applies a folder that is being checked."""

from __future__ import annotations

from .._cluster.errors import tolerating
from .._errors import Warn
from .._layers.settings import Settings
from .._objects.reference import Manifest, ObjectRef
from .._report.rows import Action, Row
from .._sources.context import Context
from .._sources.registry import is_custom, source_of
from .edit import Edit


def manifest_edit(
    manifest: Manifest, namespace: str, settings: Settings | None, context: Context, is_bundled: bool, warn: Warn
) -> Edit:
    """Return an edit with no write, whose result is the manifest with the settings merged in.

    `namespace` is for a manifest that names none.
    """
    metadata = manifest.get("metadata") or {}
    name = str(metadata.get("name") or metadata.get("generateName") or "unnamed")
    names = {"name": name, "namespace": metadata.get("namespace") or namespace}
    named = {**manifest, "metadata": {**metadata, **names}}
    # A workload with only a generateName replaces nothing, so it must not be given that as its name.
    result = named if is_custom(manifest) else {**manifest, "metadata": {**metadata, "namespace": names["namespace"]}}
    if settings and not settings.is_empty:
        result = source_of(result, context, is_bundled).merge(result, settings, warn)
    live = _stored_resource(named, context) if is_custom(manifest) else None
    row = Row.of(named, Action.CHANGED if live else Action.CREATED)
    return Edit(row, result, source=source_of(live or result, context, is_bundled), live=live)


def _stored_resource(resource: Manifest, context: Context) -> Manifest | None:
    """Return the custom resource as it is stored, which leads to the workloads that its operator has made."""
    if context.reader.is_live:
        # Its CRD may come with it, or these credentials may not read it.
        with tolerating(403, 404):
            return context.reader.get_object(ObjectRef.of(resource), resource["apiVersion"])
    return None
