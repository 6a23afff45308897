"""The tables that a report on placement adds: the load of each pool, and each workload against each pool."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from .._findings.placement import Verdict
from .._predict.pool_loads import RESOURCES, PoolCensus, PoolLoad
from .document import Cell, Table, Tone
from .placement_rows import codes_text, gravest_first, label_of, placement_of
from .rows import Row
from .skipped import Skipped, without_rows

_VERDICT_TONES = {Verdict.FITS: Tone.FINE, Verdict.UNKNOWN: Tone.WARN, Verdict.UNSCHEDULABLE: Tone.STOP}


def pool_tables(rows: Sequence[Row], skipped: Sequence[Skipped], census: PoolCensus) -> list[Table]:
    """Return the tables of the pools, of the workloads and of all that was skipped."""
    loads = census.loads([(row.ref, placement_of(row)) for row in rows])
    rows = [row._replace(pods_by_pool=census.pods_by_pool(row.ref, placement_of(row))) for row in gravest_first(rows)]
    pools = Table(
        "Pools",
        ["Pool", "Nodes", "CPU", "Memory", "Pods"],
        [list(_pool_cells(pool, load)) for pool, load in loads.items()],
        legend="What pods request of each pool: now → with these workloads placed.",
    )
    skipped_cells = [
        [Cell(item.label, Tone.TEXT), Cell(item.reason, Tone.TEXT)] for item in without_rows(skipped, rows)
    ]
    change_cells = [
        [Cell(label_of(row), Tone.TEXT), Cell(line.strip(), Tone.TEXT)]
        for row in rows
        for line in (row.last_change.lines() if row.last_change else ())
    ]
    return [
        Table("Who changed what", ["Workload", "Change"], change_cells),
        pools,
        _workloads_table(rows, loads),
        Table("Skipped", ["What", "Why"], skipped_cells),
    ]


def _pool_cells(pool: str, load: PoolLoad) -> Iterator[Cell]:
    yield Cell(pool)
    count_now, count_after = len(load.nodes), len(load.staying_nodes)
    yield Cell(str(count_now) if count_after == count_now else f"{count_now} → {count_after}")
    for resource in RESOURCES:
        yield _share_cell(load.shares_now.get(resource), load.shares_after.get(resource))


def _share_cell(share_now: float | None, share_after: float | None) -> Cell:
    if share_now is None:
        return Cell("not known")
    if share_after is None:
        return Cell(f"{share_now:.0%} → gone", Tone.GOING)
    return Cell(f"{share_now:.0%} → {share_after:.0%}", share=share_after)


def _workloads_table(rows: Sequence[Row], loads: Mapping[str, PoolLoad]) -> Table:
    """Return a table with a line for each row, and a column for each pool that has nodes or may get some."""
    pool_by_node = {node: pool for pool, load in loads.items() for node in load.nodes}
    growing_pools = {pool for row in rows for pool in placement_of(row).growing_pools}
    pools = [*loads, *sorted(growing_pools - loads.keys())]
    going_pools = {pool for pool, load in loads.items() if not load.staying_nodes}

    def cells(row: Row) -> Iterator[Cell]:
        placement = placement_of(row)
        verdict = f"{placement.verdict}, pinned" if placement.is_pinned else placement.verdict.value
        possible_pools = {pool_by_node.get(node) for node in placement.nodes}
        yield Cell(label_of(row), Tone.TEXT, detail=row.file or "")
        yield Cell(verdict, _VERDICT_TONES[placement.verdict])
        yield Cell(f"{placement.replicas_fit}/{placement.replicas}")
        for pool in pools:
            yield _cell_under_pool(row, pool, can_run=pool in possible_pools, is_going=pool in going_pools)
        yield Cell(codes_text(row))

    pool_headings = [f"{pool} (goes)" if pool in going_pools else pool for pool in pools]
    return Table(
        "Workloads",
        ["Workload", "Verdict", "Fit", *pool_headings, "Findings"],
        [list(cells(row)) for row in rows],
        legend="● counts the pods that run there now, ✓ says that one could, and + that the pool may grow.",
    )


def _cell_under_pool(row: Row, pool: str, can_run: bool, is_going: bool) -> Cell:
    marks = []
    tone = Tone.GOING if is_going else Tone.PLAIN
    if running_count := (row.pods_by_pool or {}).get(pool):
        marks.append(f"● {running_count}")
    if can_run:
        marks.append("✓")
        tone = Tone.CAN_RUN
    if pool in placement_of(row).growing_pools:
        marks.append("+")
    return Cell(" ".join(marks), tone)
