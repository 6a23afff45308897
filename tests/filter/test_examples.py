import pytest
import yaml

from tests.support.docs import code_blocks, shown_results
from tools.binaries import ROOT


@pytest.mark.matrix
def test_examples_give_the_results_that_they_show(offline_ansible):
    texts = [yaml.safe_load(page.read_text())["EXAMPLES"] for page in sorted(ROOT.glob("plugins/filter/[!_]*.yml"))]
    examples = [
        example for text in [*texts, *code_blocks("docs/reference/layers.md")] for example in shown_results(text)
    ]
    tasks = [{**task, "register": f"shown{number}"} for number, (task, _) in enumerate(examples)]
    run = offline_ansible.play(tasks, keep=f"[{', '.join(task['register'] + '.msg' for task in tasks)}]")
    assert run.kept == [result for _, result in examples]
    assert len(examples) >= len(texts) + len(code_blocks("docs/reference/layers.md"))
