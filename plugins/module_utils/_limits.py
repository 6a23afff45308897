"""The limits on the size and depth of what users give, and how a message ends when a limit is passed."""

from __future__ import annotations

MAX_SIZE = 2**20
MAX_DEPTH = 64
TOO_BIG = "is over the limit of 1 MiB, with aliases expanded; keep large data in a ConfigMap"
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep; look for a value that contains itself"
