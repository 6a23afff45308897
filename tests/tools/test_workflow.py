"""GitHub's workflow cannot run here, so actionlint reads it."""

import subprocess

import yaml

from tools.binaries import ROOT, program

WORKFLOW = ROOT / ".github/workflows/ci.yml"


def actionlint(text):
    command = [program("actionlint", "actionlint"), "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def test_the_workflow_is_valid_and_runs_the_ci_script(programs):
    text = WORKFLOW.read_text()
    linted = actionlint(text)
    assert linted.returncode == 0, linted.stdout
    assert {"run": ".ci/run"} in yaml.safe_load(text)["jobs"]["ci"]["steps"]
    assert actionlint(text.replace("runs-on", "run-on")).returncode == 1
