"""Checks that imports point one way, and that what belongs in one file stays there."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from tools.binaries import ROOT

# Each may import only those on earlier lines. Those that share a line do not import each other, but for the first.
ORDER = (
    ("_errors", "_wording", "_limits", "_text", "_yaml", "_garbage_collection", "_transport", "_redact"),
    ("_schema",),
    ("_objects",),
    ("_layers",),
    ("_merge",),
    ("_cluster",),
    ("_record",),
    ("_sources",),
    ("_selection",),
    ("_predict",),
    ("_report", "_rollouts"),
    ("_plan",),
    ("_run",),
    ("_admission_policy", "_helm", "_scheduler", "_test_cluster"),
    ("_commands", "_question"),
    ("plugin_utils",),
    ("action", "filter", "modules", "doc_fragments"),
)
# What we do not control and may lose, with the one file that would have to change.
CONFINED = {
    "ansible_collections.kubernetes.core": "module_utils/_cluster/connection.py",
    "ansible.utils.unsafe_proxy": "plugin_utils/_values.py",
    "ansible.errors.AnsibleFilterError": "plugin_utils/_values.py",
}

_PLUGINS = "ansible_collections.podspec.core.plugins"
_RANKS = {name: rank for rank, names in enumerate(ORDER) for name in names}


def faults(plugins: Path) -> Iterator[str]:
    for path in sorted(plugins.rglob("*.py")):
        file = path.relative_to(plugins)
        module = ".".join((_PLUGINS, *file.with_suffix("").parts))
        own = _folder(module)
        if own not in _RANKS:
            yield f"plugins/{file}: {own} has no place in ORDER; give it one in tools/imports.py"
            continue
        for line, name in _imports(ast.parse(path.read_text()), module):
            if problem := _problem(file.as_posix(), own, name):
                yield f"plugins/{file}:{line}: {problem}"


def _problem(file: str, own: str, imported: str) -> str | None:
    for name, home in CONFINED.items():
        if f"{imported}.".startswith(f"{name}.") and file != home:
            return f"only {home} may import {name}"
    if not imported.startswith(f"{_PLUGINS}."):
        return None
    other = _folder(imported)
    is_allowed = other == own or other in ORDER[0] or _RANKS.get(other, len(ORDER)) < _RANKS[own]
    return None if is_allowed else f"{own} may not import {other}, which does not come before it in ORDER"


def _folder(module: str) -> str:
    return module.removeprefix(f"{_PLUGINS}.").removeprefix("module_utils.").partition(".")[0]


def _imports(tree: ast.AST, module: str) -> Iterator[tuple[int, str]]:
    """The full name of everything that the module imports, inside functions too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = module.split(".")[: -node.level] if node.level else []
            yield from (
                (node.lineno, ".".join(filter(None, (*package, node.module, each.name)))) for each in node.names
            )


if __name__ == "__main__":
    sys.exit("\n".join(dict.fromkeys(faults(ROOT / "plugins"))) or 0)
