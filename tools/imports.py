"""Checks that imports point one way, and that what belongs in one file stays there."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from tools.binaries import ROOT

# A folder or file may import only those on earlier lines. Only those on the first line may import each other.
ORDER = (
    ("_errors", "_wording", "_limits", "_text", "_yaml", "_garbage_collection", "_transport", "_text_enum", "_redact"),
    ("_schema", "_terminal"),
    ("_objects",),
    ("_layers", "_findings", "_manifest_files"),
    ("_merge",),
    ("_cluster",),
    ("_record",),
    ("_sources", "_deployers"),
    ("_selection",),
    ("_predict",),
    ("_report", "_rollouts"),
    ("_plan",),
    ("_run",),
    ("_admission_policy", "_checkout", "_helm", "_scheduler", "_test_cluster"),
    ("_commands",),
    ("plugin_utils",),
    ("action", "filter", "modules", "doc_fragments"),
)
# Other projects may change or remove these names, so each may be imported by only one of our files.
CONFINED = {
    "ansible_collections.kubernetes.core": "module_utils/_cluster/connection.py",
    "ansible.utils.unsafe_proxy": "plugin_utils/_values.py",
    "ansible.errors.AnsibleFilterError": "plugin_utils/_values.py",
}

_PLUGINS = "ansible_collections.podspec.core.plugins"
_RANKS = {name: rank for rank, names in enumerate(ORDER) for name in names}


def faults(plugins: Path) -> Iterator[str]:
    """Yield a message for each import under `plugins` that breaks ORDER or CONFINED."""
    for path in sorted(plugins.rglob("*.py")):
        file = path.relative_to(plugins)
        module = ".".join((_PLUGINS, *file.with_suffix("").parts))
        folder = _folder(module)
        if folder not in _RANKS:
            yield f"plugins/{file}: {folder} has no place in ORDER; give it one in tools/imports.py"
            continue
        for line, name in _imports(ast.parse(path.read_text()), module):
            problem = _problem(file.as_posix(), folder, name)
            if problem:
                yield f"plugins/{file}:{line}: {problem}"


def _problem(file: str, folder: str, imported: str) -> str | None:
    """Return why a file may not import a name, or None if it may."""
    for name, home in CONFINED.items():
        if f"{imported}.".startswith(f"{name}.") and file != home:
            return f"only {home} may import {name}"
    if not imported.startswith(f"{_PLUGINS}."):
        return None
    imported_folder = _folder(imported)
    is_allowed = (
        imported_folder == folder
        or imported_folder in ORDER[0]
        or _RANKS.get(imported_folder, len(ORDER)) < _RANKS[folder]
    )
    return None if is_allowed else f"{folder} may not import {imported_folder}, which does not come before it in ORDER"


def _folder(module: str) -> str:
    """Return the name under which a module would be listed in ORDER."""
    return module.removeprefix(f"{_PLUGINS}.").removeprefix("module_utils.").partition(".")[0]


def _imports(tree: ast.AST, module: str) -> Iterator[tuple[int, str]]:
    """Yield the line and the full name of everything that a module imports, inside functions too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = module.split(".")[: -node.level] if node.level else []
            source = [*package, node.module] if node.module else package
            for alias in node.names:
                yield node.lineno, ".".join([*source, alias.name])


if __name__ == "__main__":
    distinct_faults = dict.fromkeys(faults(ROOT / "plugins"))
    if distinct_faults:
        sys.exit("\n".join(distinct_faults))
