"""Recognises files that a program writes, in which an edit would not last or would do harm."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .._errors import Warn
from .._wording import abridged
from .files import FileChange
from .text_editor import UnsafeEditError
from .yaml_nodes import Node

_SAYS_GENERATED = re.compile(
    r"(?im)^[ \t]*#.*?(\bdo[ _]?n[o']?t[ _](\w+ )?(edit|modify)\b(?! (the|these|those|any)\b)"
    r"|\b(auto-?|automatically )generated\b|@generated|\b(is|was|code|file) generated\b"
    r"|(?<=# )generated (by|from|with)\b|(?<=# )Source: \S+/templates/)"
)


def refuse_generated(text: str, documents: Sequence[Node], index: int) -> None:
    """Raise if the comments above the file or above one of its documents say that it is generated, or SOPS signs it."""
    for position in (0, index):
        start = documents[position - 1].end if position else 0
        if match := _SAYS_GENERATED.search(text, start, documents[position].start):
            raise UnsafeEditError(
                text.count("\n", 0, match.start()) + 1,
                "the file is generated, so an edit would not last; change what it is made from, or list it in a "
                "kustomization and give that as the path",
            )
    sops = documents[index].child("sops")
    if sops and sops.child("mac"):
        raise UnsafeEditError(sops.line, "SOPS has signed the file, which an edit would break; edit it with sops")


def warn_of_jsonnet(changes: Sequence[FileChange], warn: Warn) -> None:
    """Warn of the files that Jsonnet may have made. It leaves no mark, but it writes no comment either."""
    suspects = [change.path for change in changes if not re.search(rb"(?m)(^| )# ", change.before or b"")]
    folders = {folder for folder in set(map(os.path.dirname, suspects)) if _is_in_jsonnet_project(folder)}
    if files := [path for path in suspects if os.path.dirname(path) in folders]:
        warn(
            f"{abridged(files, 3)}: a jsonnetfile.json lies above, so Jsonnet may write these files anew. If it does, "
            "list them in a kustomization and give that as the path"
        )


def folders_up_to_checkout(path: str) -> Iterator[Path]:
    """Yield the path and the folders above it, as far as the top of its git checkout."""
    start = Path(os.path.realpath(path))
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            return


def _is_in_jsonnet_project(folder: str) -> bool:
    return any((above / "jsonnetfile.json").exists() for above in folders_up_to_checkout(folder))
