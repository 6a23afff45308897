"""Writes an owner's file of kustomize transformers.

Transformers run after all else in a kustomization, so they see the names that the cluster sees. A JSON patch cannot add
to a list that is absent, and its target may match nothing in silence. A replacement does both of these well, so one
runs first: it fails for an object that is gone, and puts a placeholder into each list, which the patch takes out again.
"""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._objects.kinds import dig, display_name
from .._objects.reference import Manifest
from .._wording import abridged
from .authorship import heading
from .json_patch import Operation, Patch, Room, pointer
from .yaml_text import Style, block_lines, flow_text, indented, is_inline, scalar_text

_MARK = "podspec.core/prepare"
_MARK_POINTER = pointer(("metadata", "annotations", _MARK))
_PLACEHOLDER = "podspec-placeholder"
_NAMES_IN_COMMENT = 8
_INTRODUCTION = (
    "# The changes are in the documents named OWNER-change-N, at the end. Those before them only prepare:",
    "# they fail the build if an object is gone, and create the lists and mappings that are added to.",
    "# A `test` fails the build if the base has changed in a way that the change cannot follow.",
)


class Patched(NamedTuple):
    """An object that the file changes."""

    manifest: Manifest
    patch: Patch
    reminders: Sequence[str]


class Selector(NamedTuple):
    """Which objects of a build a name is looked for among."""

    group: str
    kind: str
    # This is empty unless the name is in several namespaces, since a deployer may put all into another one.
    namespace: str

    def of_name(self, name: str) -> dict[str, str]:
        """Return what a replacement selects an object by."""
        return {key: value for key, value in {**self._asdict(), "name": name}.items() if value}

    def of_names(self, names: Sequence[str]) -> dict[str, str]:
        """Return the target of a patch, in which a name is a regular expression."""
        return self.of_name("|".join(map(name_pattern, names)))


def name_pattern(name: str) -> str:
    """Return a regular expression for exactly this name, with no `$` for Flux to substitute."""
    return re.sub(r"[^-\w]", lambda match: f"[{match[0]}]", name)


def transformers_text(owner_key: str, patched: Sequence[Patched], rendered: Sequence[Manifest]) -> str:
    """Return the file that changes some of the rendered objects. Those that get the same patch share a document."""
    namesakes = Counter(map(_kind_and_name, rendered))
    names_by_patch: dict[tuple[Selector, str], list[str]] = defaultdict(list)
    names_by_rooms: dict[tuple[Room, ...], dict[Selector, list[str]]] = defaultdict(lambda: defaultdict(list))
    patches, sources = {}, []
    for manifest, patch, _reminders in patched:
        group, kind, name = key = _kind_and_name(manifest)
        namespace = dig(manifest, "metadata", "namespace") or "default"
        selector = Selector(group, kind, namespace if namesakes[key] > 1 else "")
        patch_text = json.dumps(patch)
        patches[patch_text] = patch
        names_by_patch[selector, patch_text].append(name)
        sources.append(selector.of_name(name))
        if patch.rooms:
            names_by_rooms[tuple(patch.rooms)][selector].append(name)
    reminders = [reminder for item in patched for reminder in item.reminders]
    documents = [
        [heading(owner_key), *_INTRODUCTION, *reminders],
        *_mark_documents(owner_key, list(names_by_rooms.values())),
        _preparing_document(owner_key, sources, list(names_by_rooms)),
    ]
    for number, ((selector, patch_text), names) in enumerate(names_by_patch.items(), 1):
        documents.append(_change_document(f"{owner_key}-change-{number}", selector, names, patches[patch_text]))
    return "---\n".join("".join(f"{line}\n" for line in lines) for lines in documents)


