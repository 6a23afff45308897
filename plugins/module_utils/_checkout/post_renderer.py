"""An owner's entry in the `postRenderers` of a Flux HelmRelease."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .._objects.kinds import dig
from .._objects.reference import Manifest
from .._record.owners import EVERY_OWNER
from .._yaml import load_documents
from .authorship import heading, owner_of_text
from .json_patch import Operation
from .rendering import rendered_from
from .transformers import name_pattern
from .yaml_text import flow_text

Entry = dict[str, Any]

_EXISTS = "# This fails the upgrade if the chart no longer renders the object."


def is_helm_release(manifest: Manifest) -> bool:
    """Return whether the object is a HelmRelease of Flux."""
    return manifest["kind"] == "HelmRelease" and manifest["apiVersion"].startswith("helm.toolkit.fluxcd.io/")


def entries_of(release: Manifest | None) -> list[Entry]:
    """Return the post-renderers of a HelmRelease. Any other object has none."""
    entries = dig(release, "spec", "postRenderers") if release and is_helm_release(release) else None
    return entries if isinstance(entries, list) else []


def patch_texts(entry: Entry) -> list[str]:
    """Return the text of each of an entry's patches."""
    patches = dig(entry, "kustomize", "patches")
    return [str(dig(patch, "patch")) for patch in patches] if isinstance(patches, list) else []


def owner_of_entry(entry: Entry) -> str | None:
    """Return the key of the owner that an entry was generated for, or None if it is someone's own."""
    return next(filter(None, map(owner_of_text, patch_texts(entry))), None)


def is_own(entry: Entry, owner_key: str) -> bool:
    """Return whether the entry was generated for this owner, which may be `*`."""
    owner = owner_of_entry(entry)
    return owner is not None and owner_key in (owner, EVERY_OWNER)


def with_entries(release: Manifest, entries: Sequence[Entry]) -> Manifest:
    """Return the HelmRelease with these post-renderers, and without the field if there are none."""
    if list(entries) == entries_of(release):
        return release
    spec = {**release["spec"], "postRenderers": list(entries)}
    return {**release, "spec": {key: value for key, value in spec.items() if value or key != "postRenderers"}}


def without_own(manifest: Manifest, owner_key: str) -> Manifest:
    """Return a HelmRelease without the owner's entry, and any other object as it is."""
    return with_entries(manifest, [entry for entry in entries_of(manifest) if not is_own(entry, owner_key)])


def place_of_own(entries: Sequence[Entry], owner_key: str) -> int:
    """Return how many of the other entries come before the owner's. It keeps its place only among generated ones."""
    others = [entry for entry in entries if not is_own(entry, owner_key)]
    position = next((index for index, entry in enumerate(entries) if is_own(entry, owner_key)), len(others))
    return position if all(map(owner_of_entry, others[position:])) else len(others)


def in_place_of_own(former: Manifest, wanted: Manifest, owner_key: str) -> Manifest:
    """Return the wanted object, with the owner's entry where the former one had it."""
    entries = entries_of(without_own(wanted, owner_key))
    position = place_of_own(entries_of(former), owner_key)
    own = [entry for entry in entries_of(wanted) if is_own(entry, owner_key)]
    return with_entries(wanted, [*entries[:position], *own, *entries[position:]])


def json_patch_for(workload: Manifest, operations: Sequence[Operation], comments: Sequence[str]) -> dict[str, Any]:
    """Return a patch of a post-renderer. It has no `$`, so Flux leaves it alone whether or not it substitutes."""
    lines = [f"- {flow_text(operation)}".replace("$", "\\u0024") for operation in operations]
    group, name = workload["apiVersion"].rpartition("/")[0], workload["metadata"]["name"]
    target = {"group": group, "kind": workload["kind"], "name": name_pattern(name)}
    return {"target": {key: value for key, value in target.items() if value}, "patch": "\n".join([*comments, *lines])}


def existence_patch_for(workload: Manifest) -> dict[str, Any]:
    """Return a patch that changes nothing. It has no target, since only then must it match an object."""
    metadata = {key: workload["metadata"][key] for key in ("name", "namespace") if workload["metadata"].get(key)}
    stub = {"apiVersion": workload["apiVersion"], "kind": workload["kind"], "metadata": metadata}
    return {"patch": "\n".join([_EXISTS, *(f"{key}: {flow_text(value)}" for key, value in stub.items())])}


def entry_for(owner_key: str, patches: Sequence[dict[str, Any]]) -> Entry:
    """Return the owner's entry, whose first patch starts with the comment that names the owner."""
    first = {**patches[0], "patch": f"{heading(owner_key)}\n{patches[0]['patch']}"}
    return {"kustomize": {"patches": [first, *patches[1:]]}}


def operations_for(entry: Entry, workload: Manifest, namespace: str) -> Iterator[list[Operation]]:
    """Yield the operations of each patch that a generated entry has for a workload in this namespace."""
    wanted = json_patch_for(workload, [], [])["target"]
    for patch in entry["kustomize"]["patches"]:
        if patch.get("target") in (wanted, {**wanted, "namespace": namespace}):
            yield from load_documents(patch["patch"])


def post_rendered(workloads: Sequence[Manifest], entries: Sequence[Entry]) -> list[Manifest]:
    """Return the workloads after the entries. As in Flux, each entry is a build of its own."""
    results = list(workloads)
    for entry in entries if workloads else ():
        kustomization = {"resources": ["chart.yaml"], "sortOptions": {"order": "fifo"}, **entry["kustomize"]}
        files = {
            "kustomization.yaml": json.dumps(kustomization).encode(),
            "chart.yaml": "\n---\n".join(map(flow_text, results)).encode(),
        }
        with TemporaryDirectory(prefix="podspec-") as folder:
            results = rendered_from(Path(folder), files)
    return results
