"""A finding is one file. These tests say where else it has to be named."""

import re

import yaml

from ansible_collections.podspec.core.plugins.module_utils._findings.finding import Code
from ansible_collections.podspec.core.plugins.modules.placement_info import RETURN
from tools.binaries import ROOT


def test_each_code_is_declared_once_in_the_file_that_bears_its_name():
    declarations = [
        (name.lower(), file.stem)
        for file in (ROOT / "plugins").rglob("*.py")
        for name in re.findall(r"FindingKind\(\s*Code\.(\w+)", file.read_text())
    ]
    assert sorted(declarations) == sorted((code.value, code.value) for code in Code)


def test_each_code_is_documented():
    manual = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    assert set(Code) <= set(re.findall(r"(?m)^\| `(\w+)` \|", manual))
    choices = yaml.safe_load(RETURN)["workloads"]["contains"]["findings"]["contains"]["code"]["choices"]
    assert set(Code) == set(choices)
