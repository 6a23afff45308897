"""The rows of a task as one HTML page that loads nothing else."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timezone
from pathlib import Path

from .._errors import PodspecError
from .._findings.finding import Finding, Stops
from .._findings.placement import Verdict
from .._predict.pool_loads import RESOURCES, PoolCensus, PoolLoad
from .._wording import counted
from .markup import Html, table, tag
from .placement_rows import codes_text, gravest_first, label_of, placement_of
from .rows import Row
from .skipped import Skipped, labels_by_reason

_HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 14px/1.4 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 76em; margin: 2em auto;
       padding: 0 1em; print-color-adjust: exact; -webkit-print-color-adjust: exact }
h1 { font-size: 1.6em; margin: 0 } h2 { font-size: 1.15em; margin: 1.5em 0 .3em; break-after: avoid }
p { margin: .3em 0; color: #4d5766 } small { display: block; color: #4d5766 }
table { border-collapse: collapse; width: 100% } tr { break-inside: avoid }
th, td { text-align: left; vertical-align: top; padding: .25em .6em; border-bottom: 1px solid #dde1e7 }
thead th { position: sticky; top: 0; z-index: 1; background: #eef1f5 }
.text { overflow-wrap: anywhere; min-width: 14em } .stop, .warn, .fine { white-space: nowrap; font-weight: 600 }
.stop { color: #b3261e } .warn { color: #8a5a00 } .fine { color: #1b6e3c }
.can { background: #e2f3e7 } .going { color: #4d5766; background: #f6f6f6 }
.bar { display: block; height: .4em; background: #dde1e7; min-width: 6em }
.bar span { display: block; height: 100%; background: #3b6fb6 } .bar .full { background: #b3261e }
@media print { body { font-size: 9pt; margin: 0; max-width: none } thead th { position: static } }
</style>
"""
_VERDICT_CLASSES = {Verdict.FITS: "fine", Verdict.UNKNOWN: "warn", Verdict.UNSCHEDULABLE: "stop"}
_NEARLY_FULL = 0.9


def placement_page(
    title: str, rows: Sequence[Row], skipped: Sequence[Skipped], census: PoolCensus, warnings: Iterable[str]
) -> str:
    """Return a page with the findings, the load of each pool, and each workload against each pool."""
    loads = census.loads([(row.ref, placement_of(row)) for row in rows])
    rows = [row._replace(pods_by_pool=census.pods_by_pool(row.ref, placement_of(row))) for row in gravest_first(rows)]
    elements = [
        tag("title", title),
        tag("h1", title),
        tag("p", _summary(rows)),
        tag("h2", "Findings"),
        _findings_table(rows),
        *(tag("p", warning) for warning in dict.fromkeys(warnings)),
        tag("h2", "Pools"),
        tag("p", "What pods request of each pool: now → with these workloads placed."),
        table(["Pool", "Nodes", "CPU", "Memory", "Pods"], [_pool_cells(pool, load) for pool, load in loads.items()]),
        tag("h2", "Workloads"),
        tag("p", "● counts the pods that run there now, ✓ says that one could, and + that the pool may grow."),
        _workloads_table(rows, loads),
    ]
    if skipped:
        elements += [tag("h2", "Not judged"), _skipped_table(skipped)]
    return _HEAD + "\n".join(elements) + "\n</html>\n"


def write_page(path: str, page: str, option_name: str) -> None:
    """Write a page to the file that the option of this name gave."""
    try:
        # A file's name on the page may hold bytes that are no text.
        Path(path).write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise PodspecError(
            f"{option_name}: {path} cannot be written ({error.strerror}); name a file in a folder that exists"
        ) from None


def _summary(rows: Sequence[Row]) -> str:
    counts = Counter(row.verdict for row in rows)
    by_verdict = [f"{verdict}: {counts[verdict]}" for verdict in Verdict if counts[verdict]]
    return ". ".join([counted(len(rows), "workload"), *by_verdict, f"{datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC."])


