"""A folder with a kustomization, which gets one generated file for each owner."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .._errors import PodspecError, Warn
from .._manifest_files.kustomization import Kustomization
from .._manifest_files.kustomize import BuildError
from .._objects.kinds import dig, display_name
from .._objects.reference import Manifest
from .._record.owners import EVERY_OWNER
from .authorship import owner_of_text, reminders_in
from .destination import Desired, Item, Planned
from .differences import Difference, differences
from .files import FileChange, content_of
from .json_patch import patch_between
from .kustomization_file import KustomizationFile
from .rendering import rendered_with
from .transformers import Patched, ambiguity, transformers_text

_GENERATED_NAME = re.compile(r"(?:\./)?podspec-([-\w.]+)\.yaml")
# kustomize ends the name of a generated ConfigMap or Secret in a digest, after the transformers have run.
_NAME_WITH_DIGEST = re.compile(r"(.+)-[24-9bcdfghkmt]{10}")
_REFERRING_KEYS = ("name", "secretName", "claimName", "serviceAccountName", "serviceAccount", "priorityClassName")


class Overlay:
    """The `Destination` for a kustomization. Generated files come last in `transformers`, owner after owner."""

    keeps_originals = True

    def __init__(self, kustomization: Kustomization, owner_key: str, warn: Warn) -> None:
        self._path, self._folder = kustomization.file, kustomization.folder
        self._owner_key, self._warn = owner_key, warn
        self._name = f"podspec-{owner_key}.yaml"
        if kustomization.is_component:
            raise PodspecError(f"{self._path} is a Component; give the folder of a kustomization that includes it")
        try:
            self._file = KustomizationFile(self._path)
        except PodspecError as error:
            raise PodspecError(f"{self._path}: {error}") from None
        self._earlier, self._own_entries, self._later = self._split_entries()
        self._own_files = self._read_own_files()
        self.reminders = {line for content in self._own_files.values() for line in reminders_in(_text(content))}
        self._renderings: dict[str, list[Manifest]] = {}
        try:
            beneath = self._render(self._earlier)
        except BuildError as error:
            raise PodspecError(f"{self._path}: kustomize cannot build it: {error}{self._advice(error)}") from None
        current = self._current()
        self._builds_as_it_is = current is not None
        by_identity = {_identity(manifest): manifest for manifest in current or ()}
        self.items = [Item(self._path, manifest, by_identity.get(_identity(manifest))) for manifest in beneath]

    def plan(self, wanted: Sequence[Desired]) -> Planned:
        """Return the changes to the owner's file and to the line that names it."""
        beneath = [item.beneath for item in self.items]
        names = _names_without_digest(beneath)
        patched = []
        for before, (after, read_fields, reminders) in zip(beneath, wanted):
            if before != after:
                patch = patch_between(_renamed(before, names), _renamed(after, names), read_fields, is_reversible=False)
                patched.append(Patched(before, patch, reminders))
        files, own_entries = {}, []
        if patched:
            files[self._name] = self._with_line_ends(transformers_text(self._owner_key, patched, beneath))
            own_entries = self._own_entries[:1] or [self._name]
        own_results = self._verified([*self._earlier, *own_entries], files, [item.manifest for item in wanted])
        entries = [*self._earlier, *own_entries, *self._later]
        results = self._after_later_owners(entries, files, own_results) if self._later else own_results
        return Planned(self._file_changes(entries, files), own_results, results)

    def _split_entries(self) -> tuple[list[Any], list[Any], list[Any]]:
        """Return the entries of `transformers` that come before the owner's, the owner's, and those that follow."""
        entries = self._file.transformers
        own = [entry for entry in entries if self._is_own(entry)]
        others = [entry for entry in entries if entry not in own]
        position = entries.index(own[0]) if own else len(entries)
        # A transformer of the user's may rename objects or overrule the settings, so the owner's line moves below it.
        if not all(map(_owner_of_entry, others[position:])):
            position = len(others)
        return others[:position], own, others[position:]

    def _is_own(self, entry: Any) -> bool:
        key = _owner_of_entry(entry)
        if key and self._owner_key == EVERY_OWNER:
            content = content_of(os.path.join(self._folder, entry))
            return content is None or owner_of_text(_text(content)) is not None
        return key == self._owner_key

    def _read_own_files(self) -> dict[str, bytes]:
        files = {}
        for name in sorted({self._name, *map(os.path.basename, self._own_entries)}):
            path = os.path.join(self._folder, name)
            if (content := content_of(path)) is None:
                continue
            if not owner_of_text(_text(content)):
                raise PodspecError(f"{path} was not generated by podspec.core; rename it, or name another owner")
            files[name] = content
        return files

    def _current(self) -> list[Manifest] | None:
        try:
            return self._render(self._file.transformers, self._own_files)
        except BuildError as error:
            self._warn(f"{self._path} does not build as it is, because a generated file is stale: {error}")
            return None

    def _verified(self, entries: list[Any], files: Mapping[str, bytes], wanted: Sequence[Manifest]) -> list[Manifest]:
        """Return what the folder renders with the owner's new file, or raise if that is not what is wanted."""
        try:
            rendered = self._render(entries, files)
        except BuildError as error:
            problem = ambiguity(str(error), wanted) or f"kustomize cannot build it with the settings: {error}"
            raise PodspecError(f"{self._path}: {problem}") from None
        if list(map(_identity, rendered)) != list(map(_identity, wanted)):
            raise PodspecError(f"{self._path}: with the settings, kustomize renders other objects than before")
        names = {manifest["metadata"].get("name") for manifest in rendered}
        for item, expected, found in zip(self.items, wanted, rendered):
            for difference in differences(expected, found):
                if item.beneath == expected or not _is_renamed_reference(difference, names):
                    raise PodspecError(
                        f"{self._path}: kustomize would render {display_name(found)} with another {difference.place} "
                        "than the settings give; look for `vars` in the kustomization, or set that field in it yourself"
                    )
        return rendered

    def _after_later_owners(
        self, entries: list[Any], files: Mapping[str, bytes], results: list[Manifest]
    ) -> list[Manifest]:
        try:
            return self._render(entries, files)
        except BuildError as error:
            later = ", ".join(self._later)
            if self._builds_as_it_is:
                raise PodspecError(
                    f"{self._path}: another owner's file ({later}) depends on what this run changes: {error}. Remove "
                    "that owner's settings with `state: absent`, run this again, and then write them anew"
                ) from None
            # Each owner can mend only its own file, so refusing here would leave no way to mend both.
            self._warn(f"{self._path} will not build until the owners of {later} have run again too")
            return results

    def _advice(self, error: BuildError) -> str:
        if error.needs:
            return f". It needs {error.needs}, which is never run here; use the chart's values, or the admission role"
        earlier = list(filter(_owner_of_entry, self._earlier))
        return f". If {' or '.join(earlier)} is stale, run its owner again first" if earlier else ""

    def _file_changes(self, entries: list[Any], files: Mapping[str, bytes]) -> list[FileChange]:
        """Return the changes in an order in which the kustomization never names a file that is missing."""
        of_files = [
            FileChange(os.path.join(self._folder, name), self._own_files.get(name), files.get(name))
            for name in {**self._own_files, **files}
        ]
        of_line = FileChange(self._path, self._file.content, self._content_with(entries))
        changes = [*of_files, of_line] if files else [of_line, *of_files]
        return [change for change in changes if change.before != change.after]

    def _render(self, entries: list[Any], files: Mapping[str, bytes] | None = None) -> list[Manifest]:
        named = {
            name: content for name, content in (files or {}).items() if {name, f"./{name}"} & set(map(str, entries))
        }
        key = repr((entries, named))
        if key not in self._renderings:
            changed = {**named, os.path.basename(self._path): self._content_with(entries)}
            self._renderings[key] = rendered_with(self._folder, changed, self._file.levels_up)
        return self._renderings[key]

    def _content_with(self, entries: list[Any]) -> bytes:
        try:
            return self._file.with_transformers(entries)
        except PodspecError as error:
            raise PodspecError(f"{self._path}, {error}") from None

    def _with_line_ends(self, text: str) -> bytes:
        """Follow the file as it is, or else the kustomization, since git may have converted their line ends."""
        model = self._own_files.get(self._name, self._file.content)
        return (text.replace("\n", "\r\n") if b"\r\n" in model else text).encode()


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace")


