"""Writes what is derived from the documented options: the JSON Schema, and parts of each role's documentation."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tools import plugin_docs
from tools.binaries import ROOT
from tools.json_schema import render_schema
from tools.plugin_docs import as_markdown, description

SCHEMA = ROOT / "schemas/podspec.schema.json"
# A role cannot extend a documentation fragment, so it gets a copy below a comment that names the fragment.
_FRAGMENT_COPY = re.compile(
    r"( *)(# `make docs` copies the fragment (\w+) to here\.\n)(?:\1.*\n)*?(\1# The copy ends here\.)"
)
_COPY_HEADINGS = {
    "layer": "Pod settings are given as a I(layer), which is a mapping with any of the following keys.",
    "components": "A I(component) selects objects and gives them settings. It takes the following keys.",
}
_VARIABLES_TABLE = re.compile(r"^\| Variable \| Default \| Meaning \|\n(\|.*\n)*", re.MULTILINE)


def generated_files() -> Iterator[tuple[Path, str]]:
    """Yield each file that is generated in whole or in part, with the text that it should have."""
    yield SCHEMA, render_schema()
    for role in plugin_docs.role_names():
        specs, readme = ROOT / "roles" / role / "meta/argument_specs.yml", ROOT / "roles" / role / "README.md"
        yield specs, _FRAGMENT_COPY.sub(_fragment_copy, specs.read_text())
        before, _last_row, after = _VARIABLES_TABLE.split(readme.read_text())
        yield readme, before + _variables_table(role) + after


def _fragment_copy(match: re.Match[str]) -> str:
    indent, first_comment, fragment, last_comment = match.groups()
    [option] = plugin_docs.fragment_options(fragment).values()
    paragraphs = [_COPY_HEADINGS[fragment]]
    paragraphs += [f"C({key}): {description(suboption)}" for key, suboption in option["suboptions"].items()]
    entries = (
        textwrap.fill(
            json.dumps(paragraph),
            width=120,
            initial_indent=f"{indent}- ",
            subsequent_indent=f"{indent}  ",
            break_on_hyphens=False,
        )
        for paragraph in paragraphs
    )
    return indent + first_comment + "\n".join([*entries, last_comment])


def _variables_table(role: str) -> str:
    rows = ["| Variable | Default | Meaning |", "|---|---|---|"]
    for name, option in plugin_docs.role_options(role).items():
        rows.append(f"| `{name}` | {_default(option)} | {as_markdown(description(option))} |")
    return "\n".join(rows) + "\n"


def _default(option: dict[str, Any]) -> str:
    default = option.get("default")
    if default in (None, "", [], {}):
        return "required" if option.get("required") else ""
    return f"`{default if isinstance(default, str) else json.dumps(default)}`"


if __name__ == "__main__":
    for path, text in list(generated_files()):
        path.write_text(text)
