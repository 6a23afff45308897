"""Reads the documentation of the collection's modules and roles, as `ansible-doc` would show it."""

from __future__ import annotations

import importlib
import re
from typing import Any

import yaml

from tools.binaries import ROOT

Options = dict[str, dict[str, Any]]

_PLUGINS = "ansible_collections.podspec.core.plugins"
_OWN_FRAGMENT = "podspec.core."


def module_names() -> list[str]:
    """Return the names of the public modules."""
    return sorted(path.stem for path in ROOT.glob("plugins/modules/[!_]*.py"))


def role_names() -> list[str]:
    """Return the names of the roles."""
    return sorted(path.name for path in ROOT.glob("roles/*"))


def fragment_options(name: str) -> Options:
    """Return the options of one of the collection's documentation fragments."""
    fragment = importlib.import_module(f"{_PLUGINS}.doc_fragments.{name}").ModuleDocFragment
    return yaml.safe_load(fragment.DOCUMENTATION)["options"]


def module_fragments(name: str) -> list[str]:
    """Return the full names of the fragments that a module's documentation extends."""
    fragments = _module_documentation(name).get("extends_documentation_fragment", [])
    return [fragments] if isinstance(fragments, str) else fragments


def module_options(name: str) -> Options:
    """Return a module's options, with those from the collection's own fragments and without those from others."""
    options: Options = {}
    for fragment in module_fragments(name):
        if fragment.startswith(_OWN_FRAGMENT):
            options.update(fragment_options(fragment.removeprefix(_OWN_FRAGMENT)))
    return {**options, **_module_documentation(name)["options"]}


def role_options(name: str) -> Options:
    """Return a role's variables."""
    specs = yaml.safe_load((ROOT / "roles" / name / "meta/argument_specs.yml").read_text())
    return specs["argument_specs"]["main"]["options"]


def description(option: dict[str, Any]) -> str:
    """Return an option's description as one paragraph, in Ansible's markup."""
    paragraphs = option["description"]
    return paragraphs if isinstance(paragraphs, str) else " ".join(paragraphs)


def as_markdown(text: str) -> str:
    """Turn Ansible's markup into Markdown."""
    text = re.sub(r"\bI\(([^)]*)\)", r"*\1*", text)
    return re.sub(r"\b(?:[CMOV]|RV)\(([^)]*)\)", r"`\1`", text)


def _module_documentation(name: str) -> dict[str, Any]:
    return yaml.safe_load(importlib.import_module(f"{_PLUGINS}.modules.{name}").DOCUMENTATION)
