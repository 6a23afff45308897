"""Measures each piece of work beside its peer, and prints the table of docs/internals/proofs.md."""

from __future__ import annotations

import sys

from tools import binaries
from tools.bench import combine, drain, manifests, placement, workloads

GROUPS = {
    "workloads": workloads.rows,
    "distant": workloads.distant_rows,
    "batches": workloads.batch_rows,
    "record": workloads.record_rows,
    "combine": combine.rows,
    "drain": drain.rows,
    "manifests": manifests.rows,
    "placement": placement.rows,
}

if not binaries.AVAILABLE:
    sys.exit(f"No benchmarks: {binaries.UNAVAILABLE}.")
print("| Work | Peer | Target | Measured |\n|---|---|---|---|", flush=True)
for name in sys.argv[1:] or GROUPS:
    for row in GROUPS[name]():
        measured = row.measured if row.meets_target else f"{row.measured} (a miss)"
        print(f"| {row.work} | {row.peer} | {row.target} | {measured} |", flush=True)
