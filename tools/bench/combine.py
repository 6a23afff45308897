"""Measures `podspec.core.combine` beside the built-in."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools.bench.measure import Row, measure_play

_BLOCKS = {
    "defaults": {
        "replicas": 1,
        "node_selector": {"kubernetes.io/os": "linux"},
        "tolerations": [],
        "resource_requirements": {"requests": {"cpu": "50m", "memory": "350Mi"}},
    },
    "component": {
        "node_selector": {"system/dedicated": "my-node-group"},
        "tolerations": [{"key": "system/dedicated", "value": "my-node-group", "effect": "NoSchedule"}],
        "resource_requirements": {"limits": {"memory": "1Gi"}},
    },
}


def rows() -> Iterator[Row]:
    """Measure 1,000 calls of each filter."""

    def seconds(name: str) -> float:
        # One template makes all the calls, so that no task's overhead hides the filter's own cost.
        call = f"defaults | {name}(component, {{'replicas': n}}, recursive=True)"
        task = {
            "set_fact": {"rendered": f"{{% for n in range(1000) %}}{{{{ {call} }}}}{{% endfor %}}"},
            "vars": _BLOCKS,
        }
        with tempfile.TemporaryDirectory(prefix="podspec-") as home:
            return measure_play([task], Path(home), runs=5).wall

    ratio = seconds("podspec.core.combine") / seconds("ansible.builtin.combine")
    work = "`combine` on a component block, 1,000 calls in a play"
    yield Row.of_ratio(work, "built-in `combine(recursive=True)`", ratio, 1.5)
