"""The collection as users get it: built, installed and checked outside the checkout."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from tools.binaries import ROOT


def copy_sources(destination: Path) -> Path:
    """A git repository with the checkout's files, committed or not, and nothing that git ignores."""
    listing = subprocess.check_output(["git", "ls-files", "-coz", "--exclude-standard"], cwd=ROOT, text=True)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, destination / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "--quiet"], ["add", "."], [*identity, "commit", "--quiet", "--message=copy"]):
        subprocess.run(["git", *command], cwd=destination, check=True)
    return destination


def lint_docs(collection: Path) -> int:
    options = ["--plugin-docs", "--skip-rstcheck", "--validate-collection-refs=self"]
    return subprocess.run(["antsibull-docs", "lint-collection-docs", *options, collection]).returncode


def sanity(collection: Path) -> int:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    command = ["ansible-test", "sanity", "--python", python, "plugins/", "roles/", "playbooks/", "meta/"]
    done = subprocess.run(command, cwd=collection, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(done.stdout)
    # ansible-test exits 0 when it finds nothing to test.
    return done.returncode or "All targets skipped" in done.stdout


if __name__ == "__main__":
    check = {"lint-docs": lint_docs, "sanity": sanity}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as directory:
        tree = Path(directory, "ansible_collections")
        # Both tools see only what git sees, and git ignores the checkout's own kubernetes.core.
        shutil.copytree(Path(sysconfig.get_path("purelib"), "ansible_collections", "kubernetes"), tree / "kubernetes")
        os.environ.update(ANSIBLE_COLLECTIONS_PATH=directory, ANSIBLE_COLLECTIONS_SCAN_SYS_PATH="false")
        sys.exit(int(check(copy_sources(tree / "podspec" / "core"))))
