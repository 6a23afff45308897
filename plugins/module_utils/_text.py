"""Reads a user's file as text."""

from __future__ import annotations

import json
from pathlib import Path

from ._errors import PodspecError


def read_file(path: str) -> str:
    """PowerShell saves kubectl's output as UTF-16. A legacy encoding shows only in text that decides nothing here."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise PodspecError(f"it cannot be read ({error.strerror})") from None
    return data.decode(json.detect_encoding(data), errors="replace")
