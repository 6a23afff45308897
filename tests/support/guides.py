"""The examples in the guides."""

import re

from tools.binaries import ROOT


def examples(guide, language="yaml"):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / f"docs/{guide}.md").read_text(), re.DOTALL)
