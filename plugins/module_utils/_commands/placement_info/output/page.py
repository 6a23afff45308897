"""The answers as one HTML page that needs nothing else. All text goes through `_tag`, which escapes it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timezone
from html import escape

from ...._findings.finding import Finding, Stops
from ...._wording import counted
from ..answer import Answer, Skipped
from ..reading import ClusterReading
from .loads import RESOURCES, Load, RunningPods, loads
from .table import by_reason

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
_TONES = {"fits": "fine", "unknown": "warn", "unschedulable": "stop"}
_NEARLY_FULL = 0.9


class _Html(str):
    """Markup, as against text."""

    __slots__ = ()


def page(
    title: str, answers: Sequence[Answer], skipped: Sequence[Skipped], reading: ClusterReading, warnings: Iterable[str]
) -> str:
    ordered, pools = sorted(answers, key=lambda each: each.gravity), loads(answers, reading)
    verdicts = Counter(each.row["verdict"] for each in answers)
    summary = ". ".join(
        [counted(len(answers), "workload"), *(f"{each}: {verdicts[each]}" for each in _TONES if verdicts[each])]
    )
    parts = [
        _tag("title", title),
        _tag("h1", title),
        _tag("p", f"{summary}. {datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC."),
        _tag("h2", "Findings"),
        _findings(ordered),
        *(_tag("p", each) for each in warnings),
        _tag("h2", "Pools"),
        _tag("p", "What pods request of each pool: now → with these workloads placed."),
        _table(["Pool", "Nodes", "CPU", "Memory", "Pods"], (_pool_cells(*each) for each in pools.items())),
        _tag("h2", "Workloads"),
        _tag("p", "● counts the pods that run there now, ✓ says that one could, and + that the pool may grow."),
        _workloads(ordered, pools, RunningPods(reading)),
    ]
    if skipped:
        rows = (
            [_tag("td", reason), _tag("td", ", ".join(names), css="text")]
            for reason, names in by_reason(skipped).items()
        )
        parts += [_tag("h2", "Not judged"), _table(["Why", "What"], rows)]
    return _HEAD + "\n".join(parts) + "\n</html>\n"


def _findings(answers: Sequence[Answer]) -> _Html:
    """Workloads with the same finding share a row."""
    concerned: dict[Finding, list[Answer]] = defaultdict(list)
    for answer in answers:
        for finding in answer.findings:
            concerned[finding].append(answer)
    rows = [
        [
            _tag("td", finding.code, css="stop" if finding.kind.stops is not Stops.NEVER else "warn"),
            _tag("td", ", ".join(each.label for each in concerned[finding]), css="text"),
            _tag("td", finding.message, css="text"),
        ]
        for finding in sorted(concerned, key=lambda each: each.code.rank)
    ]
    return _table(["Finding", "Workloads", "What, and the fix"], rows) if rows else _tag("p", "None.")


def _pool_cells(name: str, load: Load) -> Iterator[_Html]:
    yield _tag("th", name)
    yield _tag("td", f"{len(load.nodes)} → {len(load.staying)}" if load.nodes != load.staying else str(len(load.nodes)))
    for key in RESOURCES:
        if key not in load.now:
            yield _tag("td", "not known")
        elif key not in load.after:
            yield _tag("td", f"{load.now[key]:.0%} → gone", css="going")
        else:
            share = load.after[key]
            tone = "full" if share > _NEARLY_FULL else ""
            filled = _Html(f'<span class="{tone}" style="width:{min(share, 1):.0%}"></span>')
            yield _tag("td", f"{load.now[key]:.0%} → {share:.0%}", _tag("span", filled, css="bar"))


def _workloads(answers: Sequence[Answer], pools: dict[str, Load], running_pods: RunningPods) -> _Html:
    pool_by_node = {name: pool for pool, load in pools.items() for name in load.nodes}
    columns = list(dict.fromkeys([*pools, *sorted({pool for each in answers for pool in each.row["pools"]})]))
    going = {pool for pool, load in pools.items() if not load.staying}

    def cells(answer: Answer) -> Iterator[_Html]:
        row = answer.row
        running = Counter(map(pool_by_node.get, running_pods.nodes_of(answer)))
        possible = set(map(pool_by_node.get, row["nodes"]))
        yield _tag("td", answer.label, _tag("small", row.get("file") or ""), css="text")
        yield _tag("td", row["verdict"] + (", pinned" if row.get("pinned") else ""), css=_TONES[row["verdict"]])
        yield _tag("td", f"{row['replicas_fit']}/{row['replicas']}")
        for pool in columns:
            marks = {f"● {running[pool]}": running[pool], "✓": pool in possible, "+": pool in row["pools"]}
            tone = "can" if pool in possible else "going" if pool in going else ""
            yield _tag("td", " ".join(mark for mark, applies in marks.items() if applies), css=tone)
        yield _tag("td", ", ".join(dict.fromkeys(each.code for each in answer.findings)))

    headings = (f"{pool} (goes)" if pool in going else pool for pool in columns)
    return _table(["Workload", "Verdict", "Fit", *headings, "Findings"], map(cells, answers))


def _table(headings: Iterable[str], rows: Iterable[Iterable[_Html]]) -> _Html:
    head = _tag("thead", _tag("tr", *(_tag("th", each) for each in headings)))
    return _tag("table", head, _tag("tbody", *(_Html(_tag("tr", *cells) + "\n") for cells in rows)))


def _tag(name: str, *children: str, css: str = "") -> _Html:
    content = "".join(each if isinstance(each, _Html) else escape(each) for each in children)
    return _Html(f'<{name} class="{css}">{content}</{name}>' if css else f"<{name}>{content}</{name}>")
