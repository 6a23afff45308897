"""Cuts two long values so that the place where they differ stays in view."""

from __future__ import annotations

_CUT = "..."


def differing_excerpts(before: str, after: str, width: int) -> tuple[str, str]:
    """Return both texts in at most this width, from a little before their first difference."""
    common = next((at for at, (old, new) in enumerate(zip(before, after)) if old != new), min(len(before), len(after)))
    is_in_view = max(len(before), len(after)) <= width or common < width // 2 or before == after
    start = 0 if is_in_view else common - width // 3
    return _excerpt(before, start, width), _excerpt(after, start, width)


def _excerpt(text: str, start: int, width: int) -> str:
    rest = _CUT + text[start:] if start else text
    return rest if len(rest) <= width else rest[: width - len(_CUT)] + _CUT
