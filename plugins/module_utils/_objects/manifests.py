"""Manifests as users give them: one, a list, a `kind: List`, or text of any of these."""

from __future__ import annotations

from typing import Any

from .._errors import PodspecError, Warn
from .._wording import type_name
from .._yaml import parse_documents
from .kinds import KINDS, dig, is_workload
from .yaml_types import typed_manifest

_BY_LOWER_CASE = {kind.lower(): kind for kind in KINDS}


def read_manifests(value: Any, label: str, warn: Warn | None = None) -> list[dict[str, Any]]:
    """Flattens a manifest, a list, a `kind: List` or text of any of them. `label` names the input in errors."""
    if isinstance(value, str):
        try:
            documents = parse_documents(value, float("inf"), warn and (lambda problem: warn(f"{label}: {problem}")))
        except PodspecError as error:
            raise PodspecError(f"{label}: {error}") from None
        if any(isinstance(document, str) for document in documents):
            raise PodspecError(f"{label}: the text holds no manifest; to read a file, use lookup('file', path)")
        return [typed_manifest(manifest) for manifest in read_manifests(documents, label, warn)]
    if isinstance(value, dict) and str(value.get("kind")).endswith("List") and "items" in value:
        value = value["items"]
    if isinstance(value, list):
        return [manifest for item in value for manifest in read_manifests(item, label, warn)]
    if value is None or value == {}:
        return []
    if not isinstance(value, dict):
        raise PodspecError(f"{label}: expected a manifest, got {type_name(value)}")
    for path in (("metadata",), ("metadata", "labels"), ("metadata", "annotations")):
        if not isinstance(dig(value, *path) or {}, dict):
            raise PodspecError(f"{label}: {'.'.join(path)} is {type_name(dig(value, *path))}; give a mapping")
    # kubernetes.core accepts `kind: deployment`, which would pass through here without its settings.
    kind = _BY_LOWER_CASE.get(str(value.get("kind")).lower())
    if kind not in (None, value.get("kind")) and is_workload({**value, "kind": kind}):
        raise PodspecError(f"{label}: kind {value['kind']!r} is case-sensitive; write {kind}")
    return [value]
