"""Reads manifests in every form in which users give them."""

from __future__ import annotations

from typing import Any

from .._errors import PodspecError, Warn
from .._wording import type_name
from .._yaml import parse_documents
from .kinds import KINDS, dig, is_workload
from .yaml_types import typed_manifest

_KINDS_BY_LOWER_CASE = {kind.lower(): kind for kind in KINDS}


def read_manifests(value: Any, label: str, warn: Warn | None = None) -> list[dict[str, Any]]:
    """Return a flat list of the manifests in one manifest, a list, a `kind: List`, or text of any of these.

    `label` names the input in messages. With `warn`, a key that text gives twice is a warning and not an error.
    """
    if isinstance(value, str):
        return _manifests_in_text(value, label, warn)
    if isinstance(value, dict) and str(value.get("kind")).endswith("List") and "items" in value:
        value = value["items"]
    if isinstance(value, list):
        return [manifest for item in value for manifest in read_manifests(item, label, warn)]
    if value is None or value == {}:
        return []
    _check_manifest(value, label)
    return [value]


def _manifests_in_text(text: str, label: str, warn: Warn | None) -> list[dict[str, Any]]:
    warn_with_label = (lambda problem: warn(f"{label}: {problem}")) if warn else None
    try:
        documents = parse_documents(text, max_size=float("inf"), warn=warn_with_label)
    except PodspecError as error:
        raise PodspecError(f"{label}: {error}") from None
    if any(isinstance(document, str) for document in documents):
        raise PodspecError(f"{label}: the text holds no manifest; to read a file, use lookup('file', path)")
    return [typed_manifest(manifest) for manifest in read_manifests(documents, label, warn)]


def _check_manifest(manifest: Any, label: str) -> None:
    if not isinstance(manifest, dict):
        raise PodspecError(f"{label}: expected a manifest, got {type_name(manifest)}")
    for path in (("metadata",), ("metadata", "labels"), ("metadata", "annotations")):
        value = dig(manifest, *path)
        if value and not isinstance(value, dict):
            raise PodspecError(f"{label}: {'.'.join(path)} is {type_name(value)}; give a mapping")
    # kubernetes.core accepts `kind: deployment`, so such a manifest would be applied without its settings.
    proper_kind = _KINDS_BY_LOWER_CASE.get(str(manifest.get("kind")).lower())
    if proper_kind and proper_kind != manifest["kind"] and is_workload({**manifest, "kind": proper_kind}):
        raise PodspecError(f"{label}: kind {manifest['kind']!r} is case-sensitive; write {proper_kind}")
