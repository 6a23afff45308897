"""Files of plain manifests, in which the changed fields are edited in place."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from .._errors import PodspecError, Warn, no_warning
from .._manifest_files.file import LocatedManifest, read_manifest_file, read_manifest_text
from .._objects.kinds import dig, display_name
from .._objects.reference import Manifest
from .._text import read_file
from .._wording import first_lines
from .destination import Desired, Item, Planned
from .files import FileChange, content_of, encoded_like
from .generated import refuse_generated, warn_of_jsonnet
from .post_renderer import in_place_of_own, without_own
from .text_editor import TextEditor, UnsafeEditError

_ENDS_IN_BLOCK_TEXT = re.compile(r"[|>]\r?\n[^|>]*[^\n]\Z")


class PlainFiles:
    """The `Destination` for plain files. Only a HelmRelease's post-renderers tell who wrote them."""

    keeps_originals = False

    def __init__(self, files: Sequence[str], must_parse: bool, owner_key: str, warn: Warn) -> None:
        self._owner_key, self._warn = owner_key, warn
        self._contents = {file: content_of(file) for file in files}
        contents = [read_manifest_file(file, must_parse, warn) for file in files]
        if faults := [fault for content in contents for fault in content.faults]:
            raise PodspecError("\n".join(first_lines(faults, "{} more faults follow.")))
        self._located = [located for content in contents for located in content.manifests]
        self.items = [Item(place.file, without_own(manifest, owner_key), manifest) for manifest, place in self._located]
        self.reminders: set[str] = set()

    def plan(self, wanted: Sequence[Desired]) -> Planned:
        """Return the edited files. One error names all the edits that are unsafe."""
        results = [
            in_place_of_own(located.manifest, item.manifest, self._owner_key)
            for located, item in zip(self._located, wanted)
        ]
        pairs_by_file = defaultdict(list)
        for located, result in zip(self._located, results):
            pairs_by_file[located.location.file].append((located, result))
        changes, faults = [], []
        for file, pairs in pairs_by_file.items():
            if any(located.manifest != result for located, result in pairs):
                try:
                    changes.append(self._edited(file, pairs))
                except PodspecError as error:
                    faults.append(f"{file}{', ' if isinstance(error, UnsafeEditError) else ': '}{error}")
        if faults:
            raise PodspecError("\n".join(first_lines(faults, "{} more faults follow.")))
        warn_of_jsonnet(changes, self._warn)
        return Planned(changes, results, results)

    def _edited(self, file: str, pairs: Sequence[tuple[LocatedManifest, Manifest]]) -> FileChange:
        text, content = read_file(file), self._contents[file] or b""
        editor = TextEditor(text)
        for (manifest, location), result in pairs:
            if manifest != result:
                refuse_generated(text, editor.documents, location.document_index)
                editor.change(location.document_index, location.steps, manifest, result)
        edited_text = editor.text()
        reread = [located.manifest for located in read_manifest_text(edited_text, file, no_warning).manifests]
        if reread != [result for _located, result in pairs]:
            first = next(located for located, result in pairs if located.manifest != result and result not in reread)
            fix = "end the file with a line break" if _ENDS_IN_BLOCK_TEXT.search(text) else "edit it yourself"
            line = editor.documents[first.location.document_index].line
            name = display_name(first.manifest) if dig(first.manifest, "metadata") else "the object"
            raise UnsafeEditError(line, f"an edit would change more of {name} than its settings; {fix}")
        return FileChange(file, content, encoded_like(content, edited_text))
