"""A finding is one file. These say where else it has to be named."""

import re

import yaml

from ansible_collections.podspec.core.plugins.module_utils._commands.placement_info.answer import CODES
from ansible_collections.podspec.core.plugins.module_utils._predict.findings.registry import PREFLIGHT_CODES
from ansible_collections.podspec.core.plugins.modules.placement_info import RETURN
from tools.binaries import ROOT


def test_each_file_is_in_the_registry():
    files = {each.stem for each in (ROOT / "plugins/module_utils/_placement/findings").glob("*.py")}
    assert files - {"move", "registry"} == set(PREFLIGHT_CODES) - {"unschedulable"}


def test_each_code_is_documented():
    manual = "".join((ROOT / "docs" / name).read_text() for name in ("placement.md", "asking.md"))
    assert set(CODES) <= set(re.findall(r"(?m)^\| `(\w+)` \|", manual))
    choices = yaml.safe_load(RETURN)["workloads"]["contains"]["findings"]["contains"]["code"]["choices"]
    assert set(CODES) == set(choices)
