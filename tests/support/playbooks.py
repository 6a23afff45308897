"""Runs the real ansible-playbook."""

import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from tools.binaries import BUILD
from tools.environment import isolated_environment

_RUN_FILES = Path(__file__).with_name("ansible_runs")
_BYTECODE = BUILD / "bytecode"
_PACKAGED_MODULES = tempfile.TemporaryDirectory(prefix="podspec-modules-")
_DEPRECATION_PARAGRAPH = re.compile(r"^\[DEPRECATION WARNING\].*(?:\n(?!\[|TASK|ok:|changed:|fatal:).+)*", re.MULTILINE)


def quick_start_environment():
    """Return the environment variables with which short-lived Python and Go programs use less CPU."""
    _BYTECODE.mkdir(exist_ok=True)
    return {"PYTHONPATH": str(_RUN_FILES / "startup"), "PODSPEC_TEST_BYTECODE": str(_BYTECODE), "GOGC": "800"}


@dataclass
class Run:
    """What one of Ansible's programs returned and printed."""

    code: int
    output: str
    kept: object

    @property
    def changed(self):
        """Whether the recap counts a changed task."""
        return " changed=0 " not in self.output.rpartition("PLAY RECAP")[2]

    @property
    def text(self):
        """The output with Ansible's line wrapping undone."""
        return " ".join(self.output.split())


class Ansible:
    """Ansible's programs, with a home directory of their own. The files in `ansible_runs/` make them start sooner."""

    def __init__(self, home, kubeconfig=None):
        self.home = home
        self.environment = {
            **isolated_environment(home, kubeconfig),
            "ANSIBLE_CONFIG": str(_RUN_FILES / "ansible.cfg"),
            **quick_start_environment(),
            "PODSPEC_TEST_PACKAGED_MODULES": _PACKAGED_MODULES.name,
        }

    def command(self, program, *arguments, fails=False):
        """Run a program, and check that it fails only if `fails` says so, and that nothing of ours is deprecated."""
        done = subprocess.run(
            [Path(sys.executable).parent / program, *map(str, arguments)],
            cwd=self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert (done.returncode != 0) == fails, done.stdout
        # The warnings of kubernetes.core and of Ansible itself are not ours to fix.
        warnings = _DEPRECATION_PARAGRAPH.findall(done.stdout)
        assert [warning for warning in warnings if "podspec" in warning] == []
        return Run(done.returncode, done.stdout, None)

    def play(self, tasks, *flags, variables=None, keep=None, fails=False, **keywords):
        """Run tasks on localhost. `keep` is a Jinja expression whose value comes back as `Run.kept`."""
        kept = self.home / "kept.json"
        kept.unlink(missing_ok=True)
        if keep:
            arguments = {"content": f"={{{{ ({keep}) | to_json }}}}", "dest": str(kept)}
            tasks = [*tasks, {"keep_value": arguments}]
        play = {"hosts": "localhost", "gather_facts": False, "vars": variables or {}, "tasks": tasks, **keywords}
        (self.home / "play.yml").write_text(yaml.safe_dump([play], sort_keys=False))
        run = self.command("ansible-playbook", "play.yml", *flags, fails=fails)
        if kept.exists():
            run.kept = json.loads(kept.read_text()[1:])
        return run

    def role(self, name, variables, *flags, **options):
        """Run one of the collection's roles on localhost."""
        return self.play([{"include_role": {"name": f"podspec.core.{name}"}}], *flags, variables=variables, **options)