def ambiguity(error: str, rendered: Sequence[Manifest]) -> str:
    """Explain a build that has failed because one name means several objects. Return empty text for another error."""
    match = re.search(r"multiple matches for selector (\w+)\.[^/]*/(\S+?)\.[^.\s:]*(?:[:\s]|$)", error)
    if not match:
        return ""
    copies = [item for item in rendered if item["kind"] == match[1] and match[2] in item["metadata"]["name"]]
    return (
        f"kustomize cannot tell the {match[1]} {match[2]} from a copy that once had the same name, among "
        f"{abridged(map(display_name, copies), 4)}; give the path of a folder that includes it only once"
    )


def _kind_and_name(manifest: Manifest) -> tuple[str, str, str]:
    return manifest["apiVersion"].rpartition("/")[0], manifest["kind"], str(dig(manifest, "metadata", "name"))


def _mark_documents(owner_key: str, groups: Sequence[dict[Selector, list[str]]]) -> Iterator[list[str]]:
    """Mark the objects that need the same rooms. A replacement with a target for each would triple the build's time."""
    for number, names_by_selector in enumerate(groups, 1):
        for position, (selector, names) in enumerate(names_by_selector.items(), 1):
            mark = {"op": "add", "path": _MARK_POINTER, "value": str(number)}
            yield _patch_document(
                f"{owner_key}-mark-{number}-{position}", selector.of_names(names), _operation_lines([mark])
            )


def _preparing_document(
    owner_key: str, sources: Sequence[dict[str, str]], room_sets: Sequence[Sequence[Room]]
) -> list[str]:
    lines = [*_document_start("ReplacementTransformer", f"{owner_key}-prepare"), "replacements:"]
    lines += [f"  - {flow_text({'source': source, 'targets': []})}" for source in sources]
    if room_sets:
        lines += [f"  - source: {flow_text(sources[0])}", "    targets:"]
    for number, rooms in enumerate(room_sets, 1):
        lines.append(f"      - select: {flow_text({'annotationSelector': f'{_MARK}={number}'})}")
        lines += ["        options: {create: true}", "        fieldPaths:"]
        for steps, is_list in rooms:
            last_steps = (f"[{_PLACEHOLDER}=entry]", "name") if is_list else (_PLACEHOLDER,)
            lines.append(f"          - {scalar_text('.'.join(map(str, (*steps, *last_steps))))}")
    return lines


def _change_document(name: str, selector: Selector, names: Sequence[str], patch: Patch) -> list[str]:
    lines = _operation_lines(patch.operations)
    if patch.rooms:
        tidying = _operation_lines([{"op": "remove", "path": _MARK_POINTER}, *_placeholder_removals(patch.rooms)])
        lines = ["# Take out what the preparation has put in.", *tidying, "# The changes:", *lines]
    comment = " ".join(f"# {selector.kind} {abridged(names, _NAMES_IN_COMMENT)}".split())
    return [comment, *_patch_document(name, selector.of_names(names), lines)]


def _placeholder_removals(rooms: Sequence[Room]) -> Iterator[Operation]:
    for steps, is_list in rooms:
        if is_list:
            yield {"op": "test", "path": pointer((*steps, -1, _PLACEHOLDER)), "value": "entry"}
        yield {"op": "remove", "path": pointer((*steps, -1 if is_list else _PLACEHOLDER))}


def _patch_document(name: str, target: dict[str, str], lines: list[str]) -> list[str]:
    return [
        *_document_start("PatchTransformer", name),
        f"target: {flow_text(target)}",
        "patch: |-",
        *indented(lines, 2),
    ]


def _document_start(kind: str, name: str) -> list[str]:
    return ["apiVersion: builtin", f"kind: {kind}", f"metadata: {flow_text({'name': name})}"]


def _operation_lines(operations: Sequence[Operation]) -> list[str]:
    """Return a line for each operation. One that holds text of several lines, such as a post-renderer, gets more."""
    return [
        line
        for operation in operations
        for line in (block_lines([operation], Style()) if _has_lines(operation) else [f"- {flow_text(operation)}"])
    ]


def _has_lines(value: Any) -> bool:
    if isinstance(value, (dict, list)):
        return any(map(_has_lines, value.values() if isinstance(value, dict) else value))
    return not is_inline(value)
