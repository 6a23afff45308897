"""Reads the manifests in one file, each with the place where it stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .._errors import PodspecError, Warn
from .._objects.kinds import KINDS
from .._objects.manifests import read_manifests
from .._objects.reference import Manifest
from .._objects.unknown_fields import Steps
from .._objects.yaml_types import typed_manifest
from .._text import read_file
from .._yaml import parse_documents
from .kustomization import is_for_kustomize
from .lines import LineFinder

_API_VERSION_KEY = re.compile(r"""\bapiVersion["']?\s*:""")
_KIND_KEY = re.compile(r"""\bkind["']?\s*:""")
_WORKLOAD_KIND = re.compile(rf"""\bkind["']?\s*:\s*["']?({"|".join(KINDS)})\b""")


class Location(NamedTuple):
    """Where a manifest stands in a file."""

    file: str
    lines: LineFinder
    document_index: int
    # These lead from the document to the manifest, if the manifest is an item of a list.
    steps: Steps

    def describe(self, steps_to_field: Steps = ()) -> str:
        """Return the file and the line of the manifest, or of one of its fields, as the start of an error."""
        line = self.lines.line_of(self.document_index, (*self.steps, *steps_to_field))
        return f"{self.file}, line {line}" if line else self.file


class LocatedManifest(NamedTuple):
    """A manifest that was read from a file."""

    manifest: Manifest
    location: Location


class FileContent(NamedTuple):
    """What one file holds."""

    manifests: list[LocatedManifest]
    # Each fault starts with its file and line.
    faults: list[str]
    has_only_manifests: bool


def read_manifest_file(file: str, must_parse: bool, warn: Warn) -> FileContent:
    """Return what a file holds. Unless it `must_parse`, bad YAML is a fault only if it looks like a manifest."""
    try:
        text = read_file(file)
    except PodspecError as error:
        return FileContent([], [f"{file}: {error}"], has_only_manifests=True)
    return read_manifest_text(text, file, warn, must_parse)


def read_manifest_text(text: str, file: str, warn: Warn, must_parse: bool = True) -> FileContent:
    """Return what a file would hold with this text."""
    try:
        documents = _documents_in(text, must_parse, lambda problem: warn(f"{file}: {problem}"))
    except PodspecError as error:
        return FileContent([], [f"{file}: {error}"], has_only_manifests=True)
    return _content_of(documents, file, LineFinder(text))


def read_rendered(text: str, kustomization_file: str, warn: Warn) -> FileContent:
    """Return the manifests that a kustomization has rendered. They stand on no line of its file."""
    try:
        documents = parse_documents(text, max_size=float("inf"), warn=warn)
    except PodspecError as error:
        return FileContent([], [f"{kustomization_file}: in what it renders, {error}"], has_only_manifests=True)
    return _content_of(documents, kustomization_file, LineFinder(""))


def _content_of(documents: list[Any], file: str, lines: LineFinder) -> FileContent:
    manifests, faults = [], []
    has_other_content = False
    for index, document in enumerate(documents):
        for value, steps in _flattened(document, ()):
            location = Location(file, lines, index, steps)
            if is_for_kustomize(value) or not _is_manifest(value):
                has_other_content = True
            else:
                try:
                    manifests.append(LocatedManifest(_checked_manifest(value), location))
                except PodspecError as error:
                    faults.append(f"{location.describe()}: {error}")
    return FileContent(manifests, faults, bool(manifests or faults) and not has_other_content)


def _documents_in(text: str, must_parse: bool, warn: Warn) -> list[Any]:
    try:
        return parse_documents(text, max_size=float("inf"), warn=warn)
    except PodspecError:
        if must_parse or _looks_like_manifest(text):
            raise
        return []


def _looks_like_manifest(text: str) -> bool:
    if _API_VERSION_KEY.search(text) and _KIND_KEY.search(text):
        return True
    return bool(_WORKLOAD_KIND.search(text)) and "metadata" in text


def _flattened(value: Any, steps: Steps) -> Iterator[tuple[Any, Steps]]:
    """Yield the value itself, or every item of a list or a `kind: List`, with the steps that lead to it."""
    if isinstance(value, dict) and str(value.get("kind")).endswith("List") and "items" in value:
        # The items of a list that the API server gave do not name their kind.
        item_kind = str(value["kind"]).removesuffix("List")
        implied_fields = {"apiVersion": value.get("apiVersion"), "kind": item_kind} if item_kind else {}
        for item, item_steps in _flattened(value["items"] or [], (*steps, "items")):
            yield ({**implied_fields, **item} if isinstance(item, dict) else item), item_steps
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _flattened(item, (*steps, index))
    elif value is not None:
        yield value, steps


def _is_manifest(value: Any) -> bool:
    """Return whether the value is meant as a manifest, even if it is incomplete.

    One telling key is not enough: a chart's values may have a `kind`, and its Chart.yaml has an `apiVersion`.
    """
    return isinstance(value, dict) and len(value.keys() & {"apiVersion", "kind", "metadata", "spec"}) > 1


def _checked_manifest(value: Manifest) -> Manifest:
    for key in ("apiVersion", "kind"):
        if not value.get(key) or not isinstance(value[key], str):
            raise PodspecError(f"the manifest has no {key}; add it")
    return typed_manifest(read_manifests(value, "the manifest")[0])
