"""The one place where the bytes of a user's file become text."""

from __future__ import annotations

import json
from pathlib import Path

from ._errors import PodspecError


def read_file(path: str | Path) -> str:
    """Return the text of a file in UTF-8, or in UTF-16 as PowerShell saves it, without its byte order mark.

    Any other encoding is an error, because a guess could change a value. The error speaks of the file as "it", so
    the caller must put the file's name in front.
    """
    try:
        content = Path(path).read_bytes()
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise PodspecError(f"it cannot be read ({error.strerror})") from None
    except UnicodeDecodeError as error:
        line = error.object[: int(error.start)].decode(error.encoding).count("\n") + 1
        raise PodspecError(f"it is not valid {error.encoding.upper()} at line {line}; save it as UTF-8") from None
