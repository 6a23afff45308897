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
from ansible_collections.podspec.core.plugins.module_utils._sources.custom.paths import ANY_ENTRY

FieldPath = tuple[Any, ...]

_PLACEMENT = ("nodeselector", "tolerations", "nodeaffinity")


def fields_with_placement_names(schema: Shape, path: FieldPath = ()) -> Iterator[FieldPath]:
    """Yield the paths of the fields that a search by name alone would take for placement fields."""
    for name, field in schema.fields.items():
        if fold_name(name) in _PLACEMENT:
            yield (*path, name)
        else:
            yield from fields_with_placement_names(field, (*path, name))
    if schema.element:
        yield from fields_with_placement_names(schema.item, (*path, ANY_ENTRY))


def newest_versions(files: list[Path]) -> dict[str, Path]:
    """Return the file of each kind's newest version, by `kind.group`. The files are named `group/kind_version.json`."""

    def rank(file: Path) -> tuple[bool, bool, list[int]]:
        version = file.stem.rpartition("_")[2]
        numbers = [int(number) for number in re.findall(r"\d+", version)]
        return "alpha" not in version, "beta" not in version, numbers

    newest = {}
    for file in sorted(files, key=rank):
        kind = file.stem.rpartition("_")[0]
        newest[f"{kind}.{file.parent.name}"] = file
    return newest


def count_parts(kind: str, schema: Shape, prints_list: bool) -> dict[str, int]:
    """Count the parts that the finder sees in a kind, and the fields with a placement name that it passes over."""
    sites = [site for site in find_sites(schema) if not site.is_guess]
    taken_paths = [field.path for site in sites for field in site.fields]
    passed_over = [
        path
        for path in fields_with_placement_names(schema.child("spec"))
        if not any(paths_overlap(path, taken_path) for taken_path in taken_paths)
    ]
    if prints_list:
        for site in sites:
            keys = " ".join(str(field.slots[0].path[-1]) for field in site.fields[:8])
            switch = "switch" if site.switch_depths else ""
            print("part", kind, path_text(site.path) or "spec", site.field_prefix, switch, f"({keys})")
        for path in passed_over:
            print("passed", kind, path_text(path))
    return {"kinds with parts": 1 if sites else 0, "parts": len(sites), "fields passed over": len(passed_over)}


def main() -> None:
    """Print the counts for the catalogue that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Path)
    parser.add_argument("--list", action="store_true", help="print each part, and each field that is passed over")
    options = parser.parse_args()
    kinds = newest_versions(list(options.catalogue.glob("*.*/*.json")))
    counts = Counter({"kinds": len(kinds)})
    for kind, file in sorted(kinds.items()):
        counts.update(count_parts(kind, read_schema(json.loads(file.read_text())), options.list))
    print(", ".join(f"{count} {label}" for label, count in counts.items()))


if __name__ == "__main__":
    main()
