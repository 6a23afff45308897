"""Keeps text from annotations, manifests and file names from giving orders to the user's terminal."""

from __future__ import annotations

import re

# These are the control characters but for tab and newline, the marks that reorder a line, and undecodable bytes.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""Return the text with every character that a terminal would act on spelled out, as in `\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
