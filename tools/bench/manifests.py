"""Measures podspec.core.manifests, with its preflight against a snapshot."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from tools import objects
from tools.bench.measure import Row, measure, measure_play
from tools.binaries import program

_RUNS = 3
_NAMESPACE = "shop"
_POOL_TAINT = {"key": "pool", "value": "new", "effect": "NoSchedule"}
_MOVE = {"node_selector": {"pool": "new"}, "tolerations": "pool=new:NoSchedule"}


def rows() -> Iterator[Row]:
    """Measure an overlay beside kustomize, and plain files beside a tenth of them."""
    with tempfile.TemporaryDirectory(prefix="podspec-") as directory:
        home = Path(directory)
        start = measure_play([], home, runs=_RUNS).wall
        ours = min(_seconds_to_write(_overlay(home / f"overlay-{run}", 500), 500, home) for run in range(_RUNS))
        peer = measure([program("kubectl"), "kustomize", _overlay(home / "peer", 500)], {}, runs=_RUNS).wall
        work = "`manifests`, an overlay of 500 Deployments, Ansible's start aside"
        yield Row.of_ratio(work, "one `kubectl kustomize` of it", (ours - start) / peer, 5)
        few, many = (
            min(_seconds_to_write(_plain_files(home / f"plain-{count}-{run}", count), count, home) for run in range(2))
            for count in (200, 2_000)
        )
        work = "`manifests`, 2,000 plain files, Ansible's start aside"
        yield Row.of_ratio(work, "itself on 200", (many - start) / (few - start), 10)


def _seconds_to_write(folder: Path, count: int, home: Path) -> float:
    """Return the time of a play that moves all the workloads, and that fails unless each of them changes and fits."""
    nodes = [objects.node(f"node-{number}", {"pool": "new"}, [_POOL_TAINT]) for number in range(50)]
    snapshot = home / "cluster.json"
    snapshot.write_text(json.dumps({"kind": "List", "items": [*nodes, objects.namespace(_NAMESPACE)]}))
    moved = "written.workloads | selectattr('action', '==', 'changed') | selectattr('verdict', '==', 'fits') | list"
    task: dict[str, Any] = {
        "podspec.core.manifests": {"path": str(folder), "defaults": _MOVE, "snapshot": str(snapshot)},
        "register": "written",
        "failed_when": f"{moved} | length != {count}",
    }
    return measure_play([task], home, programs=program("kubectl").parent).wall


def _plain_files(folder: Path, count: int) -> Path:
    folder.mkdir(parents=True)
    for number in range(count):
        manifest = objects.workload("Deployment", f"app-{number}", _NAMESPACE)
        # A copy through JSON shares no mapping, so the YAML gets no aliases.
        (folder / f"app-{number}.yaml").write_text(yaml.safe_dump(json.loads(json.dumps(manifest))))
    return folder


def _overlay(root: Path, count: int) -> Path:
    base, overlay = _plain_files(root / "base", count), root / "prod"
    (base / "kustomization.yaml").write_text(
        yaml.safe_dump({"resources": sorted(file.name for file in base.iterdir())})
    )
    overlay.mkdir()
    (overlay / "kustomization.yaml").write_text(yaml.safe_dump({"resources": ["../base"], "namePrefix": "prod-"}))
    return overlay
