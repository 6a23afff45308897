"""The rows of a task that writes, as lines for a terminal."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from .._selection.uncovered import Uncovered
from .._wording import abridged
from .causes import Saying, by_cause
from .columns import aligned
from .rows import Action, Row

_IN_CHECK_MODE: dict[str, str] = {
    Action.CHANGED: "would change",
    Action.CREATED: "would create",
    Action.RESTORED: "would restore",
    Action.DELETED: "would delete",
    Action.KEPT: "would keep",
    Action.MOVED: "would move",
    Action.DRAINED: "would drain",
    Action.UNCORDONED: "would uncordon",
}


def row_names(rows: Sequence[Row]) -> list[str]:
    """Return the name of every row's object, with its API group where two would read the same."""
    counts = Counter(str(row.ref) for row in rows)
    return [str(row.ref) if counts[str(row.ref)] == 1 else f"{row.ref} ({row.ref.group or 'core'})" for row in rows]


def action_text(action: str, check_mode: bool) -> str:
    """Return an action in words. In check mode, a write is one that would happen."""
    words = action.replace("_", " ")
    return _IN_CHECK_MODE.get(action, words) if check_mode else words


def table_lines(rows: Sequence[Row], check_mode: bool, most_rows: int) -> list[str]:
    """Return a heading, and a line for every row. If there are too many, those that say the most are shown."""
    named = list(zip(row_names(rows), rows))
    if len(named) > most_rows:
        named.sort(key=lambda pair: (not pair[1].problem, pair[1].action in (Action.UNCHANGED, Action.NOT_STARTED)))
    lines = [("OBJECT", "ACTION", "BATCH", "FIELDS", "CAN RUN ON", "RUNS ON")]
    for name, row in named[:most_rows]:
        lines.append(
            (
                name,
                action_text(row.action, check_mode),
                str(row.batch or "-"),
                _fields_text(row) or "-",
                _can_run_on(row),
                pods_text(row.pods_by_pool or {}) or "-",
            )
        )
    rest = Counter(action_text(row.action, check_mode) for _name, row in named[most_rows:])
    counts = ", ".join(f"{count} {action}" for action, count in rest.items())
    return [*aligned(lines), f"Not shown: {counts}."] if rest else aligned(lines)


def remark_lines(rows: Sequence[Row], check_mode: bool) -> list[str]:
    """Return what the rows have to say that fits in no column."""
    sayings = []
    for name, row in zip(row_names(rows), rows):
        remarks = [*(row.coverage.gaps if row.coverage else ()), row.note]
        if row.deleted_pods:
            verb = "would delete" if check_mode else "deleted"
            remarks.append(f"{verb} the stuck pod {', '.join(row.deleted_pods)}")
        sayings += [Saying(name, row.ref.name, remark) for remark in remarks if remark]
    return list(map(str, by_cause(sayings)))


def uncovered_lines(pods: Sequence[Uncovered]) -> list[str]:
    """Return a line for each reason why no setting reaches some pods of a namespace."""
    names = defaultdict(list)
    for pod in pods:
        names[pod.namespace, pod.reason].append(pod.name)
    return [f"Not moved: pod {namespace}/{abridged(own, 5)}: {reason}" for (namespace, reason), own in names.items()]


def pods_text(pods_by_pool: Mapping[str, int]) -> str:
    """Return how many pods run on which pool, as in `2 on spot, 1 on shared`."""
    return ", ".join(f"{count} on {pool}" for pool, count in pods_by_pool.items())


def _fields_text(row: Row) -> str:
    """Return the fields that change, and say in words which of them lose a setting."""
    taken_back = f"takes back {abridged(row.taken_back, 4)}" if row.taken_back else ""
    others = abridged([field for field in row.fields if field not in row.taken_back], 4)
    return "; ".join(filter(None, (others, taken_back)))


def _can_run_on(row: Row) -> str:
    parts_by_nodes = defaultdict(list)
    for part, placement in row.placements.items():
        parts_by_nodes[placement.nodes_summary].append(part)
    if len(parts_by_nodes) > 1:
        return "; ".join(f"{abridged(parts, 3)}: {nodes}" for nodes, parts in parts_by_nodes.items())
    return next(iter(parts_by_nodes), "-")
