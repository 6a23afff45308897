"""The examples in the manual and in ansible-doc."""

import re
import textwrap

import yaml

from tools.binaries import ROOT


def manual_pages():
    """The paths of the README, the manual's pages and the roles' READMEs, from the top of the checkout."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("roles/*/README.md")]
    return sorted(str(page.relative_to(ROOT)) for page in pages)


def code_blocks(page, language="yaml"):
    """The blocks of one language, also those that are indented under an item of a list."""
    blocks = re.findall(rf"^ *```{language}\n(.*?)^ *```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)
    return list(map(textwrap.dedent, blocks))


def named_block(page, name, language="yaml"):
    """The block whose first line is a comment with this file name."""
    [block] = [block for block in code_blocks(page, language) if name in block.partition("\n")[0]]
    return block


def shown_results(text):
    """Each task that is followed by a `# =>` comment, with the YAML in that comment."""
    for chunk in re.split(r"^(?=- name:)", text, flags=re.MULTILINE):
        if match := re.search(r"^ *# => .*(\n *#    .*)*", chunk, re.MULTILINE):
            result = "\n".join(line[len("# => ") :] for line in textwrap.dedent(match[0]).splitlines())
            yield yaml.safe_load(chunk)[0], yaml.safe_load(result)
