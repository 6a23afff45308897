"""Versions of Kubernetes."""

from __future__ import annotations

import re

# The table of pod fields and the scheduler's rules were written from this version.
TABLE_VERSION = (1, 34)


def minor_version(text: str) -> tuple[int, int]:
    """Return the major and minor version in text such as v1.34.3-gke.1. Without one, TABLE_VERSION is assumed."""
    match = re.match(r"v?([0-9]+)\.([0-9]+)", text)
    return (int(match[1]), int(match[2])) if match else TABLE_VERSION