def _owner_of_entry(entry: Any) -> str | None:
    match = _GENERATED_NAME.fullmatch(str(entry))
    return match[1] if match else None


def _identity(manifest: Manifest) -> tuple[Any, ...]:
    return manifest["apiVersion"], manifest["kind"], *(dig(manifest, "metadata", key) for key in ("namespace", "name"))


def _names_without_digest(rendered: Sequence[Manifest]) -> dict[str, str]:
    names = (str(dig(item, "metadata", "name")) for item in rendered if item["kind"] in ("ConfigMap", "Secret"))
    return {match[0]: match[1] for match in map(_NAME_WITH_DIGEST.fullmatch, names) if match}


def _renamed(value: Any, names: Mapping[str, str]) -> Any:
    """Return the value with its references as the transformers see them, so that they follow a new digest."""
    if isinstance(value, dict) and names:
        return dict(_renamed_pairs(value, names))
    return [_renamed(item, names) for item in value] if isinstance(value, list) else value


def _renamed_pairs(mapping: dict[str, Any], names: Mapping[str, str]) -> Iterator[tuple[str, Any]]:
    for key, value in mapping.items():
        is_reference = key in _REFERRING_KEYS and isinstance(value, str)
        yield key, names.get(value, value) if is_reference else _renamed(value, names)


def _is_renamed_reference(difference: Difference, rendered_names: set[Any]) -> bool:
    """Return whether a setting names one of the kustomization's objects, and has got its prefix or digest too."""
    steps, expected, found = difference
    is_text = isinstance(expected, str) and isinstance(found, str)
    return is_text and steps[-1] in _REFERRING_KEYS and found in rendered_names and expected in found
