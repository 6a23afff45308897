"""Adds the line that names a generated file to a kustomization, and takes it out again without a trace."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from .._errors import PodspecError, no_warning
from .._text import read_file
from .._yaml import parse_documents
from .files import content_of, encoded_like
from .text_editor import TextEditor

_KEY = "transformers"
# Where the key was there without entries, a comment keeps how that was written.
_EMPTIED = re.compile(r' \[\] # \(was "(.*?)"\)')


class KustomizationFile:
    """A kustomization file as it is on disk, and as it would be with other transformers."""

    def __init__(self, path: str) -> None:
        self.content = content_of(path) or b""
        self._text = read_file(path)
        documents = parse_documents(self._text, max_size=float("inf"), warn=no_warning)
        if not (documents and isinstance(documents[0], dict) and documents[0]):
            raise PodspecError("it is empty, or no mapping; list the manifests under resources")
        self._fields: dict[str, Any] = documents[0]
        self.transformers: list[Any] = self._fields.get(_KEY) or []
        if not isinstance(self.transformers, list):
            raise PodspecError(f"{_KEY} is no list; start each entry with -")

    @property
    def levels_up(self) -> int:
        """No path in the file leads further up than through this many folders."""
        return max(path.count("..") for path in self._text.split())

    def with_transformers(self, transformers: Sequence[Any]) -> bytes:
        """Return the file's content with these entries in place of its own."""
        if transformers == self.transformers:
            return self.content
        fields = {**self._fields, _KEY: list(transformers)}
        if not transformers and f'{_KEY}: # (was "' not in self._text:
            del fields[_KEY]
        editor = TextEditor(self._text)
        editor.change(0, (), self._fields, fields)
        text = editor.text()
        if not transformers:
            return encoded_like(self.content, _EMPTIED.sub(r"\1", text))
        empty_value = None if self.transformers else editor.documents[0].child(_KEY)
        if empty_value and not editor.documents[0].is_flow:
            colon = self._text.rindex(":", 0, empty_value.start) + 1
            text = f'{text[:colon]} # (was "{self._text[colon : empty_value.end]}"){text[colon:]}'
        return encoded_like(self.content, text)
