"""Runs the tests marked `matrix` on each supported ansible-core, each in an environment of its own."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from tools.binaries import BUILD, ROOT, install

PYTHONS = {
    "core-2.15": "3.9",
    "core-2.16": "3.12",
    "core-2.17": "3.12",
    "core-2.18": "3.12",
    "core-2.20": "3.13",
    "core-2.21": "3.13",
    "core-newest": "3.13",
}
# These lie between the checkout's own version and the newest, which both run anyway.
_ONLY_WHEN_NAMED = ("core-2.20", "core-2.21")


def python_of(name: str) -> Path:
    """Return the Python of an environment, after building the environment if its requirements have changed."""
    toolset = f"python-{PYTHONS[name]}"
    install(toolset, [f"python {PYTHONS[name]}.*"])
    home = BUILD / "envs" / name
    files = [ROOT / "requirements" / f"{name}.txt", ROOT / "requirements" / "test.txt"]
    requirements = "".join(file.read_text() for file in files)
    stamp = home / "installed"
    if not stamp.exists() or stamp.read_text() != requirements:
        print(f"Installing {name}", flush=True)
        subprocess.run([BUILD / "programs" / toolset / "bin" / "python", "-m", "venv", "--clear", home], check=True)
        subprocess.run([home / "bin" / "pip", "install", "--quiet", "--no-compile", "-r", files[0]], check=True)
        stamp.write_text(requirements)
    return home / "bin" / "python"


def main(names: list[str]) -> None:
    """Run the tests in the named environments, or in the usual ones."""
    # The project's addopts are replaced, because they hold an option of pytest-ansible, which is not installed here.
    pytest = ["-m", "pytest", "-n", "2", "-m", "matrix", "-o", "addopts=--import-mode=importlib --tb=short -ra"]
    failed = []
    for name in names or [name for name in PYTHONS if name not in _ONLY_WHEN_NAMED]:
        if subprocess.run([python_of(name), *pytest], cwd=ROOT).returncode != 0:
            failed.append(name)
    if failed:
        sys.exit(f"Failed on {', '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