def _findings_table(rows: Sequence[Row]) -> Html:
    """Return a table in which workloads that have the same finding share a line."""
    labels_by_finding: dict[Finding, list[str]] = defaultdict(list)
    for row in rows:
        for finding in placement_of(row).findings:
            labels_by_finding[finding].append(label_of(row))
    if not labels_by_finding:
        return tag("p", "None.")
    lines = [
        [
            tag(
                "td",
                finding.heading,
                css_class="warn" if finding.is_accepted or finding.kind.stops is Stops.NEVER else "stop",
            ),
            tag("td", ", ".join(labels_by_finding[finding]), css_class="text"),
            tag("td", finding.message, css_class="text"),
        ]
        for finding in sorted(labels_by_finding, key=lambda finding: finding.code.rank)
    ]
    return table(["Finding", "Workloads", "What, and the fix"], lines)


def _pool_cells(pool: str, load: PoolLoad) -> Iterator[Html]:
    yield tag("th", pool)
    count_now, count_after = len(load.nodes), len(load.staying_nodes)
    yield tag("td", str(count_now) if count_after == count_now else f"{count_now} → {count_after}")
    for resource in RESOURCES:
        yield _share_cell(load.shares_now.get(resource), load.shares_after.get(resource))


def _share_cell(share_now: float | None, share_after: float | None) -> Html:
    if share_now is None:
        return tag("td", "not known")
    if share_after is None:
        return tag("td", f"{share_now:.0%} → gone", css_class="going")
    css_class = "full" if share_after > _NEARLY_FULL else ""
    filling = Html(f'<span class="{css_class}" style="width:{min(share_after, 1):.0%}"></span>')
    return tag("td", f"{share_now:.0%} → {share_after:.0%}", tag("span", filling, css_class="bar"))


def _workloads_table(rows: Sequence[Row], loads: Mapping[str, PoolLoad]) -> Html:
    """Return a table with a line for each row, and a column for each pool that has nodes or may get some."""
    pool_by_node = {node: pool for pool, load in loads.items() for node in load.nodes}
    growing_pools = {pool for row in rows for pool in placement_of(row).growing_pools}
    pools = [*loads, *sorted(growing_pools - loads.keys())]
    going_pools = {pool for pool, load in loads.items() if not load.staying_nodes}

    def cells(row: Row) -> Iterator[Html]:
        placement = placement_of(row)
        verdict = f"{placement.verdict}, pinned" if placement.is_pinned else placement.verdict.value
        possible_pools = {pool_by_node.get(node) for node in placement.nodes}
        yield tag("td", label_of(row), tag("small", row.file or ""), css_class="text")
        yield tag("td", verdict, css_class=_VERDICT_CLASSES[placement.verdict])
        yield tag("td", f"{placement.replicas_fit}/{placement.replicas}")
        for pool in pools:
            yield _cell_under_pool(row, pool, can_run=pool in possible_pools, is_going=pool in going_pools)
        yield tag("td", codes_text(row))

    pool_headings = [f"{pool} (goes)" if pool in going_pools else pool for pool in pools]
    return table(["Workload", "Verdict", "Fit", *pool_headings, "Findings"], map(cells, rows))


def _cell_under_pool(row: Row, pool: str, can_run: bool, is_going: bool) -> Html:
    marks = []
    css_class = "going" if is_going else ""
    if running_count := (row.pods_by_pool or {}).get(pool):
        marks.append(f"● {running_count}")
    if can_run:
        marks.append("✓")
        css_class = "can"
    if pool in placement_of(row).growing_pools:
        marks.append("+")
    return tag("td", " ".join(marks), css_class=css_class)


def _skipped_table(skipped: Sequence[Skipped]) -> Html:
    lines = [
        [tag("td", reason), tag("td", ", ".join(labels), css_class="text")]
        for reason, labels in labels_by_reason(skipped).items()
    ]
    return table(["Why", "What"], lines)
