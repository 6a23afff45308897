"""The option `report`, which every task that checks has."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .._cluster.access import ClusterAccess
from .._errors import PodspecError
from .._report.document import Document, Tone
from .._report.markdown import markdown_of
from .._report.page import page_of
from .._report.result_document import document_of
from .._run.host import Host
from .._terminal import printable
from .._wording import type_name

_LAYOUTS = {".html": page_of, ".md": markdown_of}


class ReportFile(NamedTuple):
    """The file on the task's host that gets the report."""

    path: str
    option_name: str

    @classmethod
    def read(cls, value: Any, option_name: str) -> ReportFile | None:
        """Check the option. Return None if it is not set."""
        if value in (None, ""):
            return None
        if not isinstance(value, str):
            raise PodspecError(f"{option_name}: expected a path that ends in .html or .md, got {type_name(value)}")
        if Path(value).suffix.lower() not in _LAYOUTS:
            raise PodspecError(f"{option_name} is {value[:200]!r}; give a path that ends in .html or .md")
        return cls(value, option_name)

    def begin(self, host: Host, title: str) -> None:
        """Show that the file can be written before anything else is. A killed task then leaves no earlier report."""
        self._save(host, Document(title, "The task has not finished.", has_failed=True))

    def finish(self, host: Host, title: str, result: Mapping[str, Any], warnings: Sequence[str]) -> None:
        """Write the report of a task's result."""
        self._save(host, document_of(result, title, warnings, host.check_mode))

    def _save(self, host: Host, document: Document) -> None:
        layout = _LAYOUTS[Path(self.path).suffix.lower()]
        host.query(save_report, self, layout(printable_document(document)))


def printable_document(value: Any) -> Any:
    """Return a document, or a part of one, with its control characters spelled out."""
    if isinstance(value, list):
        return list(map(printable_document, value))
    if isinstance(value, tuple):
        return type(value)(*map(printable_document, value)) if value else value
    return printable(value) if isinstance(value, str) and not isinstance(value, Tone) else value


def save_report(_access: ClusterAccess, file: ReportFile, text: str) -> None:
    """Write the report's text. This is a query, since the file belongs on the task's host."""
    try:
        Path(os.path.expandvars(file.path)).expanduser().write_text(text, encoding="utf-8")
    except OSError as error:
        raise PodspecError(
            f"{file.option_name}: {file.path} cannot be written ({error.strerror}); name a file in a folder that exists"
        ) from None
