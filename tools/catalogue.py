"""Runs the part finder over a checkout of github.com/datreeio/CRDs-catalog, and counts what it finds and misses.

PYTHONPATH=.build .venv/bin/python -m tools.catalogue PATH [--list]
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible_collections.podspec.core.plugins.module_utils._schema.changes import path_text, paths_overlap
from ansible_collections.podspec.core.plugins.module_utils._schema.openapi import read_schema
from ansible_collections.podspec.core.plugins.module_utils._schema.shapes import Shape, fold_name
from ansible_collections.podspec.core.plugins.module_utils._sources.custom.finder import find_sites
from ansible_collections.podspec.core.plugins.module_utils._sources.custom.paths import EACH

_PLACEMENT = ("nodeselector", "tolerations", "nodeaffinity")


def by_name(schema: Shape, path: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    """The fields that a search by name alone would take."""
    for step, inner in [*schema.fields.items(), *([(EACH, schema.item)] if schema.element else [])]:
        if isinstance(step, str) and fold_name(step) in _PLACEMENT:
            yield (*path, step)
        else:
            yield from by_name(inner, (*path, step))


def newest_versions(files: list[Path]) -> dict[str, Path]:
    def rank(file: Path) -> tuple[Any, ...]:
        version = file.stem.rpartition("_")[2]
        return "alpha" not in version, "beta" not in version, [int(each) for each in re.findall(r"\d+", version)]

    return {f"{file.stem.rpartition('_')[0]}.{file.parent.name}": file for file in sorted(files, key=rank)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path)
    parser.add_argument("--list", action="store_true", help="print each part, and each field that is passed over")
    options = parser.parse_args()
    kinds = newest_versions(list(options.catalogue.glob("*.*/*.json")))
    counts = Counter({"kinds": len(kinds)})
    for kind, file in sorted(kinds.items()):
        schema = read_schema(json.loads(file.read_text()))
        sites = [site for site in find_sites(schema) if not site.is_guess]
        taken = [field.path for site in sites for field in site.fields]
        passed = [
            path for path in by_name(schema.child("spec")) if not any(paths_overlap(path, each) for each in taken)
        ]
        counts.update({"kinds with parts": bool(sites), "parts": len(sites), "fields passed over": len(passed)})
        for site in sites if options.list else ():
            keys = " ".join(str(field.slots[0].path[-1]) for field in site.fields[:8])
            print(
                "part", kind, path_text(site.path) or "spec", site.suffix, "switch" * bool(site.switches), f"({keys})"
            )
        for path in passed if options.list else ():
            print("passed", kind, path_text(path))
    print(", ".join(f"{count} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
