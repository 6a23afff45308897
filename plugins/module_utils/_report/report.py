"""The end of a run, for every role: a table, a line for each object that failed, and the task's result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._selection.uncovered import Uncovered
from .._wording import abridged, first_lines
from .columns import aligned
from .rows import WRITTEN, Row

_IN_CHECK_MODE = dict(zip(WRITTEN, ("would change", "would create", "would restore", "would delete")))
_NAMES_SHOWN = 20


class Report(NamedTuple):
    rows: Sequence[Row]
    check_mode: bool = False
    error: str = ""  # What stopped the run, where no one object did.
    uncovered: Sequence[Uncovered] = ()

    @property
    def has_failed(self) -> bool:
        return bool(self.error) or any(row.problem for row in self.rows)

    def result(self) -> dict[str, Any]:
        written, failure = [row for row in self.rows if row.action in WRITTEN], self._failure()
        return {
            "changed": bool(written)
            or any(row.action in ("unconfirmed", "rolled_back") or row.deleted_pods for row in self.rows),
            "workloads": [row.result() for row in self.rows],
            "uncovered_pods": [pod._asdict() for pod in self.uncovered],
            "table": [*self._table(), *self._remarks()],
            "diff": [row.diff._asdict() for row in written if row.diff],
            **({"failed": True, "msg": failure} if failure else {}),
        }

    def _names(self) -> list[str]:
        """With the API group where two objects would read the same."""
        counts = Counter(str(row.ref) for row in self.rows)
        return [str(ref) if counts[str(ref)] == 1 else f"{ref} ({ref.group or 'core'})" for ref, *_rest in self.rows]

    def _table(self) -> list[str]:
        if not self.rows:
            return [] if self.error else ["No object was selected."]
        lines = [("OBJECT", "ACTION", "BATCH", "FIELDS", "CAN RUN ON", "RUNS ON")]
        for name, row in zip(self._names(), self.rows):
            action = _IN_CHECK_MODE.get(row.action, row.action) if self.check_mode else row.action.replace("_", " ")
            fields, pods = abridged(row.fields, 4), pods_text(row.pods or {})
            lines.append((name, action, str(row.batch or "-"), fields or "-", _where(row), pods or "-"))
        return aligned(lines)

    def _remarks(self) -> list[str]:
        lines = []
        for name, row in zip(self._names(), self.rows):
            verb = "would delete" if self.check_mode else "deleted"
            deleted = row.deleted_pods and f"{verb} the stuck pod {', '.join(row.deleted_pods)}"
            lines += [
                f"{name}: {each}" for each in (*(row.coverage.gaps if row.coverage else ()), row.note, deleted) if each
            ]
        by_reason: dict[tuple[str, str], list[str]] = {}
        for pod in self.uncovered:
            by_reason.setdefault((pod.namespace, pod.reason), []).append(pod.name)
        return lines + [
            f"Not moved: pod {space}/{abridged(names, 5)}: {reason}" for (space, reason), names in by_reason.items()
        ]

    def _failure(self) -> str:
        named = list(zip(self._names(), self.rows))
        by_problem: dict[str, list[str]] = {}
        for name, row in (pair for pair in named if pair[1].problem):
            by_problem.setdefault(row.problem, []).append(name)
        lines = [f"{abridged(names, _NAMES_SHOWN)}: {problem}" for problem, names in by_problem.items()]
        lines = [*first_lines(lines, "The rows have {} more problems."), *filter(None, [self.error])]
        fates = {
            "were written": () if self.check_mode else WRITTEN,
            "may have been written": ("unconfirmed",),
            "were rolled back": ("rolled_back",),
        }
        outcome = [
            f"These {fate}: {abridged(names, 50)}."
            for fate, actions in fates.items()
            if (names := [name for name, row in named if row.action in actions])
        ]
        if outcome and any(row.action not in (*WRITTEN, "unchanged") for row in self.rows):
            outcome.append("Run again to finish the rest.")
        return "\n".join([*lines, " ".join(outcome) or "Nothing was written."]) if lines else ""


def _where(row: Row) -> str:
    parts: dict[str, list[str]] = {}
    for part, each in row.placements.items():
        parts.setdefault(each.where, []).append(part)
    if len(parts) > 1:
        return "; ".join(f"{abridged(names, 3)}: {place}" for place, names in parts.items())
    return next(iter(parts), "-")


def pods_text(pods: dict[str, int]) -> str:
    return ", ".join(f"{count} on {place}" for place, count in pods.items())
