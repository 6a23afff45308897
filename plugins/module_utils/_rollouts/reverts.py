"""Tells whether an object still holds what a run has written, and if not, who has written since."""

from __future__ import annotations

from typing import Any

from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._predict.comparison import fields_text, unmet_changes
from .._record.annotation import ANNOTATION
from .._sources.source import PodSource
from .._wording import abridged
from .expectation import Expectation, ManagerEntry


def manager_entries(stored: Manifest) -> list[ManagerEntry]:
    """Return the field managers that have written the object itself, and not only its status, with their times."""
    return [(entry.get("manager", ""), entry.get("time", "")) for entry in _object_writers(stored)]


def why_not_held(stored: Manifest, expectation: Expectation, source: PodSource) -> str:
    """Return what has become of the run's changes to the object, or empty text if it still holds them all."""
    if expectation.uid and stored["metadata"]["uid"] != expectation.uid:
        return "it was deleted and made anew"
    templates = source.pod_templates(stored)
    lost = [
        change
        for name, part in expectation.parts.items()
        for change in unmet_changes([*part.settings, *part.restored], templates.get(name), source.template_shape)
    ]
    if not lost:
        return ""
    return f"it no longer holds what was set in {fields_text(lost)}: {_who_wrote(stored, expectation)}"


def _who_wrote(stored: Manifest, expectation: Expectation) -> str:
    others = [entry for entry in _object_writers(stored) if not _is_ours(entry)]
    since = [entry for entry in others if (entry.get("manager"), entry.get("time")) not in expectation.earlier_writes]
    if since:
        return f"the field manager {_names(since)} has written it since"
    # Kubernetes notes who owns a field, so a write that only removes fields leaves no trace.
    unknown = "someone has changed it since, and Kubernetes has not noted who"
    return f"{unknown}; its other field managers are {_names(others)}" if others else unknown


def _object_writers(stored: Manifest) -> list[dict[str, Any]]:
    return [entry for entry in stored["metadata"].get("managedFields") or () if not entry.get("subresource")]


def _is_ours(entry: dict[str, Any]) -> bool:
    # kubernetes.core names no field manager, so the API server takes the name of its client library. The undo record
    # alone does not tell, since `kubectl rollout undo` writes that annotation too.
    owns_record = dig(entry, "fieldsV1", "f:metadata", "f:annotations", f"f:{ANNOTATION}") is not None
    return owns_record and entry.get("manager") == "OpenAPI-Generator"


def _names(entries: list[dict[str, Any]]) -> str:
    return abridged(dict.fromkeys(repr(entry.get("manager", "")) for entry in entries), 5)
