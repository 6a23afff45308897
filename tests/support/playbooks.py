"""Runs the real ansible-playbook."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

from tools.environment import isolated_environment


@dataclass
class Run:
    code: int
    output: str
    kept: object

    @property
    def changed(self):
        return " changed=0 " not in self.output.rpartition("PLAY RECAP")[2]

    @property
    def text(self):
        """The output with Ansible's line wrapping undone."""
        return " ".join(self.output.split())


class Ansible:
    def __init__(self, home, kubeconfig=None):
        self.home = home
        self.environment = isolated_environment(home, kubeconfig)

    def command(self, program, *arguments, fails=False):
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
        # Each warning is one paragraph. Those of kubernetes.core and of Ansible itself are not ours to mend.
        warnings = re.findall(
            r"^\[DEPRECATION WARNING\].*(?:\n(?!\[|TASK|ok:|changed:|fatal:).+)*", done.stdout, re.MULTILINE
        )
        assert [warning for warning in warnings if "podspec" in warning] == []
        return Run(done.returncode, done.stdout, None)

    def play(self, tasks, *flags, variables=None, keep=None, fails=False, **keywords):
        """Runs tasks on localhost. `keep` is a Jinja expression whose value comes back as `Run.kept`."""
        kept = self.home / "kept.json"
        kept.unlink(missing_ok=True)
        if keep:
            line = {"content": f"={{{{ ({keep}) | to_json }}}}", "dest": str(kept)}
            tasks = [*tasks, {"copy": line, "check_mode": False, "changed_when": False, "diff": False}]
        play = {"hosts": "localhost", "gather_facts": False, "vars": variables or {}, "tasks": tasks, **keywords}
        (self.home / "play.yml").write_text(yaml.safe_dump([play], sort_keys=False))
        run = self.command("ansible-playbook", "play.yml", *flags, fails=fails)
        if kept.exists():
            run.kept = json.loads(kept.read_text()[1:])
        return run

    def role(self, name, variables, *flags, **options):
        return self.play([{"include_role": {"name": f"podspec.core.{name}"}}], *flags, variables=variables, **options)
