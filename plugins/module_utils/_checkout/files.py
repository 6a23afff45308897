"""Reads the files that may be changed, and replaces all of them or none."""

from __future__ import annotations

import codecs
import fcntl
import json
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from .._errors import PodspecError

_ENCODINGS_BY_MARK = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class FileChange(NamedTuple):
    """A file's content before and after. None means that there is no such file."""

    path: str
    before: bytes | None
    after: bytes | None

    @property
    def action(self) -> str:
        """What happens to the file: `created`, `changed` or `deleted`."""
        return "created" if self.before is None else "deleted" if self.after is None else "changed"


def content_of(path: str) -> bytes | None:
    """Return the bytes of a file, or None if there is none."""
    try:
        return Path(path).read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise PodspecError(f"{path}: it cannot be read ({error.strerror})") from None


def encoded_like(content: bytes, text: str) -> bytes:
    """Return the text in the encoding of a file's content, with that content's byte order mark if it has one."""
    for mark, encoding in _ENCODINGS_BY_MARK.items():
        if content.startswith(mark):
            return mark + text.encode(encoding)
    return text.encode(json.detect_encoding(content))


def check_inside(changes: Sequence[FileChange], root: str) -> None:
    """Raise if a link would lead a write out of the file or folder that the user has named."""
    real_root = os.path.realpath(root)
    for change in changes:
        real_path = os.path.realpath(change.path)
        if os.path.commonpath([real_root, real_path]) != real_root:
            raise PodspecError(
                f"{change.path} is a link to {real_path}, and nothing outside {root} is written; give that place as "
                "the path, or leave its workloads out"
            )


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Keep other runs, such as those of a play's other hosts, out of the path's folder.

    The folder itself is locked, so that no lock file lands in the checkout.
    """
    try:
        descriptor = os.open(path if os.path.isdir(path) else os.path.dirname(path) or ".", os.O_RDONLY)
    except OSError:
        # Reading the path will say what is wrong with it.
        yield
        return
    try:
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def replace_files(changes: Sequence[FileChange]) -> None:
    """Carry out the changes in their order, each in one step. If one fails, those before it are taken back."""
    for change in changes:
        if content_of(change.path) != change.before:
            raise PodspecError(f"{change.path} was changed during this run; run again")
    done: list[FileChange] = []
    for change in changes:
        try:
            _replace(change.path, change.after)
        except OSError as error:
            left = [earlier.path for earlier in reversed(done) if not _try_to_restore(earlier)]
            not_restored = f". These could not be put back, so restore them with git: {', '.join(left)}" if left else ""
            raise PodspecError(f"{change.path}: it cannot be written ({error.strerror}){not_restored}") from None
        done.append(change)


def _try_to_restore(change: FileChange) -> bool:
    try:
        _replace(change.path, change.before)
    except OSError:
        return False
    return True


def _replace(path: str, content: bytes | None) -> None:
    if content is None:
        os.unlink(path)
        return
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".podspec-{uuid4().hex}")
    former = target.stat() if target.exists() else None
    try:
        # A private file must not be readable by others even for a moment.
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if former else 0o666)
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            if former:
                with suppress(PermissionError):
                    os.fchown(descriptor, former.st_uid, former.st_gid)
                os.fchmod(descriptor, stat.S_IMODE(former.st_mode))
            os.fsync(descriptor)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
